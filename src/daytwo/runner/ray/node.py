"""One episode on a node of the cluster, as a Ray actor. The caller draws its record off as it grows."""

import asyncio
import contextlib
import dataclasses
import functools
from dataclasses import dataclass
from pathlib import Path

from daytwo import __version__
from daytwo.errors import UsageError
from daytwo.incidents.generator.ids import pages_of
from daytwo.llm.budget import Budget
from daytwo.platform.host import scratch
from daytwo.record import folder as files
from daytwo.runner.episode.play import Phase, play
from daytwo.runner.episode.supervision import supervise
from daytwo.runner.host.machine import Machine
from daytwo.runner.planning.jobs import Job
from daytwo.runner.ray.parcel import Parcel

GROWING = (files.LEDGER, files.TRANSCRIPT, files.CANDIDATE_LOG)
# The aftermath comes last, since a record that has one is taken to be whole.
REPLACED = (files.HEADER, files.TRUTH, files.SCENARIO, files.PLAYBOOK, files.STATE, files.AFTERMATH)
REPORT_EVERY_S = 0.25


def names_sent(episode: str) -> list[str]:
    """All that a node may send of this episode, in order. A shift keeps its earlier pages' files apart."""
    kept = (files.TRUTH, files.PLAYBOOK, files.STATE, files.AFTERMATH)
    earlier = (f"{files.PAGES}/{page}/{name}" for page in range(1, pages_of(episode)) for name in kept)
    return [*GROWING, *earlier, *REPLACED]


@dataclass(frozen=True)
class Report:
    phase: Phase
    spent_usd: float
    """By this episode."""
    news: dict[str, bytes]
    """What was added to a growing file, or the whole of another that has changed."""
    done: bool
    refusal: str | None = None
    """What the user must mend on this node."""


class NodeEpisode:
    def __init__(
        self, job: Job, parcel: Parcel, limit_usd: float | None, seal: bool, private: list[Path]
    ) -> None:
        self._job, self._parcel, self._seal, self._private = job, parcel, seal, private
        self._budget = Budget(limit_usd)
        self._spent_elsewhere = 0.0
        self._phase: Phase = "staging"
        self._scratch = contextlib.ExitStack()
        self._folder: Path | None = None
        self._playing: asyncio.Task[None] | None = None
        self._sent: dict[str, int] = {}
        """Of a growing file, how many bytes. Of another, the time of the version that was sent."""

    async def _note(self, phase: Phase) -> None:
        self._phase = phase

    async def _play(self) -> None:
        if self._parcel.version != __version__:
            raise UsageError(f"it has daytwo {__version__}. Install {self._parcel.version} on every node.")
        machine = await asyncio.to_thread(Machine.prepare, seal=self._seal)
        self._folder = self._scratch.enter_context(scratch.claim()) / "record"
        candidate = self._parcel.unpack(self._job.candidate, self._scratch.enter_context(scratch.claim()))
        attend = functools.partial(supervise, machine=machine, budget=self._budget, private=self._private)
        job = dataclasses.replace(self._job, candidate=candidate)
        await play(job, self._folder, machine, attend, machine.unsealed_because is None, self._note)

    async def arrive(self) -> None:
        """Answers once the actor runs on a node, and starts nothing."""

    async def report(self, spent_elsewhere_usd: float) -> Report:
        """The first call starts the episode."""
        self._budget.spent_usd += spent_elsewhere_usd - self._spent_elsewhere
        self._spent_elsewhere = spent_elsewhere_usd
        self._playing = self._playing or asyncio.create_task(self._play())
        done = bool((await asyncio.wait([self._playing], timeout=REPORT_EVERY_S))[0])
        report = Report(self._phase, self._budget.spent_usd - self._spent_elsewhere, self._news(done), done)
        if done:
            self._scratch.close()
            if isinstance(error := self._playing.exception(), UsageError):
                return dataclasses.replace(report, refusal=str(error))
            self._playing.result()
        return report

    def _news(self, done: bool) -> dict[str, bytes]:
        news: dict[str, bytes] = {}
        if self._folder is None:
            return news
        for name in names_sent(self._job.id):
            if not (path := self._folder / name).exists():
                continue
            sent = self._sent.get(name)
            if name in GROWING:
                with path.open("rb") as file:
                    file.seek(sent or 0)
                    added = file.read()
                news[name] = added if done else added[: added.rfind(b"\n") + 1]
                self._sent[name] = (sent or 0) + len(news[name])
            elif done or name != files.AFTERMATH:
                with contextlib.suppress(FileNotFoundError):  # A page that ends takes its files away.
                    stamp = path.stat().st_mtime_ns
                    if done or stamp != sent:
                        news[name], self._sent[name] = path.read_bytes(), stamp
        return news

    async def abandon(self) -> None:
        if self._playing:
            self._playing.cancel()
            await asyncio.wait([self._playing])
        self._scratch.close()
