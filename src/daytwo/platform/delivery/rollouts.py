"""Canary releases, with Argo Rollouts' fields: a second Deployment beside the first, judged on metrics."""

import copy
from collections.abc import Collection
from typing import Literal

from daytwo.platform.clock import Clock, Note, timestamp
from daytwo.platform.delivery import argo
from daytwo.platform.delivery.argo import MALFORMED
from daytwo.platform.delivery.canary import Canary, template_hash
from daytwo.platform.delivery.desired import RESTARTED_AT
from daytwo.platform.kube.client import KubeError
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref, dig
from daytwo.platform.node.proxy import ServiceProxy
from daytwo.platform.telemetry.metrics import Metrics
from daytwo.platform.telemetry.prometheus import QueryError
from daytwo.record.entries import WorldEvent

_COUNTS = ("replicas", "updatedReplicas", "readyReplicas", "availableReplicas")


def _beside(workload: Ref) -> Ref:
    return Ref("deployment", workload.namespace, f"{workload.name}-canary")


class Rollouts:
    def __init__(
        self, cluster: Cluster, proxy: ServiceProxy, metrics: Metrics, clock: Clock, note: Note
    ) -> None:
        self._cluster, self._proxy, self._note = cluster, proxy, note
        self._metrics, self._clock = metrics, clock
        self._restarts: set[tuple[Ref, str]] = set()
        self.history: list[Canary] = []
        """Every canary so far, the oldest first."""
        self._stable: dict[Ref, str] = {}
        self._canaries: dict[Ref, Canary] = {}
        self.ended_after_traffic = False
        """The last tick's requests met pods that a promotion or an abort has since removed."""

    @property
    def progressing(self) -> bool:
        return any(canary.phase == "Progressing" for canary in self._canaries.values())

    @property
    def paused(self) -> bool:
        held = any(dig(each, "spec", "paused") for each in self._cluster.objects("rollout"))
        return held or any(canary.phase == "Paused" for canary in self._canaries.values())

    def holds(self, workload: Ref) -> bool:
        """While a canary is out, the stable Deployment is left as it is."""
        return workload in self._canaries

    def aborted(self) -> list[Ref]:
        return [workload for workload, canary in self._canaries.items() if canary.phase == "Degraded"]

    def _rollout(self, workload: Ref) -> Object | None:
        rollouts = self._cluster.objects("rollout")
        return next((each for each in rollouts if argo.workload_of(each) == workload), None)

    def promote_next_changes(self) -> None:
        """What git asks for at the next sync goes out with no canary, as if promoted in full."""
        self._stable.clear()

    async def admits(self, workload: Ref, manifest: Object, revision: str) -> bool:
        """Whether GitOps may apply this now. A new pod template must pass a canary first."""
        if workload not in self._stable and not self._rollout(workload):
            return True
        wanted, canary = template_hash(manifest), self._canaries.get(workload)
        if wanted == self._stable.setdefault(workload, wanted):
            await self._withdraw(workload)
            self._canaries.pop(workload, None)
            return True
        if canary is None or canary.hash != wanted:
            await self._start(workload, manifest, revision)
        return False

    async def keep_only(self, workloads: Collection[Ref]) -> None:
        """A canary of what git no longer holds could never be promoted."""
        for workload in self._canaries.keys() - workloads:
            await self._withdraw(workload)
            del self._canaries[workload]

    async def _start(self, workload: Ref, manifest: Object, revision: str) -> None:
        await self._withdraw(workload)
        canary = Canary(workload, manifest, template_hash(manifest), revision, self._clock.now)
        self._canaries[workload] = canary
        self.history.append(canary)
        if rollout := self._rollout(workload):
            cleared = {"status": {"abort": False, "promoteFull": False}}
            await self._cluster.amend(Ref.of(rollout), cleared)
        self._tell("canary_started", workload, f"template {canary.hash}")
        try:
            spec = {**copy.deepcopy(manifest["spec"]), "replicas": 1}
            spec["selector"]["matchLabels"]["track"] = spec["template"]["metadata"]["labels"]["track"] = (
                "canary"
            )
            metadata = {"name": _beside(workload).name, "namespace": workload.namespace}
            deployment = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec}
            self._cluster.keep(await self._cluster.kube.create(deployment))
            self._proxy.canary_weights[_beside(workload)] = 0
        except (KubeError, *MALFORMED) as error:
            await self._abort(workload, f"the canary cannot be created: {error}")

    async def before_traffic(self) -> None:
        """Obeys what was asked of each Rollout, and takes each canary to its next analysis or pause."""
        await self._restart_on_request()
        for workload, canary in list(self._canaries.items()):
            rollout = self._rollout(workload)
            status = (rollout or {}).get("status") or {}
            if canary.phase == "Degraded":
                # With no Rollout to ask for it, two canaries could retry in turn without end.
                if rollout and not status.get("abort"):
                    await self._start(workload, canary.manifest, canary.revision)
            elif status.get("abort"):
                await self._abort(workload, "aborted on request")
            elif not status.get("promoteFull"):
                try:
                    await self._take_steps(canary, rollout)
                except (QueryError, *MALFORMED) as error:
                    await self._abort(workload, f"step {canary.step} cannot be run: {error}")

    async def _restart_on_request(self) -> None:
        for rollout in self._cluster.objects("rollout"):
            ref, at, workload = Ref.of(rollout), argo.restart_at(rollout), argo.workload_of(rollout)
            if at and (ref, at) not in self._restarts:
                self._restarts.add((ref, at))
                if workload and self._cluster.find(workload):
                    template = {"metadata": {"annotations": {RESTARTED_AT: at}}}
                    await self._cluster.amend(workload, {"spec": {"template": template}})
                    await self._cluster.amend(ref, {"status": {"restartedAt": at}})

    async def _take_steps(self, canary: Canary, rollout: Object | None) -> None:
        steps, canary.routed = argo.steps_of(rollout), True
        asked = argo.step_asked(rollout, canary.step) if canary.phase == "Paused" else canary.step
        is_held = bool(dig(rollout, "spec", "paused"))
        for step in steps[canary.step :]:
            if canary.step >= asked and (is_held or "setWeight" not in step):
                break
            if "setWeight" in step:
                self._proxy.canary_weights[_beside(canary.workload)] = int(step["setWeight"])
            elif step.get("analysis"):
                canary.skipped_analysis = True
            canary.step += 1
        step = steps[canary.step] if canary.step < len(steps) else {}
        waits = argo.waits_for_promotion(step)
        canary.phase = "Paused" if waits or is_held else "Progressing"
        canary.paused_since = (canary.paused_since or timestamp()) if waits else ""
        if "analysis" in step:
            await canary.begin_analysis(self._metrics, step["analysis"])

    async def after_traffic(self) -> bool:
        """Judges each canary on this tick's requests. True when a stable Deployment may now move."""
        moved = self.ended_after_traffic = False
        for workload, canary in list(self._canaries.items()):
            rollout = self._rollout(workload)
            steps, skip = argo.steps_of(rollout), ((rollout or {}).get("status") or {}).get("promoteFull")
            if canary.phase == "Degraded" or (not skip and (canary.phase == "Paused" or not canary.routed)):
                continue
            try:
                problem = None if skip else await self._judge(workload, canary, steps)
            except (QueryError, *MALFORMED) as error:
                problem = f"the analysis cannot be run: {error}"
            self.ended_after_traffic |= bool(problem or skip or canary.step >= len(steps))
            if problem:
                await self._abort(workload, problem)
            elif skip or canary.step >= len(steps):
                is_whole = canary.analysed and not skip and not canary.skipped_analysis
                self._end(canary, "passed" if is_whole else "skipped", canary.message)
                self._stable[workload], moved = canary.hash, True
        return moved

    async def _judge(self, workload: Ref, canary: Canary, steps: list[Object]) -> str | None:
        if not (self._cluster.find(_beside(workload)) or {}).get("status", {}).get("readyReplicas"):
            return "the canary's pod did not become ready"
        analysis = steps[canary.step].get("analysis") if canary.step < len(steps) else None
        canary.step += 1
        if analysis and await canary.is_worse(self._metrics, analysis):
            return f"analysis failed ({canary.message})"
        return None

    async def _abort(self, workload: Ref, reason: str) -> None:
        canary = self._canaries[workload]
        canary.phase, canary.message, canary.paused_since = "Degraded", reason[:1000], ""
        self._end(canary, "aborted", reason)
        await self._withdraw(workload)
        if rollout := self._rollout(workload):
            await self._cluster.amend(Ref.of(rollout), {"status": {"abort": True}})

    def _end(self, canary: Canary, result: Literal["passed", "skipped", "aborted"], detail: str) -> None:
        canary.result, canary.ended_at = result, self._clock.now
        self._tell(f"canary_{result}", canary.workload, detail)

    async def _withdraw(self, workload: Ref) -> None:
        if (canary := self._canaries.get(workload)) and not canary.result:
            canary.result, canary.ended_at = "withdrawn", self._clock.now
        if self._proxy.canary_weights.pop(_beside(workload), None) is not None:
            await self._cluster.delete(_beside(workload))

    def _tell(self, what: str, workload: Ref, detail: str) -> None:
        self._note(WorldEvent(what=what, objects=[str(workload)], detail=detail))

    async def report(self) -> None:
        for workload, stable in self._stable.items():
            if rollout := self._rollout(workload):
                status = self._status(rollout, workload, stable)
                if any(dig(rollout, "status", key) != value for key, value in status.items()):
                    await self._cluster.amend(Ref.of(rollout), {"status": status})

    def _status(self, rollout: Object, workload: Ref, stable: str) -> Object:
        """A None takes its field away."""
        canary, since, deployment = self._canaries.get(workload), "", self._cluster.find(workload)
        status = {key: dig(deployment, "status", key) or 0 for key in _COUNTS}
        status |= {"phase": "Healthy", "message": "", "stableRS": stable, "currentPodHash": stable}
        if canary:
            status |= {"phase": canary.phase, "message": canary.message, "currentPodHash": canary.hash}
            status["currentStepIndex"], since = canary.step, canary.paused_since
        else:
            status |= {"currentStepIndex": len(argo.steps_of(rollout)), "abort": False, "promoteFull": False}
            if (wanted := dig(deployment, "spec", "replicas") or 0) > status["availableReplicas"]:
                message = f"{status['availableReplicas']} of {wanted} replicas are available"
                status |= {"phase": "Progressing", "message": message}
        if dig(rollout, "spec", "paused") and status["phase"] != "Degraded":
            status |= {"phase": "Paused", "message": "manually paused"}
        conditions = [{"reason": "CanaryPauseStep", "startTime": since}] if since else None
        return status | {"pauseConditions": conditions, "controllerPause": bool(since) or None}
