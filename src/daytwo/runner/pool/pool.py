"""Decides which worlds exist: those that are asked for, and then those that the forecast names."""

import asyncio
import itertools
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Self

from daytwo.errors import UsageError
from daytwo.incidents.generator.ids import SET
from daytwo.runner.host import machine as this_machine
from daytwo.runner.planning.request import RunRequest, as_list
from daytwo.runner.pool.episode import AsyncEpisode
from daytwo.runner.pool.forecast import Forecast, Row
from daytwo.runner.pool.lease import Lease, Terms
from daytwo.runner.pool.rows import Rows
from daytwo.runner.suite.scheduling import FILES_AN_EPISODE, allow_open_files

ROWS = 1000
MOST_WORLDS = 10_000
IDLE_S = 900.0
_CLOSED = "the pool was closed before this episode had a world."


def _check_sizes(**sizes: int | None) -> None:
    for name, size in sizes.items():
        least = int(name != "ahead")
        if size is not None and not (type(size) is int and least <= size <= MOST_WORLDS):
            raise UsageError(f"--{name} must be a whole number from {least} to {MOST_WORLDS:,}.")


class Pool:
    """Episodes for training, staged before they are asked for. Use it in an `async with`.

    Its rows are `count` generated episodes of each split, unless `sets` or `only` names others. It expects
    `group` rollouts of each row in turn, keeps `ahead` of them ready, and never holds more than `worlds`.
    An episode that is asked nothing for `idle` seconds is abandoned. `out` is a new run folder for records.
    """

    def __init__(
        self,
        *,
        tier: str | None = None,
        level: int | None = None,
        split: str | None = None,
        count: int | None = None,
        seed: int | None = None,
        sets: str | Sequence[str] = SET,
        only: str | Sequence[str] = (),
        faults: str | Sequence[str] = (),
        protocol: Literal["full", "open"] = "full",
        write_back: bool = False,
        group: int = 1,
        worlds: int | None = None,
        ahead: int | None = None,
        idle: float = IDLE_S,
        out: str | os.PathLike[str] | None = None,
        name: str = "policy",
    ) -> None:
        _check_sizes(group=group, worlds=worlds, ahead=ahead)
        if not 0 < idle < math.inf:
            raise UsageError("--idle must be a number of seconds above 0.")
        draws = SET in as_list(sets)
        self._request = RunRequest(
            sets=as_list(sets),
            only=as_list(only),
            faults=as_list(faults),
            protocol=protocol,
            write_back=write_back,
            seed=seed,
            oracle=False,
            tier=tier,
            level=level,
            split="train" if draws and split is None else split,
            count=ROWS if draws and count is None else count,
        )
        self._name, self._out, self._idle_s = name, None if out is None else Path(out), idle
        self._group, self._ahead, self._worlds = group, group if ahead is None else ahead, worlds or 0
        self._cores = this_machine.cores()
        self._leases: list[Lease] = []
        self._asked: list[tuple[Row, asyncio.Future[Lease]]] = []
        self._changed = asyncio.Event()
        self._phase: Literal["new", "open", "closed"] = "new"

    async def __aenter__(self) -> Self:
        if self._phase != "new":
            raise UsageError("a pool is opened once. Make a new one.")
        rows = await asyncio.to_thread(Rows, self._request, self._name, self._out)
        machine = await this_machine.Machine.prepare_in_task(progress=False, seal=True)
        if machine.unsealed_because:
            raise UsageError(f"a policy in training must be sealed, and {machine.unsealed_because}")
        first = await rows.row(0, None)
        this_machine.check_room([rows.job(first).id])
        rows.open_run()
        self._worlds = self._worlds or this_machine.room_for_worlds(
            this_machine.world_bytes([rows.job(first).id])
        )
        allow_open_files(self._worlds * FILES_AN_EPISODE)
        self._terms = Terms(machine, rows, self._idle_s, asyncio.Semaphore(self._cores), self._arrange)
        self._forecast, self._phase = Forecast(first, self._group, self._worlds), "open"
        self._arrange()
        return self

    async def __aexit__(self, *_: object) -> None:
        self._phase = "closed"
        self._changed.set()
        for _row, wish in self._asked:
            if not wish.done():
                wish.set_exception(UsageError(_CLOSED))
        for lease in self._leases:
            lease.drop()
        await asyncio.gather(*(lease.verdict for lease in self._leases), return_exceptions=True)

    @property
    def _rows(self) -> Rows:
        if self._phase != "open":
            raise UsageError("this pool is not open. Use it inside `async with`.")
        return self._terms.rows

    @property
    def seed(self) -> int:
        """With the same options, it gives the same rows again."""
        return self._rows.seed

    async def rows(self, split: str | None = None) -> int:
        return await self._rows.count(split)

    async def warm(self) -> None:
        """Waits until the worlds that it keeps ahead are staged."""
        while self._rows and any(not (each.is_staged or each.verdict.done()) for each in self._leases):
            self._changed.clear()
            await self._changed.wait()

    async def reset(self, row: int | None = None, *, split: str | None = None) -> AsyncEpisode:
        """A fresh world of that row, or of the next one due. Raises `HarnessFailure` if staging fails."""
        rows = self._rows
        if row is None and split is not None:
            raise UsageError("name the row of that split too.")
        wanted = next(iter(self._forecast)) if row is None else await rows.row(row, split)
        lease = await self._claim(wanted)
        beginning = asyncio.ensure_future(lease.begun.wait())
        either: list[asyncio.Future[Any]] = [beginning, lease.verdict]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            lease.drop()
            raise
        finally:
            beginning.cancel()
        if lease.verdict.cancelled():
            raise UsageError(_CLOSED)
        if not lease.begun.is_set():
            lease.verdict.result()
        return AsyncEpisode(lease)

    async def _claim(self, row: Row) -> Lease:
        if self._phase != "open":
            raise UsageError(_CLOSED)
        wish: asyncio.Future[Lease] = asyncio.get_running_loop().create_future()
        self._forecast.take(row)
        self._asked.append((row, wish))
        self._arrange()
        try:
            return await wish
        except asyncio.CancelledError:
            if not wish.cancelled() and not wish.exception():
                wish.result().drop()
            self._arrange()
            raise

    def _arrange(self) -> None:
        """Called whenever anything changes."""
        self._changed.set()
        if self._phase != "open":
            return
        self._leases = [each for each in self._leases if not _is_spent(each)]
        self._asked = [(row, wish) for row, wish in self._asked if not wish.done()]
        spares = [each for each in self._leases if not (each.claimed.is_set() or each.is_dropped)]
        spares.sort(key=lambda each: not each.is_staged)
        in_use = sum(each.claimed.is_set() and not each.is_dropped for each in self._leases)
        ahead = ((row, None) for row in itertools.islice(self._forecast, self._ahead))
        for row, wish in itertools.islice(itertools.chain(self._asked, ahead), self._worlds - in_use):
            if lease := next((each for each in spares if each.row == row), None):
                spares.remove(lease)
            elif self._may_stage():
                self._leases.append(lease := Lease(row, self._terms))
            if lease and wish:
                lease.claimed.set()
                wish.set_result(lease)
        for unwanted in spares:
            unwanted.drop()

    def _may_stage(self) -> bool:
        """One a core, so that a rush of resets never starves a world into missing a deadline."""
        alive = [each for each in self._leases if not each.verdict.done()]
        return len(alive) < self._worlds and sum(not each.is_staged for each in alive) < self._cores


def _is_spent(lease: Lease) -> bool:
    """A spare that could not be staged stays, to tell whoever asks for it, and is not tried without end."""
    return lease.verdict.done() and (lease.claimed.is_set() or lease.is_dropped)
