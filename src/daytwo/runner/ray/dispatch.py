"""Sends jobs to a Ray cluster, collects their records, and runs again what a lost node took with it."""

import asyncio
import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import ActorDiedError, RayError

from daytwo.errors import UsageError
from daytwo.llm.budget import Budget
from daytwo.record import folder as files
from daytwo.record.scorecard import Scorecard
from daytwo.runner.episode.play import header_for, record_error
from daytwo.runner.host.machine import world_bytes
from daytwo.runner.planning.jobs import Job
from daytwo.runner.ray.node import GROWING, NodeEpisode, Report, names_sent
from daytwo.runner.ray.parcel import Parcel
from daytwo.runner.suite import resume, run_folder
from daytwo.runner.suite.scheduling import Watcher, conclude, share_out
from daytwo.runner.suite.yardstick import oracle_job

ATTEMPTS = 4
FAREWELL_S = 10


def _store(job: Job, folder: Path, news: dict[str, bytes]) -> None:
    for name in names_sent(job.id):
        if name in news:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("ab" if name in GROWING else "wb") as file:
                file.write(news[name])


def _living_nodes() -> set[str]:
    return {node["NodeID"] for node in ray.nodes() if node["Alive"]}  # type: ignore[no-untyped-call]


class Dispatcher:
    def __init__(
        self,
        run: Path,
        parcel: Parcel,
        share: float,
        memory: int,
        budget: Budget,
        watcher: Watcher,
        seal: bool,
    ) -> None:
        """`share` is how much of a core each episode reserves, and `memory` how many bytes."""
        self._run, self._parcel, self._budget, self._watcher, self._seal = run, parcel, budget, watcher, seal
        self._actors: Any = ray.remote(NodeEpisode).options(
            num_cpus=share, memory=memory, scheduling_strategy="SPREAD"
        )

    async def see_through(self, job: Job) -> None:
        folder = files.episode_folder(self._run, job.id, job.round)
        for attempt in range(1, ATTEMPTS + 1):
            folder.mkdir()
            files.write(folder / files.HEADER, header_for(job, None, self._seal))
            try:
                await self._follow(job, folder, self._watcher)
            except RayError as loss:
                if attempt == ATTEMPTS:
                    record_error(folder, f"the cluster lost this episode {ATTEMPTS} times. Last: {loss}")
                elif resume.remaining(self._run, [job]):
                    self._watcher.on_note(f"The cluster lost {job.id}, so it runs again.")
                    continue
            if not (folder / files.SEAL).exists():
                await self._play_oracle(job, folder)
                await asyncio.to_thread(conclude, folder)
            self._watcher.on_verdict(job, files.read(folder / files.SCORECARD, Scorecard))
            return

    async def _play_oracle(self, job: Job, folder: Path) -> None:
        """If the cluster loses it, the episode only lacks the oracle's figure."""
        if oracle := oracle_job(job, folder):
            self._watcher.on_phase(job, "oracle")
            (folder / files.ORACLE).mkdir()
            with contextlib.suppress(RayError):
                await self._follow(oracle, folder / files.ORACLE, Watcher())

    async def _place(self, job: Job) -> Any:
        """Ray uses a dead node until it has missed its heartbeats. An actor sent there never ran."""
        private = [self._run.resolve(), run_folder.RUNS]
        while True:
            alive = _living_nodes()
            actor = self._actors.remote(job, self._parcel, self._budget.limit_usd, self._seal, private)
            try:
                await actor.arrive.remote()
            except BaseException as loss:
                ray.kill(actor)
                if not (isinstance(loss, ActorDiedError) and alive - _living_nodes()):
                    raise
            else:
                return actor

    async def _follow(self, job: Job, folder: Path, watcher: Watcher) -> None:
        actor = await self._place(job)
        phase, spent = None, 0.0
        try:
            while True:
                report: Report = await actor.report.remote(self._budget.spent_usd - spent)
                self._budget.spent_usd += report.spent_usd - spent
                spent = report.spent_usd
                _store(job, folder, report.news)
                if report.refusal:
                    raise UsageError(f"a node cannot run episodes: {report.refusal}")
                if report.done:
                    return
                if report.phase != phase:
                    phase = report.phase
                    watcher.on_phase(job, phase)
        except asyncio.CancelledError:
            with contextlib.suppress(RayError, TimeoutError):
                await asyncio.wait_for(actor.abandon.remote(), FAREWELL_S)
            raise
        finally:
            ray.kill(actor)


async def run_jobs(
    jobs: Sequence[Job], run: Path, at_once: int | None, budget: Budget, watcher: Watcher, seal: bool
) -> None:
    if not jobs:
        return
    nodes = ray.nodes()  # type: ignore[no-untyped-call]
    cores, memory = ray.cluster_resources().get("CPU", 0), world_bytes(job.id for job in jobs)
    if not any(node["Resources"].get("memory", 0) >= memory and "CPU" in node["Resources"] for node in nodes):
        watcher.on_note(
            f"No node has a core and {(memory >> 20) / 1000:g} GB for an episode. Waiting for one to join."
        )
    workers = at_once or max(1, int(cores))
    share = min(1, max(0.01, int(cores / workers * 100) / 100)) if cores else 1
    dispatcher = Dispatcher(run, Parcel.pack(jobs[0].candidate), share, memory, budget, watcher, seal)
    await share_out(jobs, workers, dispatcher.see_through)
