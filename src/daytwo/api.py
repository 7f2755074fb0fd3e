"""daytwo from Python: run a suite, load its results, drive one episode call by call, or train on a pool.

All that `__all__` names is public, and keeps working in later releases.
"""

import asyncio
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Self

from daytwo.errors import UsageError
from daytwo.protocol.client import Client, Refused, Reply
from daytwo.record.scorecard import Scorecard
from daytwo.report.results import Run, load_run
from daytwo.report.reward import reward
from daytwo.runner.held.background import blocking
from daytwo.runner.held.blocking import DrivenEpisode, HarnessFailure
from daytwo.runner.planning.generated import Draw
from daytwo.runner.planning.request import RunRequest, as_list
from daytwo.runner.planning.selection import select
from daytwo.runner.pool.episode import AsyncEpisode
from daytwo.runner.pool.pool import Pool
from daytwo.runner.suite.scheduling import Watcher
from daytwo.runner.whole_run import Placement, perform_run, plan_run

__all__ = [
    "AsyncEpisode",
    "Episode",
    "HarnessFailure",
    "Pool",
    "Refused",
    "Reply",
    "Run",
    "Scorecard",
    "UsageError",
    "episodes",
    "load",
    "open_episode",
    "reward",
    "run",
    "run_async",
]

Names = str | Sequence[str]
Place = str | os.PathLike[str]


def _path(place: Place | None) -> Path | None:
    return None if place is None else Path(place)


def episodes(
    *,
    only: Names = (),
    sets: Names = (),
    tier: str | None = None,
    count: int | None = None,
    split: str | None = None,
    seed: int | None = None,
    level: int | None = None,
) -> list[str]:
    """The ids that `run` would select. Generated ones are fresh each time, unless `seed` is given."""
    return select(as_list(sets), as_list(only), draw=Draw(tier, count, split, seed, level)).ids


async def run_async(
    *,
    candidate: str | None = None,
    command: Sequence[Place] = (),
    model: str | None = None,
    only: Names = (),
    sets: Names = (),
    faults: Names = (),
    protocol: Literal["full", "open"] | None = None,
    write_back: bool = False,
    seed: int | None = None,
    repeat: int | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    budget_usd: float | None = None,
    env: Names = (),
    mounts: Sequence[Place] = (),
    allow: Names = (),
    sandbox: bool = True,
    out: Place | None = None,
    resume: Place | None = None,
    ray: str | None = None,
    tier: str | None = None,
    count: int | None = None,
    split: str | None = None,
    oracle: bool = False,
    level: int | None = None,
    find_level: bool = False,
    max_level: int | None = None,
) -> Run:
    """Does what `daytwo run` does, in silence, and returns the results. The arguments are its options.

    The oracle plays each generated episode too only if `oracle` asks, or the resumed run did.
    """
    if isinstance(command, str) or isinstance(mounts, str):
        raise UsageError('`command` and `mounts` are lists, such as command=["python", "agent.py"].')
    request = RunRequest(
        candidate=candidate,
        command=[os.fspath(word) for word in command],
        model=model,
        only=as_list(only),
        sets=as_list(sets),
        faults=as_list(faults),
        protocol=protocol,
        write_back=write_back,
        seed=seed,
        repeat=repeat,
        timeout_s=timeout,
        budget_usd=budget_usd,
        env=as_list(env),
        mounts=[os.fspath(mount) for mount in mounts],
        allow=as_list(allow),
        no_sandbox=not sandbox,
        tier=tier,
        count=count,
        split=split,
        oracle=oracle or (None if resume else False),
        level=level,
        find_level=find_level,
        max_level=max_level,
    )
    where = Placement(_path(out), _path(resume), jobs, ray)
    plan = await asyncio.to_thread(plan_run, request, where)
    return await asyncio.to_thread(load_run, await perform_run(plan, where, Watcher()))


run = blocking(run_async, "run")


def load(folder: Place) -> Run:
    """The results in a run folder: `.scorecards`, `.header`, `.path`, and `.problems` for what is damaged."""
    return load_run(Path(folder))


class Episode:
    """A live incident in which the caller is the candidate. `open_episode` makes one; use it in a `with`."""

    def __init__(self, driven: DrivenEpisode) -> None:
        self._driven = driven
        self.id = driven.job.id
        """It names the variant, so keep it from the agent."""
        self.brief = driven.seat.brief
        self.environment = driven.seat.environment
        """The variables that a candidate is given."""
        self._client = Client(self.environment["DAYTWO_URL"], self.environment["DAYTWO_TOKEN"])

    def call(self, tool: str, /, **arguments: Any) -> Reply:
        """Calls one of the gateway's tools. Raises `Refused` with the gateway's reason."""
        return self._client.call(tool, **arguments)

    def shell(self, script: str, *, timeout: float = 300) -> subprocess.CompletedProcess[str]:
        """Runs a shell command here, with no sandbox, where kubectl, git and `daytwo call` work."""
        return subprocess.run(
            ["/bin/sh", "-c", script],
            env=os.environ | self.environment,
            cwd=self.environment["DAYTWO_STATE_DIR"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
            check=False,
        )

    def finish(self) -> Scorecard:
        """Ends the candidate's time, runs the recurrence window and grades. It may be called again."""
        return self._driven.finish()[1]

    @property
    def folder(self) -> Path:
        """The episode's record. Asking for it finishes the episode. With no `out`, it goes on `close`."""
        return self._driven.finish()[0]

    def close(self) -> None:
        """Stops the world. An episode that was not finished leaves no record."""
        self._driven.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_episode(
    prefix: str = "",
    *,
    faults: Names = (),
    protocol: Literal["full", "open"] = "full",
    write_back: bool = False,
    seed: int | None = None,
    out: Place | None = None,
    name: str = "python",
    sets: Names = (),
    tier: str | None = None,
    split: str | None = None,
    level: int | None = None,
) -> Episode:
    """Stages one of the episodes whose id starts with `prefix`, and returns when its alert is firing.

    `out` is a new run folder in which to keep the record, and `name` is the candidate's name there.
    With `sets="generated"` it draws a generated episode, and `prefix` may be a mechanism's name.
    """
    request = RunRequest(
        only=[prefix] if prefix else [],
        faults=as_list(faults),
        protocol=protocol,
        write_back=write_back,
        seed=seed,
        sets=as_list(sets),
        tier=tier,
        split=split,
        level=level,
    )
    return Episode(DrivenEpisode(request, name, _path(out)))
