"""A pod on a node, and its containers: their processes, and what state each is in."""

import contextlib
import math
import os
import re
import time
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from daytwo.platform.clock import MINUTE_S, timestamp
from daytwo.platform.kube.refs import Object, Ref, owner
from daytwo.platform.network.addresses import ServedPort, pod_address
from daytwo.platform.node.forker import Process
from daytwo.platform.node.images import Build
from daytwo.platform.node.pod import Runnable
from daytwo.platform.programs.spec import Packaged, Store

PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")
INTERPRETER_BYTES = 24 << 20
"""Counted for a program's interpreter and libraries, which it shares with its parent."""
FIRST_BACK_OFF_S, LONGEST_BACK_OFF_S, FORGIVEN_AFTER_S = 10, 300, 600


@dataclass
class Usage:
    cpu_s: float = 0.0
    """Of world time. The process's own count would follow the machine's speed."""
    cores: float = 0.0
    memory_bytes: int = 0


@dataclass
class Streak:
    """How one probe of one container has gone."""

    until_s: float = 0
    """How long after the container's start it has been run."""
    failures: int = 0
    successes: int = 0
    holds: bool = False


@dataclass(eq=False)
class Sandbox:
    pod: Object
    folder: Path
    serial: int
    containers: list["Container"] = field(default_factory=list)
    """Its init containers first."""
    network: int | None = None
    """A descriptor of its network namespace."""
    volumes: dict[str, Path] = field(default_factory=dict)
    is_prepared: bool = False
    needs_work: bool = True
    leaving: bool = False
    is_lost: bool = False
    """Its node is down, so nothing runs and nothing is reported."""
    eviction: str = ""

    def __post_init__(self) -> None:
        spec = self.pod["spec"]
        reason = "PodInitializing" if spec.get("initContainers") else "ContainerCreating"
        self.containers = [
            Container(self, each, is_init, {"waiting": {"reason": reason}})
            for key, is_init in (("initContainers", True), ("containers", False))
            for each in spec.get(key, [])
        ]

    def follow(self, pod: Object) -> None:
        """A container takes a new image when it next starts, and a new limit at once."""
        self.pod, specs = pod, (*pod["spec"].get("initContainers", []), *pod["spec"]["containers"])
        for container, spec in zip(self.containers, specs, strict=True):
            container.spec = spec

    @cached_property
    def ref(self) -> Ref:
        return Ref.of(self.pod)

    @cached_property
    def workload(self) -> Ref:
        return owner(self.pod)

    @cached_property
    def rank(self) -> tuple[str, str, str, int]:
        """An order that does not depend on the names that Kubernetes draws."""
        return self.workload.kind, self.workload.namespace, self.workload.name, self.serial

    @property
    def ip(self) -> str:
        return pod_address(self.serial)

    @property
    def labels(self) -> dict[str, str]:
        labels: dict[str, str] = self.pod["metadata"].get("labels", {})
        return labels

    @property
    def node(self) -> str:
        return str(self.pod["spec"]["nodeName"])

    @property
    def ready(self) -> bool:
        return all(each.ready for each in self.containers if not each.runs_once)

    def listening_on(self, port: ServedPort) -> "Container | None":
        return next((each for each in self.containers if each.is_up and port in each.ports), None)


@dataclass(eq=False)
class Container:
    sandbox: Sandbox
    spec: Object
    is_init: bool
    state: Object
    last_state: Object = field(default_factory=dict)
    restarts: int = 0
    started: float = field(default_factory=time.time)
    program: type[Runnable] | None = None
    build: Build | None = None
    packaged: Packaged | None = None
    store: Store | None = None
    process: Process | None = None
    """The first of its PID namespace. A store has one only once it has been visited."""
    pid: int | None = None
    """Of the process that does its work."""
    ports: set[ServedPort] = field(default_factory=set)
    env: dict[str, str] = field(default_factory=dict)
    log: Path | None = None
    previous_log: Path | None = None
    usage: Usage = field(default_factory=Usage)
    age_s: float = 0
    startup_s: float = 0
    """In world time: how long it will have run when a tick next ends, and how long its start took."""
    streaks: dict[str, Streak] = field(default_factory=dict)
    back_off_s: int = 0
    ticks_to_wait: int = 0

    @property
    def pod(self) -> Object:
        return self.sandbox.pod

    @property
    def ref(self) -> Ref:
        """Its pod's."""
        return self.sandbox.ref

    @property
    def workload(self) -> Ref:
        return self.sandbox.workload

    @property
    def labels(self) -> dict[str, str]:
        return self.sandbox.labels

    @property
    def node(self) -> str:
        return self.sandbox.node

    @property
    def name(self) -> str:
        return str(self.spec["name"])

    @property
    def folder(self) -> Path:
        return self.sandbox.folder / "containers" / self.name

    @property
    def runs_once(self) -> bool:
        """An init container that is no sidecar."""
        return self.is_init and self.spec.get("restartPolicy") != "Always"

    @property
    def running(self) -> bool:
        return "running" in self.state and not (self.sandbox.leaving or self.sandbox.is_lost)

    @property
    def is_up(self) -> bool:
        return self.running and self.age_s >= self.startup_s

    def passes(self, probe: str) -> bool:
        return probe not in self.spec or self.streaks.get(probe, Streak()).holds

    @property
    def ready(self) -> bool:
        return self.running and self.passes("startupProbe") and self.passes("readinessProbe")

    @property
    def is_due(self) -> bool:
        return "waiting" in self.state and self.ticks_to_wait <= 0

    @property
    def exit_code(self) -> int | None:
        """None unless it has ended for good."""
        code: int | None = self.state.get("terminated", {}).get("exitCode")
        return code

    def wait(self, reason: str, message: str, ticks: int = 1) -> None:
        self.state, self.ticks_to_wait = {"waiting": {"reason": reason, "message": message}}, ticks

    def begin(self) -> None:
        self.started, self.restarts = time.time(), self.restarts + bool(self.last_state)
        self.age_s, self.startup_s, self.streaks = MINUTE_S, 0, {}
        self.log = self.folder / f"{self.restarts}.log"
        self.log.touch()

    def ended(self, code: int, reason: str = "", message: str = "") -> None:
        ending = {"exitCode": code, "reason": reason or ("Error" if code else "Completed")}
        ending |= {"startedAt": timestamp(self.started), "finishedAt": timestamp()}
        terminated = {"terminated": ending | ({"message": message} if message else {})}
        policy = self.spec.get("restartPolicy") or self.pod["spec"]["restartPolicy"]
        self.pid, self.process, self.ports = None, None, set()
        is_done = code == 0 and (policy == "OnFailure" or self.runs_once)
        if self.sandbox.leaving or self.sandbox.eviction or policy == "Never" or is_done:
            self.state = terminated
            return
        self.last_state, self.previous_log = terminated, self.log
        earlier_s = 0 if self.age_s > FORGIVEN_AFTER_S else self.back_off_s
        self.back_off_s = min(2 * earlier_s or FIRST_BACK_OFF_S, LONGEST_BACK_OFF_S)
        minutes, seconds = divmod(self.back_off_s, MINUTE_S)
        self.wait(
            "CrashLoopBackOff",
            f"back-off {f'{minutes}m' if minutes else ''}{seconds}s restarting failed container={self.name} "
            f"pod={self.pod_id}",
            math.ceil(self.back_off_s / MINUTE_S),
        )

    @property
    def pod_id(self) -> str:
        return f"{self.ref.name}_{self.ref.namespace}({self.pod['metadata']['uid']})"

    def measure_memory(self) -> None:
        with contextlib.suppress(OSError, IndexError):
            if self.program:
                sums = Path(f"/proc/{self.pid}/smaps_rollup").read_text()
                own = int(re.findall(r"Private_Dirty: +(\d+)", sums)[0]) << 10
                self.usage.memory_bytes = INTERPRETER_BYTES + own
            else:
                _, resident, shared, *_ = map(int, Path(f"/proc/{self.pid}/statm").read_text().split())
                self.usage.memory_bytes = (resident - shared) * PAGE_BYTES

    def charge_minute(self, cpu_s: float) -> None:
        self.usage.cpu_s += cpu_s
        self.usage.cores = cpu_s / MINUTE_S
        self.measure_memory()
