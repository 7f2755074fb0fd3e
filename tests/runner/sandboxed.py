"""Runs a command where a candidate would run, with no world behind the doors."""

import asyncio
import contextlib
from dataclasses import dataclass

import pytest

from daytwo.gateway.admission import admission
from daytwo.platform.host import scratch
from daytwo.platform.profile import Profile
from daytwo.runner.episode import leak_search
from daytwo.runner.host.machine import Machine
from daytwo.runner.planning.jobs import Candidate
from daytwo.runner.sandbox.doors import Doors
from daytwo.runner.sandbox.egress import ways_out
from daytwo.runner.sandbox.output import OutputLog
from daytwo.runner.sandbox.workplace import Workplace
from daytwo.runner.stage.handle import Admission


@dataclass
class Ran:
    output: str
    outcome: dict
    flooded: bool


def admitted(token):
    given = admission(Profile("app", "an app"), token, "", "https://127.0.0.1:27401", b"certificate")
    return Admission({}, given.kubeconfig)


@contextlib.asynccontextmanager
async def _workplace(candidate, sealed, private):
    machine = Machine.prepare()
    if sealed and machine.unsealed_because:
        pytest.skip(machine.unsealed_because)
    with scratch.claim() as place, contextlib.closing(Doors(place / "candidate", sealed)) as doors:
        workplace = Workplace(candidate, machine.programs, doors, private)
        async with ways_out(doors, candidate.allowed):
            yield workplace, workplace.environment(admitted("token"), {})


def run(*command, sealed=True, private=(), given="", patience=30, **settings):
    candidate = Candidate("test", tuple(map(str, command)), **settings)

    async def attend():
        async with _workplace(candidate, sealed, private) as (workplace, environment):
            path = workplace.kit.root.parent / "log"
            with contextlib.closing(OutputLog(path, ())) as log:
                async with workplace.start(candidate.command, environment, given, log) as life:
                    stops = [asyncio.create_task(event.wait()) for event in (life.over, log.flooded)]
                    await asyncio.wait(stops, timeout=patience, return_when=asyncio.FIRST_COMPLETED)
            return Ran(path.read_text(), life.outcome, log.flooded.is_set())

    return asyncio.run(attend())


def shell(script, **settings):
    return run("sh", "-c", script, **settings)


def search(needles, **settings):
    async def attend():
        async with _workplace(Candidate("test", leak_search.SNOOP.command, **settings), True, ()) as ready:
            return await leak_search.look_around(*ready, needles, {})

    return asyncio.run(attend())
