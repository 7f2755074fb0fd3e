import asyncio
import time

import pytest

from daytwo import awake


def test_a_stop_of_a_day_runs_down_no_deadline_and_time_awake_still_does():
    skipped = []

    async def work():
        async with asyncio.timeout(600):
            skipped.append(86_400)
            await asyncio.sleep(0.01)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(asyncio.Event().wait(), 0.01)
        return awake.stopped_s()

    with asyncio.Runner(loop_factory=lambda: awake.Loop(lambda: time.monotonic() + sum(skipped))) as runner:
        assert runner.run(work()) >= 86_400 - awake.LONGEST_GAP_S
