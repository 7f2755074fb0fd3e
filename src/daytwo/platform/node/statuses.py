"""A pod's status, in the kubelet's words."""

import hashlib

from daytwo.platform.clock import timestamp
from daytwo.platform.kube.refs import Object
from daytwo.platform.node.container import Container, Sandbox


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def image_id(image: str) -> str:
    return f"{image.rpartition(':')[0] or image}@sha256:{_digest(image)}"


def phase(sandbox: Sandbox) -> str:
    main = [each for each in sandbox.containers if not each.is_init]
    if sandbox.eviction or any(each.runs_once and each.exit_code for each in sandbox.containers):
        return "Failed"
    if all(each.exit_code is not None for each in main):
        return "Failed" if any(each.exit_code for each in main) else "Succeeded"
    return "Pending" if any("waiting" in each.state and not each.last_state for each in main) else "Running"


def _of_container(container: Container) -> Object:
    image, has_run = container.spec["image"], container.log is not None
    life = f"{container.pod['metadata']['uid']} {container.name} {container.restarts}"
    return {
        "name": container.name,
        "image": image,
        "imageID": image_id(image) if has_run else "",
        **({"containerID": f"containerd://{_digest(life)}"} if has_run else {}),
        "ready": container.exit_code == 0 if container.runs_once else container.ready,
        "started": container.running and container.passes("startupProbe"),
        "restartCount": container.restarts,
        "state": container.state,
        "lastState": container.last_state,
    }


def _conditions(sandbox: Sandbox) -> list[Object]:
    def unless(names: list[str], reason: str, what: str) -> Object:
        because = {"reason": reason, "message": f"containers with {what} status: [{' '.join(names)}]"}
        return {"status": "False", **because} if names else {"status": "True"}

    containers, now = sandbox.containers, phase(sandbox)
    incomplete = [each.name for each in containers if each.runs_once and each.exit_code != 0]
    unready = [each.name for each in containers if not (each.runs_once or each.ready)]
    ready = unless(unready, "ContainersNotReady", "unready")
    if now in ("Succeeded", "Failed"):
        ready = {"status": "False", "reason": "PodCompleted" if now == "Succeeded" else "PodFailed"}
    wanted = {
        "PodReadyToStartContainers": {"status": str(sandbox.is_prepared)},
        "Initialized": unless(incomplete, "ContainersNotInitialized", "incomplete"),
        "Ready": ready,
        "ContainersReady": ready,
        "PodScheduled": {"status": "True"},
    }
    known = sandbox.pod["status"].get("conditions", [])
    since = {(each["type"], each["status"]): each.get("lastTransitionTime") for each in known}
    return [
        {"type": kind, "lastTransitionTime": since.get((kind, state["status"])) or timestamp(), **state}
        for kind, state in wanted.items()
    ]


def status(sandbox: Sandbox, host_ip: str) -> Object:
    by_list = {
        key: [_of_container(each) for each in sandbox.containers if each.is_init == is_init] or None
        for key, is_init in (("initContainerStatuses", True), ("containerStatuses", False))
    }
    return {
        "phase": phase(sandbox),
        **({"reason": "Evicted", "message": sandbox.eviction} if sandbox.eviction else {}),
        "hostIP": host_ip,
        "hostIPs": [{"ip": host_ip}],
        **({"podIP": sandbox.ip, "podIPs": [{"ip": sandbox.ip}]} if sandbox.is_prepared else {}),
        "startTime": sandbox.pod["metadata"]["creationTimestamp"],
        "conditions": _conditions(sandbox),
        **by_list,
    }
