"""The Node objects that the agent registers."""

from daytwo.platform.clock import timestamp
from daytwo.platform.kube import system
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref, dig
from daytwo.platform.network.addresses import node_address

GPU = "nvidia.com/gpu"
GPU_LABEL = "nvidia.com/gpu.present"
POOL = "pool"
CONTROL_PLANE = system.CONTROL_PLANE.name
CONTROL_PLANE_ROLE = "node-role.kubernetes.io/control-plane"
WELL = {
    "MemoryPressure": ("False", "KubeletHasSufficientMemory", "kubelet has sufficient memory available"),
    "DiskPressure": ("False", "KubeletHasNoDiskPressure", "kubelet has no disk pressure"),
    "PIDPressure": ("False", "KubeletHasSufficientPID", "kubelet has sufficient PID available"),
    "Ready": ("True", "KubeletReady", "kubelet is posting ready status"),
}
"""By condition: its status, reason and message."""


def condition(kind: str, state: tuple[str, str, str]) -> Object:
    told = dict(zip(("status", "reason", "message"), state, strict=True))
    return {"type": kind, **told, "lastHeartbeatTime": timestamp(), "lastTransitionTime": timestamp()}


def address_of(cluster: Cluster, name: str) -> str:
    known = dig(cluster.find(Ref("node", "", name)), "status", "addresses")
    return str(known[0]["address"]) if known else node_address(0)


def node(name: str, number: int, host: str, port: int, gpus: int = 0, pool: str = "") -> Object:
    capacity = {"cpu": "4", "memory": "16Gi", "ephemeral-storage": "20Gi", "pods": "12"}
    capacity |= {GPU: str(gpus)} if gpus else {}
    labels = {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux"}
    labels |= {GPU_LABEL: "true"} if gpus else {CONTROL_PLANE_ROLE: ""} if name == CONTROL_PLANE else {}
    reserved_for = GPU if gpus else CONTROL_PLANE_ROLE if name == CONTROL_PLANE else None
    taints = [{"key": reserved_for, "effect": "NoSchedule"}] if reserved_for else []
    if pool:
        labels[POOL] = pool
        taints.append({"key": POOL, "value": pool, "effect": "NoSchedule"})
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": labels},
        "spec": {"taints": taints},
        "status": {
            "capacity": capacity,
            "allocatable": capacity,
            "conditions": [condition(kind, state) for kind, state in WELL.items()],
            # The API server dials only the second. The first is what people expect to see.
            "addresses": [
                {"type": "InternalIP", "address": node_address(number)},
                {"type": "InternalDNS", "address": host},
            ],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": port}},
            "nodeInfo": {"kubeletVersion": "v1.34.0", "operatingSystem": "linux"},
        },
    }
