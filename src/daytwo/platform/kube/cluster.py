"""A cache of the cluster's objects, kept current by watches."""

import asyncio
import contextlib
from collections.abc import Callable

import aiohttp

from daytwo.platform.kube.client import Kube, KubeError
from daytwo.platform.kube.refs import Object, Ref
from daytwo.platform.tasks import Tasks

EVERYDAY = (
    "pod",
    "deployment",
    "replicaset",
    "job",
    "cronjob",
    "service",
    "configmap",
    "node",
    "horizontalpodautoscaler",
    "application",
    "rollout",
)
RARE = (
    "statefulset",
    "daemonset",
    "persistentvolumeclaim",
    "resourcequota",
    "limitrange",
    "poddisruptionbudget",
    "networkpolicy",
    "serviceaccount",
)
"""Only we and a responder make these, so they need no fresh list on every tick."""
WATCHED = (*EVERYDAY, *RARE)


def _version(obj: Object) -> int:
    # One etcd stands behind every kind, so versions are its revisions and can be compared.
    return int(obj["metadata"]["resourceVersion"])


class Cluster:
    def __init__(self, kube: Kube, tasks: Tasks) -> None:
        self.kube = kube
        self._tasks = tasks
        self._refreshed_at: dict[str, int] = {}
        self._objects: dict[str, dict[Ref, Object]] = {kind: {} for kind in WATCHED}
        self._in_order: dict[str, list[Object]] = {}
        self._deleted: set[str] = set()
        self.first_versions: dict[str, int] = {}
        """By uid: the resource version at which each object was first seen."""
        self.changed = asyncio.Event()
        self.changes = 0
        self.on_change: dict[str, list[Callable[[], None]]] = {kind: [] for kind in WATCHED}

    def objects(self, kind: str) -> list[Object]:
        if kind not in self._in_order:
            self._in_order[kind] = [self._objects[kind][ref] for ref in sorted(self._objects[kind])]
        return list(self._in_order[kind])

    def find(self, ref: Ref) -> Object | None:
        return self._objects[ref.kind].get(ref)

    async def start(self) -> None:
        for kind, version in zip(WATCHED, await asyncio.gather(*map(self._list, WATCHED)), strict=True):
            self._tasks.spawn(self._watch(kind, version))

    async def revision(self) -> int:
        """etcd's, which any list gives. While it stands still, nothing of any kind has been written."""
        return int(await self._list("cronjob"))

    async def refresh(self, rare_too: bool = True) -> None:
        """After this the cache holds every write that had been acknowledged before it."""
        revision = await self.revision()
        kinds = WATCHED if rare_too else EVERYDAY
        stale = [kind for kind in kinds if kind != "cronjob" and self._refreshed_at.get(kind) != revision]
        await asyncio.gather(*map(self._list, stale))
        self._refreshed_at |= dict.fromkeys(stale, revision)

    def keep(self, obj: Object) -> Object:
        """Takes the reply to one of our own writes, so that the cache never lags behind it."""
        ref = Ref.of(obj)
        obj["metadata"].pop("managedFields", None)
        if ref.kind in self._objects and obj["metadata"]["uid"] not in self._deleted:
            self.first_versions.setdefault(obj["metadata"]["uid"], _version(obj))
            known = self.find(ref)
            if known is None or _version(known) < _version(obj):
                self._objects[ref.kind][ref] = obj
                self._announce(ref.kind)
        return obj

    async def amend(self, ref: Ref, patch: Object, subresource: str = "") -> None:
        """A controller's patch. The object is the candidate's too, and may be gone, frozen or invalid."""
        try:
            self.keep(await self.kube.patch(ref, patch, subresource))
        except KubeError as error:
            if not error.is_about_the_object:
                raise

    async def delete(self, ref: Ref) -> None:
        """For kinds that go at once, which pods do not."""
        known = self.find(ref)
        await self.kube.delete(ref)
        if known:
            self._forget(known)

    def _forget(self, obj: Object) -> None:
        ref, uid = Ref.of(obj), obj["metadata"]["uid"]
        self._deleted.add(uid)
        if (known := self.find(ref)) and known["metadata"]["uid"] == uid:
            del self._objects[ref.kind][ref]
            self._announce(ref.kind)

    def _announce(self, kind: str) -> None:
        self.changes += 1
        self._in_order.pop(kind, None)
        self.changed.set()
        for listener in self.on_change[kind]:
            listener()

    async def _list(self, kind: str) -> str:
        listed, version = await self.kube.list_at(kind)
        present = {obj["metadata"]["uid"] for obj in listed}
        for known in self.objects(kind):
            if known["metadata"]["uid"] not in present and _version(known) <= int(version):
                self._forget(known)
        for obj in listed:
            self.keep(obj)
        return version

    async def _watch(self, kind: str, version: str) -> None:
        while True:
            # A watch may break off after a long stop. If the API server is gone, the list says so.
            with contextlib.suppress(aiohttp.ClientError):
                async for event, obj in self.kube.watch(kind, version):
                    if event == "DELETED":
                        self._forget(obj)
                    else:
                        self.keep(obj)
            version = await self._list(kind)
