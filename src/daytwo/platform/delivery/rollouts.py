"""Canary releases, with Argo Rollouts' fields: a second Deployment beside the first, judged on metrics."""

import copy
import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass, field

from daytwo.platform.clock import Note
from daytwo.platform.kube.client import KubeError
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref
from daytwo.platform.node.proxy import ServiceProxy
from daytwo.platform.telemetry.metrics import Metrics
from daytwo.platform.telemetry.prometheus import QueryError
from daytwo.record.entries import WorldEvent

MALFORMED = (AttributeError, LookupError, TypeError, ValueError, OverflowError)
"""The Rollout's schema is open, so its spec may hold anything."""

Counts = dict[tuple[str, str, str], float]


@dataclass
class Canary:
    manifest: Object
    hash: str
    step: int = 0
    phase: str = "Progressing"
    message: str = ""
    analysed: bool = False
    routed: bool = False
    """Whether a tick has begun since it started, and so given it traffic."""
    before: Counts = field(default_factory=dict)


def _template_hash(manifest: Object) -> str:
    template = json.dumps(manifest.get("spec", {}).get("template"), sort_keys=True)
    return hashlib.sha256(template.encode()).hexdigest()[:10]


def _beside(workload: Ref) -> Ref:
    return Ref("deployment", workload.namespace, f"{workload.name}-canary")


def _steps(rollout: Object | None) -> list[Object]:
    try:
        return [dict(step) for step in (rollout or {})["spec"]["strategy"]["canary"]["steps"]][:20]
    except MALFORMED:
        return []


class Rollouts:
    def __init__(self, cluster: Cluster, proxy: ServiceProxy, metrics: Metrics, note: Note) -> None:
        self._cluster, self._proxy, self._note = cluster, proxy, note
        self._metrics = metrics
        self._stable: dict[Ref, str] = {}
        self._canaries: dict[Ref, Canary] = {}
        self.ended_after_traffic = False
        """The last tick's requests met pods that a promotion or an abort has since removed."""

    @property
    def progressing(self) -> bool:
        return any(canary.phase == "Progressing" for canary in self._canaries.values())

    def holds(self, workload: Ref) -> bool:
        """While a canary is out, the stable Deployment is left as it is."""
        return workload in self._canaries

    def aborted(self) -> list[Ref]:
        return [workload for workload, canary in self._canaries.items() if canary.phase == "Degraded"]

    def _rollout(self, workload: Ref) -> Object | None:
        for rollout in self._cluster.objects("rollout"):
            target = (rollout.get("spec") or {}).get("workloadRef")
            namespace = rollout["metadata"]["namespace"]
            if isinstance(target, dict) and Ref("deployment", namespace, target.get("name", "")) == workload:
                return rollout
        return None

    async def admits(self, workload: Ref, manifest: Object) -> bool:
        """Whether GitOps may apply this now. A new pod template must pass a canary first."""
        if workload not in self._stable and not self._rollout(workload):
            return True
        wanted, canary = _template_hash(manifest), self._canaries.get(workload)
        if wanted == self._stable.setdefault(workload, wanted):
            await self._withdraw(workload)
            self._canaries.pop(workload, None)
            return True
        if canary is None or canary.hash != wanted:
            await self._start(workload, manifest)
        return False

    async def keep_only(self, workloads: Collection[Ref]) -> None:
        """A canary of what git no longer holds could never be promoted."""
        for workload in self._canaries.keys() - workloads:
            await self._withdraw(workload)
            del self._canaries[workload]

    async def _start(self, workload: Ref, manifest: Object) -> None:
        await self._withdraw(workload)
        canary = self._canaries[workload] = Canary(manifest, _template_hash(manifest))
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
        """Obeys an abort or a retry, and takes each canary to its next analysis or pause."""
        for workload, canary in list(self._canaries.items()):
            rollout = self._rollout(workload)
            status = (rollout or {}).get("status") or {}
            if canary.phase == "Degraded":
                # With no Rollout to ask for it, two canaries could retry in turn without end.
                if rollout and not status.get("abort"):
                    await self._start(workload, canary.manifest)
            elif status.get("abort"):
                await self._abort(workload, "aborted on request")
            elif not status.get("promoteFull"):
                try:
                    await self._take_steps(workload, canary, _steps(rollout))
                except (QueryError, *MALFORMED) as error:
                    await self._abort(workload, f"step {canary.step} cannot be run: {error}")

    async def _take_steps(self, workload: Ref, canary: Canary, steps: list[Object]) -> None:
        canary.routed = True
        while canary.step < len(steps) and "setWeight" in steps[canary.step]:
            self._proxy.canary_weights[_beside(workload)] = int(steps[canary.step]["setWeight"])
            canary.step += 1
        step = steps[canary.step] if canary.step < len(steps) else {}
        canary.phase = "Paused" if "pause" in step and not step["pause"] else "Progressing"
        if "analysis" in step:
            canary.before = await self._count(step["analysis"])

    async def after_traffic(self) -> bool:
        """Judges each canary on this tick's requests. True when a stable Deployment may now move."""
        moved = self.ended_after_traffic = False
        for workload, canary in list(self._canaries.items()):
            rollout = self._rollout(workload)
            steps, skip = _steps(rollout), ((rollout or {}).get("status") or {}).get("promoteFull")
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
                self._tell(
                    "canary_passed" if canary.analysed and not skip else "canary_skipped",
                    workload,
                    canary.message,
                )
                self._stable[workload], moved = canary.hash, True
        return moved

    async def _judge(self, workload: Ref, canary: Canary, steps: list[Object]) -> str | None:
        if not (self._cluster.find(_beside(workload)) or {}).get("status", {}).get("readyReplicas"):
            return "the canary's pod did not become ready"
        analysis = steps[canary.step].get("analysis") if canary.step < len(steps) else None
        canary.step += 1
        if not analysis:
            return None
        after, margin = await self._count(analysis), float(analysis["margin"])

        def grown(what: str, track: str) -> int:
            return round(
                sum(n - canary.before.get(key, 0) for key, n in after.items() if key[:2] == (what, track))
            )

        failed, total = ({t: grown(what, t) for t in ("canary", "stable")} for what in ("failed", "total"))
        canary.message = ", ".join(f"{track}: {failed[track]} of {total[track]} failed" for track in failed)
        canary.analysed = canary.analysed or total["canary"] > 0
        share = {track: failed[track] / (total[track] or 1) for track in failed}
        is_worse = total["stable"] and share["canary"] > share["stable"] + margin
        return f"analysis failed ({canary.message})" if is_worse else None

    async def _count(self, analysis: Object) -> Counts:
        return {
            (what, labels.get("track", ""), labels.get("pod", "")): count
            for what in ("failed", "total")
            for labels, count in await self._metrics.latest(f"sum by (track, pod) ({analysis[what]})")
        }

    async def _abort(self, workload: Ref, reason: str) -> None:
        self._canaries[workload].phase, self._canaries[workload].message = "Degraded", reason[:1000]
        await self._withdraw(workload)
        if rollout := self._rollout(workload):
            await self._cluster.amend(Ref.of(rollout), {"status": {"abort": True}})
        self._tell("canary_aborted", workload, reason)

    async def _withdraw(self, workload: Ref) -> None:
        if self._proxy.canary_weights.pop(_beside(workload), None) is not None:
            await self._cluster.delete(_beside(workload))

    def _tell(self, what: str, workload: Ref, detail: str) -> None:
        self._note(WorldEvent(what=what, objects=[str(workload)], detail=detail))

    async def report(self) -> None:
        for workload, stable in self._stable.items():
            rollout, canary = self._rollout(workload), self._canaries.get(workload)
            status = {
                "phase": canary.phase if canary else "Healthy",
                "message": canary.message if canary else "",
                "currentStepIndex": canary.step if canary else len(_steps(rollout)),
                "stableRS": stable,
                "currentPodHash": canary.hash if canary else stable,
                **({} if canary else {"abort": False, "promoteFull": False}),
            }
            if rollout and not status.items() <= (rollout.get("status") or {}).items():
                await self._cluster.amend(Ref.of(rollout), {"status": status})
