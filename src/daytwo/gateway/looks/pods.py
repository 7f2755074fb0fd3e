"""A command in a pod, as a tool."""

import contextlib
from collections.abc import AsyncIterator, Iterator
from typing import Any

from daytwo.gateway.commands import Commands
from daytwo.gateway.hooks import Invocation
from daytwo.gateway.legible import legible
from daytwo.gateway.plans import objects
from daytwo.gateway.view import WorldView
from daytwo.platform.kube import refs
from daytwo.platform.kube.refs import Ref, dig
from daytwo.platform.node.container import Container
from daytwo.platform.node.shells import NoShellError
from daytwo.protocol import looks
from daytwo.protocol.problems import Problem


@contextlib.contextmanager
def refusing(opening: str = "") -> Iterator[None]:
    try:
        yield
    except NoShellError as error:
        raise Problem("not_offered", f"{opening}{str(error).rstrip('.')}.") from None


def container_in(world: WorldView, pod: Ref, name: str = "") -> Container:
    with refusing():
        return world.shells.find(pod, name)


def _pod_named(world: WorldView, name: str) -> Ref:
    ref = objects.parse(name if "/" in name else f"pod/{name}", world.app.profile.name)
    if ref.kind == "pod":
        return ref
    pods = [pod for pod in world.cluster.objects("pod") if refs.owner(pod) == ref]
    if not pods:
        raise Problem("not_found", f"{ref} has no pod. The `cluster` tool lists pods and workloads.")
    return Ref.of(min(pods, key=_unfitness))


def _unfitness(pod: refs.Object) -> tuple[bool, bool]:
    statuses = dig(pod, "status", "containerStatuses") or []
    return "deletionTimestamp" in pod["metadata"], not any(dig(each, "state", "running") for each in statuses)


async def _once(data: bytes) -> AsyncIterator[bytes]:
    yield data


async def run(
    world: WorldView, commands: Commands, request: looks.Exec, invocation: Invocation
) -> dict[str, Any]:
    container = container_in(world, _pod_named(world, request.pod), request.container or "")
    printed = {1: bytearray(), 2: bytearray()}

    async def output(descriptor: int, data: bytes) -> None:
        printed[descriptor] += data

    stdin = _once(request.stdin.encode()) if request.stdin else None
    with refusing():
        ending = await commands.run(
            invocation, container, ["sh", "-c", request.command], stdin=stdin, output=output
        )
    return {
        "pod": str(container.ref),
        "exit_code": ending.code,
        "stdout": legible(bytes(printed[1])),
        "stderr": legible(bytes(printed[2])),
        "stopped": ending.stopped or None,
    }
