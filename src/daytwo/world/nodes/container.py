"""One pod's container: its process, and its state as Kubernetes reports it."""

import os
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from daytwo.shop.program import Program
from daytwo.world.forker import Process
from daytwo.world.refs import Object, Ref, owner

PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")


def timestamp(seconds: float | None = None) -> str:
    return f"{datetime.fromtimestamp(seconds or time.time(), UTC):%Y-%m-%dT%H:%M:%SZ}"


@dataclass
class Usage:
    cpu_s: float = 0.0
    cores: float = 0.0
    memory_bytes: int = 0
    measured_at: float = field(default_factory=time.monotonic)


@dataclass
class Container:
    pod: Object
    root: Path
    ip: str
    state: Object = field(default_factory=dict)
    last_state: Object = field(default_factory=dict)
    restarts: int = 0
    started: float = field(default_factory=time.time)
    program: type[Program] | None = None
    process: Process | None = None
    store: str | None = None
    pid: int | None = None
    env: dict[str, str] = field(default_factory=dict)
    log: Path | None = None
    log_offset: int = 0
    previous_log: Path | None = None
    holding: list[str] = field(default_factory=list)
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
        self.holding, self.pid, self.process = [], None, None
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

    def measure(self) -> None:
        try:
            fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        except OSError:
            return
        cpu_s, now = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"), time.monotonic()
        self.usage.memory_bytes = int(fields[21]) * PAGE_BYTES
        if (elapsed := now - self.usage.measured_at) >= 0.5:
            # The kernel counts in hundredths of a second, so a single interval is coarse.
            latest = max(0.0, cpu_s - self.usage.cpu_s) / elapsed if self.usage.cpu_s else 0.0
            self.usage.cores = (self.usage.cores + latest) / 2 if self.usage.cores else latest
            self.usage.cpu_s, self.usage.measured_at = max(cpu_s, 0.001), now
