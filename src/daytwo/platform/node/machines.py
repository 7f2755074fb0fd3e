"""The Node objects that the agent registers."""

from daytwo.platform.clock import timestamp
from daytwo.platform.kube.refs import Object

GPU = "nvidia.com/gpu"
GPU_LABEL = "nvidia.com/gpu.present"


def node(name: str, number: int, host: str, port: int, gpus: int = 0) -> Object:
    capacity = {"cpu": "4", "memory": "16Gi", "pods": "12", **({GPU: str(gpus)} if gpus else {})}
    labels = {
        "kubernetes.io/hostname": name,
        "kubernetes.io/os": "linux",
        **({GPU_LABEL: "true"} if gpus else {}),
    }
    times = {"lastHeartbeatTime": timestamp(), "lastTransitionTime": timestamp()}
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": labels},
        "spec": {"taints": [{"key": GPU, "effect": "NoSchedule"}] if gpus else []},
        "status": {
            "capacity": capacity,
            "allocatable": capacity,
            "conditions": [{"type": "Ready", "status": "True", "reason": "KubeletReady", **times}],
            # The API server dials only the second. The first is what people expect to see.
            "addresses": [
                {"type": "InternalIP", "address": f"10.0.0.{10 + number}"},
                {"type": "InternalDNS", "address": host},
            ],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": port}},
            "nodeInfo": {"kubeletVersion": "v1.34.0", "operatingSystem": "linux"},
        },
    }
