"""What `daytwo up` does: stages one incident, says how to reach it, and grades it at the end."""

import asyncio
import contextlib
import dataclasses
import json
import shlex
import signal
from pathlib import Path
from typing import TextIO

from daytwo.record.entries import Exit
from daytwo.runner.episode.play import LiveEpisode
from daytwo.runner.held import directions, held_episode
from daytwo.runner.host.machine import Machine
from daytwo.runner.planning.request import RunRequest
from daytwo.runner.suite import run_folder


async def hold_open(
    request: RunRequest, out: Path | None, env_file: Path | None, screen: TextIO, as_json: bool
) -> Path:
    """Returns the run folder. Nothing that names the variant is printed or written there before the end."""
    plan = held_episode.plan_one(request, "by hand")
    directions.check_writable(env_file, out)
    run_folder.check_new(out)
    machine = await Machine.prepare_in_task(progress=True, seal=False)
    run = run_folder.create(out)

    async def attend(episode: LiveEpisode) -> Exit:
        seat, left = await held_episode.take_seat(episode, machine), asyncio.Event()
        loop = asyncio.get_running_loop()
        with contextlib.ExitStack() as stack:
            stack.callback(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
            signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(left.set))
            saved = stack.enter_context(
                directions.saved(seat.environment, env_file or episode.scratch / "env")
            )
            if as_json:
                print(json.dumps(dataclasses.asdict(seat)), flush=True)
            else:
                more = {"brief": seat.brief, "env_file": shlex.quote(str(saved))}
                print(directions.page("up.txt", seat.environment, **more), file=screen, flush=True)
            leaving = await held_episode.wait_for_the_end(episode, left, request.timeout_s)
        then = " Then the oracle plays the whole episode." * bool(request.oracle)
        print(f"\nRunning the recurrence window.{then}", file=screen, flush=True)
        return leaving

    print("Staging an incident.", file=screen, flush=True)
    await held_episode.play_out_of_sight(plan, run, machine, attend)
    return run
