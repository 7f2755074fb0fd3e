"""Tells what a program does by itself when it is only read: it logs, counts and fills caches."""

from collections.abc import Sequence

from daytwo.platform.kube.refs import dig
from daytwo.platform.node.agent import NodeAgent
from daytwo.platform.node.container import Container
from daytwo.platform.node.file_digests import size_in
from daytwo.platform.profile import Profile
from daytwo.platform.witness.sources import KEYSPACE
from daytwo.record.state import WHOLE, Edit


def could_be_one(edit: Edit, profile: Profile, from_a_store: bool) -> bool:
    """It takes nothing away. Only a store's pod has its client, so a change from there is the command's."""
    if edit.after is None or edit.field == WHOLE or edit.books:
        return False
    if edit.in_files:
        return edit.before is None or size_in(edit.after) >= size_in(edit.before)
    if edit.object == KEYSPACE:
        return not from_a_store and edit.field not in profile.streams
    return edit.object.startswith(("table/", "cache/")) and not from_a_store


async def readers(agent: NodeAgent, since: float) -> list[Container]:
    """Those that have served a GET since then, by the monotonic clock. None, if any served another method."""
    found = []
    for container in agent.running():
        answer = await agent.ask(container, "/-/ready") if container.program else None
        served = {kind for kind, at in (answer or {}).get("served_at", {}).items() if at > since}
        if "write" in served:
            return []
        found += [container] * ("read" in served)
    return found


def can_reach(containers: Sequence[Container], edit: Edit) -> bool:
    return any(not edit.in_files or edit.object in _holders(each) for each in containers)


def _holders(container: Container) -> set[str]:
    claims = (
        dig(each, "persistentVolumeClaim", "claimName") for each in container.pod["spec"].get("volumes", [])
    )
    return {
        str(container.workload),
        *(f"persistentvolumeclaim/{container.ref.namespace}/{name}" for name in claims),
    }
