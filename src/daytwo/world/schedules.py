"""Runs CronJobs on the logical clock. Kubernetes' own controller would run them by the wall."""

import contextlib
import copy

from daytwo.record.entries import WorldEvent
from daytwo.world.clock import OPENING_MINUTE, Clock, Note
from daytwo.world.cluster import Cluster
from daytwo.world.kube import KubeError
from daytwo.world.nodes.agent import NodeAgent
from daytwo.world.nodes.container import timestamp
from daytwo.world.refs import Object, Ref

MINUTES_A_DAY = 24 * 60


def _matches(field: str, value: int) -> bool:
    for part in field.split(","):
        span, _, step = part.partition("/")
        first, _, last = ("0-59" if span in ("*", "?") else span).partition("-")
        if value in range(int(first), int(last or (59 if step else first)) + 1, int(step or 1)):
            return True
    return False


def is_due(schedule: str, minute_of_day: int) -> bool:
    """By minute and hour alone: an episode never sees another day."""
    if schedule.startswith("@"):
        return minute_of_day % (60 if schedule == "@hourly" else MINUTES_A_DAY) == 0
    minute, hour = schedule.split()[:2]
    return _matches(minute, minute_of_day % 60) and _matches(hour, minute_of_day // 60 % 24)


class Schedules:
    def __init__(self, cluster: Cluster, agent: NodeAgent, clock: Clock, note: Note) -> None:
        self._cluster, self._agent, self._clock, self._note = cluster, agent, clock, note
        self._missed: set[Ref] = set()
        self._deadlines: dict[Ref, int] = {}

    def miss_last_run(self, cronjob: Ref) -> None:
        """As after an outage of the controller: the next tick finds that the last run never started."""
        self._missed.add(cronjob)

    async def tick(self) -> None:
        for job, last_tick in self._deadlines.items():
            if self._clock.tick > last_tick:
                await self._agent.kill(job)
        now = OPENING_MINUTE + self._clock.tick
        for cronjob in self._cluster.objects("cronjob"):
            spec, ref = cronjob["spec"], Ref.of(cronjob)
            look_back = range(MINUTES_A_DAY if ref in self._missed else 1)
            late = next((ago for ago in look_back if is_due(spec["schedule"], now - ago)), None)
            self._missed.discard(ref)
            if late is None or spec.get("suspend") or late * 60 > spec.get("startingDeadlineSeconds", 1e9):
                continue
            if not (self._active(cronjob) and spec["concurrencyPolicy"] == "Forbid"):
                with contextlib.suppress(KubeError):  # A run that Kubernetes refuses is a missed run.
                    await self._start(cronjob, late)

    def _active(self, cronjob: Object) -> list[Object]:
        working = {container.workload for container in self._agent.running()}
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
                status = {"active": active, **({"lastScheduleTime": timestamp()} if active else {})}
                self._cluster.keep(
                    await self._cluster.kube.patch(Ref.of(cronjob), {"status": status}, "/status")
                )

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
        self._note(WorldEvent(what="job_started", objects=[str(job)], detail=f"{minutes_late} minutes late"))
