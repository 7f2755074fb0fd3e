"""One pod's container: its process, and its state as Kubernetes reports it."""

import contextlib
import os
import time
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from daytwo.platform.clock import MINUTE_S, timestamp
from daytwo.platform.kube.refs import Object, Ref, owner
from daytwo.platform.node.forker import Process
from daytwo.platform.node.pod import Runnable
from daytwo.platform.programs.spec import Store

PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")


@dataclass
class Usage:
    cpu_s: float = 0.0
    """Of world time. The process's own count would follow the machine's speed."""
    cores: float = 0.0
    memory_bytes: int = 0


@dataclass
class Container:
    pod: Object
    root: Path
    ip: str
    serial: int
    state: Object = field(default_factory=dict)
    last_state: Object = field(default_factory=dict)
    restarts: int = 0
    started: float = field(default_factory=time.time)
    program: type[Runnable] | None = None
    process: Process | None = None
    store: Store | None = None
    pid: int | None = None
    env: dict[str, str] = field(default_factory=dict)
    log: Path | None = None
    previous_log: Path | None = None
    usage: Usage = field(default_factory=Usage)
    leaving: bool = False

    @cached_property
    def ref(self) -> Ref:
        return Ref.of(self.pod)

    @cached_property
    def workload(self) -> Ref:
        return owner(self.pod)

    @property
    def spec(self) -> Object:
        first: Object = self.pod["spec"]["containers"][0]
        return first

    @property
    def labels(self) -> dict[str, str]:
        labels: dict[str, str] = self.pod["metadata"].get("labels", {})
        return labels

    @property
    def node(self) -> str:
        return str(self.pod["spec"]["nodeName"])

    @property
    def running(self) -> bool:
        return "running" in self.state and not self.leaving

    def ended(self, code: int) -> None:
        reason = "Completed" if code == 0 else "Error"
        times = {"startedAt": timestamp(self.started), "finishedAt": timestamp()}
        ending = {"terminated": {"exitCode": code, "reason": reason, **times}}
        policy = self.pod["spec"]["restartPolicy"]
        self.pid, self.process = None, None
        if self.leaving or policy == "Never" or (policy == "OnFailure" and code == 0):
            self.state = ending
        else:
            self.last_state, self.previous_log = ending, self.log
            self.state = {"waiting": {"reason": "CrashLoopBackOff", "message": "restarts on the next tick"}}

    def status(self) -> Object:
        if ending := self.state.get("terminated"):
            phase = "Succeeded" if ending["exitCode"] == 0 else "Failed"
        else:
            phase = "Running" if self.running or self.last_state else "Pending"
        ready = str(self.running)
        conditions = {"PodScheduled": "True", "Initialized": "True", "ContainersReady": ready, "Ready": ready}
        container = {
            "name": self.spec["name"],
            "image": self.spec["image"],
            "imageID": self.spec["image"],
            "ready": self.running,
            "started": self.running,
            "restartCount": self.restarts,
            "state": {"running": None, "waiting": None, "terminated": None, **self.state},
            "lastState": self.last_state,
        }
        return {
            "phase": phase,
            "podIP": self.ip,
            "podIPs": [{"ip": self.ip}],
            "startTime": self.pod["metadata"]["creationTimestamp"],
            "conditions": [
                {"type": kind, "status": status, "lastTransitionTime": timestamp(self.started)}
                for kind, status in conditions.items()
            ],
            "containerStatuses": [container],
        }

    def measure_memory(self) -> None:
        with contextlib.suppress(OSError):
            self.usage.memory_bytes = int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * PAGE_BYTES

    def charge_minute(self, cpu_s: float) -> None:
        self.usage.cpu_s += cpu_s
        self.usage.cores = cpu_s / MINUTE_S
        self.measure_memory()
