"""Mirror pods, which stand for the control plane and the monitoring stack. Those run outside any pod."""

import asyncio
from typing import NamedTuple

from daytwo.platform.clock import timestamp
from daytwo.platform.kube.client import KubeError
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Ref
from daytwo.platform.kube.system import MIRROR
from daytwo.platform.network.addresses import pod_address
from daytwo.platform.node import machines, statuses
from daytwo.platform.node.machines import CONTROL_PLANE
from daytwo.platform.programs.catalogue import SPECS
from daytwo.platform.programs.prefix import Programs


class _Shown(NamedTuple):
    namespace: str
    name: str
    program: str
    repository: str
    port: int

    @property
    def ref(self) -> Ref:
        return Ref("pod", self.namespace, f"{self.name}-{CONTROL_PLANE}")


_SHOWN = (
    _Shown("kube-system", "etcd", "etcd", "registry.k8s.io/etcd", 2379),
    *(
        _Shown("kube-system", name, name, f"registry.k8s.io/{name}", port)
        for name, port in (
            ("kube-apiserver", 6443),
            ("kube-controller-manager", 10257),
            ("kube-scheduler", 10259),
        )
    ),
    _Shown("observe", "prometheus-server", "prometheus", "prom/prometheus", 9090),
    _Shown("observe", "jaeger", "jaeger-all-in-one", "jaegertracing/all-in-one", 16686),
)
REFS = frozenset(each.ref for each in _SHOWN)


async def keep_shown(cluster: Cluster, programs: Programs) -> None:
    """As a kubelet does, it makes again any that was deleted."""
    await asyncio.gather(*(_show(cluster, programs, shown, number) for number, shown in enumerate(_SHOWN)))


async def _show(cluster: Cluster, programs: Programs, shown: _Shown, number: int) -> None:
    if known := cluster.find(shown.ref):
        if "deletionTimestamp" not in known["metadata"]:
            return
        await cluster.kube.delete(shown.ref, grace_s=0)
    version = programs.builds[SPECS[shown.program].pin.split()[0]].partition("=")[0]
    container = {"name": shown.name, "image": f"{shown.repository}:v{version}"}
    pod = {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "name": shown.ref.name,
            "namespace": shown.namespace,
            "labels": {"app": shown.name, "component": shown.name},
            "annotations": {MIRROR: shown.name, "kubernetes.io/config.source": "file"},
        },
        "spec": {
            "nodeName": CONTROL_PLANE,
            "tolerations": [{"operator": "Exists"}],
            "containers": [{**container, "ports": [{"name": "http", "containerPort": shown.port}]}],
        },
    }
    try:
        cluster.keep(await cluster.kube.create(pod))
    except KubeError as error:
        if not error.is_about_the_object:
            raise
        return
    now, kinds = (
        timestamp(),
        ("PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled"),
    )
    running = {"ready": True, "started": True, "restartCount": 0, "state": {"running": {"startedAt": now}}}
    status = {
        "phase": "Running",
        "hostIP": machines.address_of(cluster, CONTROL_PLANE),
        "podIP": pod_address(number),
        "startTime": now,
        "conditions": [{"type": kind, "status": "True", "lastTransitionTime": now} for kind in kinds],
        "containerStatuses": [{**container, "imageID": statuses.image_id(container["image"]), **running}],
    }
    await cluster.amend(shown.ref, {"status": status}, "/status")
