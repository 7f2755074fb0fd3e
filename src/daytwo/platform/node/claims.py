"""The provisioner of the default storage class: gives each claim a volume, grows it, and deletes it."""

import contextlib
from pathlib import Path

from daytwo.platform.kube.client import KubeError
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref, dig
from daytwo.platform.kube.settling import STORAGE_CLASS, can_be_provisioned
from daytwo.platform.node.disks import Disks
from daytwo.platform.node.events import Events
from daytwo.platform.tasks import Tasks
from daytwo.quantities import amount

DRIVER = "disk.csi.daytwo.dev"


def _asked(claim: Object) -> str:
    return str(claim["spec"]["resources"]["requests"]["storage"])


class Claims:
    def __init__(self, cluster: Cluster, disks: Disks, events: Events, tasks: Tasks, folder: Path) -> None:
        self._cluster, self._disks, self._events, self._tasks, self._folder = (
            cluster,
            disks,
            events,
            tasks,
            folder,
        )
        self._provisioned: set[str] = set()
        cluster.on_change["persistentvolumeclaim"].append(self._notice)

    def folders(self) -> dict[Ref, Path]:
        """Of those that are bound."""
        return {
            Ref.of(claim): self._folder / claim["metadata"]["uid"]
            for claim in self._cluster.objects("persistentvolumeclaim")
            if claim["metadata"]["uid"] in self._provisioned and claim["spec"].get("volumeName")
        }

    def _notice(self) -> None:
        for claim in self._cluster.objects("persistentvolumeclaim"):
            if (uid := claim["metadata"]["uid"]) not in self._provisioned and can_be_provisioned(claim):
                self._provisioned.add(uid)
                self._disks.provide(self._folder / uid, amount(_asked(claim)))
                self._tasks.spawn(self._provision(claim, uid))

    async def _provision(self, claim: Object, uid: str) -> None:
        ref = Ref.of(claim)
        spec = {
            "capacity": {"storage": _asked(claim)},
            "accessModes": claim["spec"]["accessModes"],
            "storageClassName": STORAGE_CLASS,
            "persistentVolumeReclaimPolicy": "Delete",
            "claimRef": {"apiVersion": "v1", "kind": claim["kind"], "namespace": ref.namespace}
            | {"name": ref.name, "uid": uid},
            "csi": {"driver": DRIVER, "volumeHandle": uid},
        }
        metadata = {"name": f"pvc-{uid}", "annotations": {"pv.kubernetes.io/provisioned-by": DRIVER}}
        try:
            await self._cluster.kube.create(
                {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": metadata, "spec": spec}
            )
        except KubeError as error:
            self._events.add(claim, "Warning", "ProvisioningFailed", str(error), DRIVER)
        else:
            self._events.add(
                claim, "Normal", "ProvisioningSucceeded", f"Successfully provisioned volume pvc-{uid}", DRIVER
            )

    async def tick(self) -> None:
        claims = {claim["metadata"]["uid"]: claim for claim in self._cluster.objects("persistentvolumeclaim")}
        for uid in sorted(self._provisioned):
            volume = Ref("persistentvolume", "", f"pvc-{uid}")
            if uid not in claims:
                self._provisioned.remove(uid)
                self._disks.discard(self._folder / uid)
                await self._cluster.kube.delete(volume)
            elif amount(_asked(claims[uid])) > amount(
                dig(claims[uid], "status", "capacity", "storage") or "1E"
            ):
                await self._grow(claims[uid], volume)

    async def _grow(self, claim: Object, volume: Ref) -> None:
        capacity = {"capacity": {"storage": _asked(claim)}}
        self._disks.provide(self._folder / claim["metadata"]["uid"], amount(_asked(claim)))
        with contextlib.suppress(KubeError):
            await self._cluster.kube.patch(volume, {"spec": capacity})
        await self._cluster.amend(Ref.of(claim), {"status": capacity}, "/status")
        resized = f'MountVolume.NodeExpandVolume succeeded for volume "{volume.name}"'
        self._events.add(claim, "Normal", "FileSystemResizeSuccessful", resized)
