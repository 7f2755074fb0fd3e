"""Runs CronJobs on the logical clock. Kubernetes' own controller would run them by the wall."""

import contextlib
import copy
from datetime import UTC, datetime, timedelta

from daytwo.platform.clock import OPENING_MINUTE, Clock, Note, timestamp
from daytwo.platform.delivery import cron
from daytwo.platform.kube import pod_limits
from daytwo.platform.kube.client import KubeError
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref, owner
from daytwo.platform.kube.settling import is_finished
from daytwo.platform.node.agent import NodeAgent
from daytwo.record.entries import WorldEvent


class Schedules:
    def __init__(self, cluster: Cluster, agent: NodeAgent, clock: Clock, note: Note) -> None:
        self._cluster, self._agent, self._clock, self._note = cluster, agent, clock, note
        self._missed: set[Ref] = set()
        self._deadlines: dict[Ref, int] = {}
        self._midnight = datetime.fromtimestamp(clock.origin, UTC).replace(
            hour=0, minute=0, second=0, microsecond=0
        )
        """Day fields go by the date that the world's timestamps show."""

    def miss_last_run(self, cronjob: Ref) -> None:
        """As after an outage of the controller: the next tick finds that the last run never started."""
        self._missed.add(cronjob)

    async def tick(self) -> None:
        for job, last_tick in self._deadlines.items():
            if self._clock.tick > last_tick:
                await self._agent.kill(job)
        now = self._midnight + timedelta(minutes=OPENING_MINUTE + self._clock.tick)
        for cronjob in self._cluster.objects("cronjob"):
            spec, ref = cronjob["spec"], Ref.of(cronjob)
            late, was_missed = (
                cron.minutes_since_due(spec["schedule"], spec.get("timeZone"), now),
                ref in self._missed,
            )
            self._missed.discard(ref)
            if late is None or (late and not was_missed) or spec.get("suspend"):
                continue
            if late * 60 <= spec.get("startingDeadlineSeconds", late * 60) and (
                was_missed or self._has_room(cronjob)
            ):
                with contextlib.suppress(KubeError):  # A run that Kubernetes refuses is a missed run.
                    await self._run(cronjob, late)

    def _has_room(self, cronjob: Object) -> bool:
        """Runs pile up by themselves, so the limit on pods is held here too."""
        live, nodes = pod_limits.live(self._cluster), len(self._cluster.objects("node"))
        asked = pod_limits.pods_by_workload(live.values(), nodes).total()
        return asked + pod_limits.asked_by(cronjob) <= pod_limits.PODS_IN_ALL

    async def _run(self, cronjob: Object, minutes_late: int) -> None:
        active, policy = self._active(cronjob), cronjob["spec"]["concurrencyPolicy"]
        if active and policy == "Forbid":
            return
        for job in active if policy == "Replace" else []:
            await self._cluster.delete(Ref("job", job["namespace"], job["name"]))
        await self._start(cronjob, minutes_late)

    def _active(self, cronjob: Object) -> list[Object]:
        """By their pods, since the job controller's own count lags by the wall."""
        working = {owner(pod) for pod in self._cluster.objects("pod") if not is_finished(pod)}
        return [
            {"kind": "Job", "namespace": job["metadata"]["namespace"], "name": job["metadata"]["name"]}
            for job in self._cluster.objects("job")
            if Ref.of(job) in working
            if any(
                parent["uid"] == cronjob["metadata"]["uid"]
                for parent in job["metadata"].get("ownerReferences", [])
            )
        ]

    async def report(self) -> None:
        for cronjob in self._cluster.objects("cronjob"):
            active = self._active(cronjob)
            if active != cronjob["status"].get("active", []):
                await self._cluster.amend(Ref.of(cronjob), {"status": {"active": active}}, "/status")

    async def _start(self, cronjob: Object, minutes_late: int) -> None:
        ref, spec = Ref.of(cronjob), copy.deepcopy(cronjob["spec"]["jobTemplate"]["spec"])
        job = Ref("job", ref.namespace, f"{ref.name}-{29_000_000 + self._clock.tick}")
        if seconds := spec.pop("activeDeadlineSeconds", None):
            self._deadlines[job] = self._clock.tick + (seconds - 1) // 60
        parent = {
            "apiVersion": "batch/v1",
            "kind": "CronJob",
            "name": ref.name,
            "uid": cronjob["metadata"]["uid"],
        }
        metadata = {
            "name": job.name,
            "namespace": job.namespace,
            "annotations": {"batch.daytwo.dev/minutes-late": str(minutes_late)},
            "ownerReferences": [{**parent, "controller": True}],
        }
        kube = self._cluster.kube
        self._cluster.keep(
            await kube.create({"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": spec})
        )
        await self._cluster.amend(ref, {"status": {"lastScheduleTime": timestamp()}}, "/status")
        self._note(WorldEvent(what="job_started", objects=[str(job)], detail=f"{minutes_late} minutes late"))
