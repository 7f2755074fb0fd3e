"""Kubernetes events from the nodes. One that repeats is counted, as a kubelet counts it."""

import asyncio
import contextlib
import itertools
from dataclasses import dataclass

from daytwo.platform.clock import timestamp
from daytwo.platform.kube.client import Kube, KubeError
from daytwo.platform.kube.refs import Object, Ref
from daytwo.platform.node.container import Container
from daytwo.platform.tasks import Tasks

LONGEST_MESSAGE = 1024


@dataclass
class _Told:
    ref: Ref
    count: int


class Events:
    def __init__(self, kube: Kube, tasks: Tasks) -> None:
        self._kube, self._tasks = kube, tasks
        self._told: dict[tuple[str, ...], _Told] = {}
        self._serial = itertools.count(0x187A1C0000000000, 0x1F3D5)
        self._in_turn = asyncio.Lock()

    def of_container(
        self, container: Container, level: str, reason: str, message: str, times: int = 1
    ) -> None:
        field = f"spec.{'initContainers' if container.is_init else 'containers'}{{{container.name}}}"
        self.add(container.pod, level, reason, message, times=times, field=field)

    def add(
        self,
        about: Object,
        level: str,
        reason: str,
        message: str,
        source: str = "kubelet",
        times: int = 1,
        field: str = "",
    ) -> None:
        ref, uid = Ref.of(about), about["metadata"]["uid"]
        involved = {"apiVersion": "v1", "kind": about["kind"], "namespace": ref.namespace, "name": ref.name}
        # `kubectl describe` finds a node's events under its name, in place of its uid.
        involved |= {"uid": ref.name if ref.kind == "node" else uid, "fieldPath": field}
        host = ref.name if ref.kind == "node" else about["spec"].get("nodeName", "")
        event = {
            "kind": "Event",
            "apiVersion": "v1",
            "involvedObject": involved,
            "reason": reason,
            "message": message[:LONGEST_MESSAGE],
            "type": level,
            "source": {"component": source, "host": host if source == "kubelet" else ""},
            "reportingComponent": source,
        }
        self._tasks.spawn(self._post((uid, field, reason, message), ref, event, times))

    async def flush(self) -> None:
        """Returns when all that was added before has been stored."""
        await asyncio.sleep(0)
        async with self._in_turn:
            return

    async def _post(self, key: tuple[str, ...], about: Ref, event: Object, times: int) -> None:
        async with self._in_turn:
            with contextlib.suppress(KubeError):  # As with a kubelet, an event that is refused is lost.
                if told := self._told.get(key):
                    told.count += times
                    await self._kube.patch(told.ref, {"count": told.count, "lastTimestamp": timestamp()})
                    return
                ref = Ref("event", about.namespace or "default", f"{about.name[:200]}.{next(self._serial):x}")
                self._told[key] = _Told(ref, times)
                seen = {"count": times, "firstTimestamp": timestamp(), "lastTimestamp": timestamp()}
                await self._kube.create(
                    {"metadata": {"name": ref.name, "namespace": ref.namespace}, **event, **seen}
                )
