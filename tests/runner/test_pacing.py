import asyncio
from collections import Counter

import pytest

from daytwo.runner.suite.pacing import Pacing
from daytwo.runner.suite.scheduling import share_out


def play(pacing, episodes):
    """Every combination of phases that episodes were in at one moment."""
    now, seen = {}, []

    async def one(number):
        async def tell(phase):
            now[number] = phase
            seen.append(Counter(now.values()))

        async with pacing.turn(tell) as on_phase:
            for phase, turns in (("staging", 5), ("ready", 0), ("working", 80), ("window", 5)):
                now.pop(number, None)
                await on_phase(phase)
                for _ in range(turns):
                    await asyncio.sleep(0)
            del now[number]

    asyncio.run(share_out(range(episodes), pacing.worlds, one))
    return seen


def test_the_next_world_is_staged_while_a_candidate_works():
    seen = play(Pacing(jobs=1, cores=2, room_for_worlds=10), 4)
    assert max(moment["working"] for moment in seen) == 1
    assert any(moment["working"] and moment["staging"] for moment in seen)


def test_many_candidates_work_at_once_while_staging_is_held_to_the_cores():
    seen = play(Pacing(jobs=8, cores=2, room_for_worlds=20), 20)
    assert [max(moment[phase] for moment in seen) for phase in ("staging", "working")] == [2, 8]
    assert max(moment["window"] for moment in seen) <= 2


def test_nothing_is_staged_ahead_where_memory_holds_one_world():
    assert max(moment.total() for moment in play(Pacing(jobs=1, cores=2, room_for_worlds=1), 3)) == 1


def test_a_failure_stops_the_others_and_is_raised_as_itself():
    async def work(number):
        if number == 1:
            raise OSError("full")
        await asyncio.Event().wait()

    with pytest.raises(OSError, match="full"):
        asyncio.run(share_out(range(5), 2, work))
