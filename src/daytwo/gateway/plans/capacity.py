"""Refuses a write that asks for more than a world can run, by whichever route it comes."""

import json
from collections.abc import Mapping

from daytwo.gateway import limits
from daytwo.gateway.plans import host_access
from daytwo.gateway.sources import Sources
from daytwo.platform.delivery import desired
from daytwo.platform.kube import pod_limits
from daytwo.platform.kube.refs import Object, Ref
from daytwo.protocol.problems import Problem


def check_live(sources: Sources, after: Object) -> None:
    """`after` is the API server's reply to a dry run."""
    written = {**after, "metadata": {**after["metadata"], "managedFields": None}}
    limits.check_depth(written)
    if len(json.dumps(written)) > limits.OBJECT_BYTES:
        raise Problem("too_large", f"The object would be over {limits.OBJECT_BYTES:,} bytes. Keep it small.")
    if after["kind"].lower() in pod_limits.KINDS:
        in_git = desired.manifests(sources.profile, sources.repository.files())
        live = pod_limits.live(sources.world.cluster)
        _check_one(live.get(Ref.of(after)), after)
        _check_all(
            sources,
            [*live.values(), *in_git.values()],
            [*(live | {Ref.of(after): after}).values(), *in_git.values()],
        )


def check_git(sources: Sources, old: Mapping[Ref, Object], new: Mapping[Ref, Object]) -> None:
    changed = {ref: manifest for ref, manifest in new.items() if manifest != old.get(ref)}
    for ref, manifest in changed.items():
        _check_one(old.get(ref), manifest)
    live = pod_limits.live(sources.world.cluster)
    _check_all(sources, [*live.values(), *old.values()], [*(live | changed).values(), *new.values()])


def _check_one(before: Object | None, after: Object) -> None:
    host_access.check(before, after)
    for count, most, what, holder in pod_limits.of_one(after):
        if count > most:
            raise Problem(
                "too_large",
                f"{Ref.of(after)} would ask for {count:,} {what}, and {holder} may have {most}. "
                "Ask for fewer.",
            )


def _check_all(sources: Sources, before: list[Object], after: list[Object]) -> None:
    """What git holds counts beside what is live, since GitOps may go back to it."""
    nodes = len(sources.world.cluster.objects("node"))
    for number, (total, most, what) in enumerate(pod_limits.in_all(after, nodes)):
        if total > most and total > [*pod_limits.in_all(before, nodes)][number][0]:
            raise Problem(
                "too_large",
                f"This would make {total:,} {what} in all, and this cluster may have {most}. "
                "Ask for fewer, or remove some first.",
            )
