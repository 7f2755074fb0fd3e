"""Which worlds a pool stages and drops, with leases that boot nothing."""

import asyncio
import itertools
from unittest.mock import AsyncMock

import pytest

from daytwo import api
from daytwo.runner.host.machine import Machine
from daytwo.runner.pool import pool as pools
from daytwo.runner.pool.forecast import Forecast, Row


class Worldless:
    made = []

    def __init__(self, row, terms):
        self.row, self.job, self._terms = row, terms.rows.job(row), terms
        self.is_staged = self.is_dropped = False
        self.claimed, self.begun = asyncio.Event(), asyncio.Event()
        self.verdict = asyncio.create_task(self._play())
        self.verdict.add_done_callback(lambda _: terms.on_change())
        self.made.append(self)

    async def _play(self):
        alive = [each for each in self.made if not each.verdict.done()]
        self.crowd = len(alive), sum(not each.is_staged for each in alive)
        await asyncio.sleep(0)
        if self.row.number == 13:
            raise api.HarnessFailure("etcd did not start")
        self.is_staged = True
        self._terms.on_change()
        await self.claimed.wait()
        self.begun.set()
        await asyncio.Event().wait()

    def drop(self):
        self.is_dropped = True
        self.verdict.cancel()


@pytest.fixture(autouse=True)
def made(monkeypatch):
    monkeypatch.setattr(pools, "Lease", Worldless)
    monkeypatch.setattr(Worldless, "made", [])
    monkeypatch.setattr(Machine, "prepare_in_task", AsyncMock(return_value=Machine(None, True, None)))
    monkeypatch.setattr(pools.this_machine, "cores", lambda: 2)
    return Worldless.made


def with_pool(use, **options):
    async def run():
        async with asyncio.timeout(60), api.Pool(**{"sets": "core", "worlds": 8, **options}) as pool:
            return await use(pool)

    return asyncio.run(run())


def test_a_group_meets_one_instance_and_finds_each_world_ready(made):
    async def use(pool):
        rows = []
        for _ in range(6):
            await pool.warm()
            ready = [each for each in made if each.is_staged]
            async with await pool.reset() as episode:
                assert episode._lease in ready
                rows.append((episode.row, episode.id, episode._lease.job.seed))
        return rows

    rows = with_pool(use, group=3)
    assert [row[0] for row in rows] == [0, 0, 0, 1, 1, 1]
    assert len(set(rows)) == len({row[1] for row in rows}) == 2


def test_a_rush_keeps_to_the_limits_and_everyone_is_served(made):
    async def use(pool):
        async def roll_out(row):
            async with await pool.reset(row) as episode:
                await asyncio.sleep(0)
                return episode.row

        return await asyncio.gather(*map(roll_out, asked))

    asked = [9, 2, 9, 5, 2, 9, 5, 7, 7, 2] * 2
    assert with_pool(use, worlds=3, group=2) == asked
    crowds = [each.crowd for each in made if hasattr(each, "crowd")]
    assert tuple(map(max, zip(*crowds, strict=True))) == (3, 2)
    assert all(each.verdict.done() for each in made)


def test_a_reset_that_is_given_up_holds_no_world():
    async def use(pool):
        async with await pool.reset(0):
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(pool.reset(1), 0.01)
        return (await pool.reset(2)).row

    assert with_pool(use, worlds=1) == 2


def test_a_row_that_cannot_be_staged_is_tried_once_and_tells_whoever_asks(made):
    async def use(pool):
        await pool.reset(12)
        await pool.warm()
        with pytest.raises(api.HarnessFailure, match="etcd"):
            await pool.reset()
        return (await pool.reset()).row

    assert with_pool(use) == 14
    assert sum(each.row.number == 13 for each in made) == 1


def test_closing_the_pool_answers_those_who_wait():
    async def use(pool):
        await pool.reset(0)
        waiting = asyncio.create_task(pool.reset(1))
        await asyncio.sleep(0)
        await pool.__aexit__()
        with pytest.raises(api.UsageError, match="closed"):
            await waiting

    with_pool(use, worlds=1)


def test_each_split_has_the_episodes_that_a_run_would_draw():
    async def use(pool):
        return {
            split: {(await pool.reset(row, split=split)).id for row in range(4)} for split in (None, "test")
        }

    draw = {"sets": "generated", "tier": "easy", "count": 4, "seed": 5}
    try:
        expected = {split: set(api.episodes(**draw, split=split or "train")) for split in (None, "test")}
    except api.UsageError as refusal:
        pytest.skip(str(refusal))
    assert with_pool(use, **draw) == expected


@pytest.mark.parametrize("asked", [{"row": -1}, {"row": 10**6}, {"row": "0"}, {"row": 0, "split": "test"}])
def test_a_row_that_does_not_exist_is_a_usage_error(asked):
    with pytest.raises(api.UsageError):
        with_pool(lambda pool: pool.reset(**asked))


@pytest.mark.parametrize(
    "options", [{"worlds": 0}, {"group": 0}, {"ahead": -1}, {"idle": 0}, {"tier": "easy"}]
)
def test_bad_options_stage_nothing(options, made):
    with pytest.raises(api.UsageError):
        with_pool(None, **options)
    assert not made


def test_the_forecast_finishes_open_groups_forgets_dropped_ones_and_goes_round():
    forecast = Forecast(Row("train", 0, 4), group=2, most_open=2)
    for number in (0, 1, 2):
        forecast.take(Row("train", number, 4))
    assert [row.number for row in itertools.islice(forecast, 6)] == [1, 2, 3, 3, 0, 0]
