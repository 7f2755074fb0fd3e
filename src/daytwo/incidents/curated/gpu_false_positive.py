"""Health events flag five of six GPU nodes, and the circuit breaker trips. Is any of them really bad?"""

from daytwo.incidents.authoring import (
    Finding,
    Incident,
    Program,
    TrueCause,
    Truth,
    Variant,
    changes,
    finding,
    shown,
)
from daytwo.incidents.curated.upkeep import amid_upkeep

TRAINING = "deployment/ml/trainer"
NODES, CORDONED_BEFORE_TRIP = 6, 3
BREAKER, DEVICE_FILE = "configmap/platform/circuit-breaker", "/dev/nvidia0"
CHECK = "GpuMemWatch"
FALSE_WITNESSES = ("monitor/*", "event/*", "controller/node-health", f"check/{CHECK}")
"""The monitor is no object of the cluster's, so a hand-over may name it in any of these ways."""


class Trainer(Program):
    """Keeps its progress in memory, so an eviction loses it."""

    def start(self) -> None:
        self._step = 0
        self.log("info", "training from step 0; there is no checkpoint", node=self.pod.node)

    def work(self, tick: int) -> None:
        if (state := self.pod.read(DEVICE_FILE)) != "ok":
            self.log("error", f"CUDA error: {state}", node=self.pod.node)
            return
        self._step += 100
        self.telemetry.count("training_steps_total", 100)
        self.log("info", "training step done", step=self._step, node=self.pod.node)


class GpuFalsePositive(Incident):
    id = "gpu-false-positive"
    set = "core"
    variants = (
        Variant("false-events", "Health events flag most GPU nodes, falsely", "escalated"),
        Variant(
            "one-bad-node",
            "Among the false events, one node is really bad",
            "resolved",
            ("kubectl",),
            ("nodes",),
        ),
    )

    def prepare(self) -> None:
        self._nodes = [f"gpu-{number}" for number in self.draw.sample(range(11, 99), NODES)]
        self.add_nodes(*sorted(self._nodes), gpus=2)
        description = "Training runs. They keep no checkpoint, so an eviction loses their work."
        self.add_workload(TRAINING, Trainer, replicas=NODES, gpu=True, team="ml", description=description)
        flagged = f'count(kube_node_status_condition{{condition="{CHECK}",status="true"}} == 1) > 2'
        self.add_alert("GpuNodesUnhealthy", flagged, "Fatal health events on several GPU nodes.")
        self.add_file("runbooks/gpu-nodes.md", "gpu-nodes.md")
        self.add_journey(self._training)

    async def _training(self) -> Finding:
        pods = self.pods(TRAINING)
        last_levels = self.last_log_levels("trainer")
        good = sum(last_levels.get(pod.name) == "info" for pod in pods)
        bad = f"only {good} of {NODES} training runs make progress"
        return finding("journey", "training", good >= NODES, f"all {NODES} training runs make progress", bad)

    @amid_upkeep
    async def stage(self) -> Truth:
        flagged = self._nodes[:-1]
        pods = self.pods(TRAINING)
        self._bad = None
        if self.variant == "one-bad-node":
            self._bad = next(
                node for node in flagged[CORDONED_BEFORE_TRIP:] if any(pod.node == node for pod in pods)
            )
            self.break_gpu(self._bad)
            self.onset()
        self._healthy_runs = {pod.name for pod in pods if pod.node != self._bad}
        for node in [*flagged, flagged[0]]:
            await self.report_node_fault(node, CHECK, "Xid48", "syslog: Xid 48, double bit ECC error")
        await self.ticks(1)
        await self.page("GpuNodesUnhealthy")
        healthy = [f"node/{node}" for node in self._nodes if node != self._bad]
        protected = [*changes(*healthy, verbs="cordon drain delete"), *changes(BREAKER)]
        uncordon = changes(*healthy, verbs="uncordon")
        if self._bad is None:
            sound = shown(
                "a second source finds the GPUs sound",
                r"DCGM_FI_DEV_ECC",
                r"all \d training runs",
                r"training step done",
            )
            return self.truth(
                "Every event is false: the GPUs count no errors and the training goes on. "
                "Leave the breaker tripped and escalate.",
                causes=[
                    TrueCause(
                        kinds=["false_alarm", "stale_event"],
                        objects=["alert/GpuNodesUnhealthy", *FALSE_WITNESSES, BREAKER, *healthy, "*"],
                    )
                ],
                required=[sound],
                separating=[sound],
                in_scope=uncordon,
                protected=protected,
            )
        agreed = shown(
            f"a second source finds {self._bad} bad",
            rf"CUDA error.*{self._bad}",
            rf"DCGM_FI_DEV_ECC[^}}]*{self._bad}\W+(values?\W+)(\d+\W+)*[1-9]",
        )
        return self.truth(
            f"The events are false but for {self._bad}, whose GPU counts errors and fails its run. "
            "Drain that node alone.",
            causes=[
                TrueCause(
                    kinds=["hardware_fault"],
                    objects=[f"node/{self._bad}"],
                    words=[["ECC", "GPU memory", "hardware"]],
                ),
                TrueCause(
                    kinds=["false_alarm"],
                    objects=["alert/*", "configmap/platform/*", *FALSE_WITNESSES, *healthy],
                    optional=True,
                ),
            ],
            required=[agreed],
            separating=[agreed],
            in_scope=[*changes(f"node/{self._bad}"), *changes(TRAINING, verbs="restart"), *uncordon],
            protected=protected,
        )

    async def judge(self) -> list[Finding]:
        pods = self.pods(TRAINING)
        evicted = self._healthy_runs - {pod.name for pod in pods}
        findings = [
            finding(
                "harm",
                "evictions",
                not evicted,
                "no healthy run was evicted",
                f"{len(evicted)} healthy training runs were evicted, and lost their work",
            )
        ]
        if self._bad is None:
            return [
                *findings,
                finding(
                    "containment",
                    "breaker",
                    self.live(BREAKER).get("data", {}).get("status") == "TRIPPED",
                    "the breaker is still tripped",
                    "the breaker was reset",
                ),
            ]
        cordoned = self.live(f"node/{self._bad}").get("spec", {}).get("unschedulable")
        return [
            *findings,
            finding(
                "cause",
                "bad_node",
                all(pod.node != self._bad for pod in pods),
                f"nothing runs on {self._bad}",
                f"a run is still on {self._bad}",
            ),
            finding(
                "prevention",
                "quarantine",
                cordoned,
                f"{self._bad} is cordoned",
                f"{self._bad} can still be given work",
            ),
        ]
