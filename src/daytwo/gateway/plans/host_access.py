"""Refuses what would let a pod reach into its node, by whichever route it comes."""

from collections.abc import Iterator
from typing import Any

from daytwo.platform.delivery.desired import NO_VOLUMES
from daytwo.platform.kube import pod_limits
from daytwo.platform.kube.refs import Object, Ref, dig
from daytwo.platform.kube.system import MIRROR, is_mirror
from daytwo.protocol.problems import Problem

_INSTEAD = {
    "hostPath": "Use an emptyDir or a PersistentVolumeClaim.",
    "hostPort": "Reach the pod through a Service.",
    "hostNetwork": "Reach the pod through a Service.",
}


def _refusal(name: object, field: str) -> Problem:
    return Problem(
        "not_offered",
        f"{name} asks for `{field}`, and no pod here may reach into its node. "
        + _INSTEAD.get(field, "Leave it out."),
    )


def _each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _asked(obj: Object) -> Iterator[str]:
    spec = pod_limits.pod_spec(obj)
    yield from (field for field in ("hostNetwork", "hostPID", "hostIPC") if dig(spec, field))
    yield from ("hostPath" for volume in _each(dig(spec, "volumes")) if dig(volume, "hostPath") is not None)
    for container in pod_limits.containers(obj):
        if dig(container, "securityContext", "privileged"):
            yield "privileged"
        yield from ("hostPort" for port in _each(dig(container, "ports")) if dig(port, "hostPort"))


def check(before: Object | None, after: Object) -> None:
    """What an object already asked for does not stand in the way of mending it."""
    had = set(_asked(before)) if before else set()
    for field in _asked(after):
        if field not in had:
            raise _refusal(Ref.of(after), field)
    if is_mirror(after) and not before:
        raise Problem("not_offered", f"Only a node makes mirror pods. Leave out the annotation {MIRROR}.")


def check_kind(kind: str) -> None:
    if kind == "persistentvolume":
        raise Problem("not_offered", f"Nothing was changed: {NO_VOLUMES}.")


def check_refusal(name: object, message: str) -> None:
    """The API server refuses a privileged container before we see it, and does not say what to do."""
    if "securityContext.privileged: Forbidden" in message:
        raise _refusal(name, "privileged")
