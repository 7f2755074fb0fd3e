"""The world tells what it ended itself from what something outside ended."""

import asyncio
import os
import signal

import pytest

from daytwo.apps.program import Program
from daytwo.platform.errors import WorldError
from daytwo.platform.node.forker import Forker
from daytwo.platform.node.pod import Moment, Pod
from daytwo.platform.programs.server import Server
from tests.runner.processes import descendants


@pytest.fixture
def server(tmp_path):
    server = Server(["/bin/sleep", "600"], tmp_path)
    server.start()
    yield server
    server.kill()


def test_a_program_that_its_pod_stopped_is_not_lost(server):
    server.ask_to_stop()
    assert server.process.wait() == -signal.SIGTERM
    server.check()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_program_that_was_signalled_from_outside_is_lost(server, number):
    os.kill(server.process.pid, number)
    server.process.wait()
    with pytest.raises(WorldError, match="sleep exited"):
        server.check()


def after_ending_a_pod(end, place):
    """`end` takes the pod's process and its parent's id. Returns the pod's exit code and the forker."""
    others = set(descendants(os.getpid()))
    forker = Forker.start()
    (parent,) = set(descendants(os.getpid())) - others
    pod = Pod(
        "api-1",
        "shop",
        "node-a",
        {},
        "1",
        {},
        place,
        {},
        ("", 0),
        "http://collector.invalid",
        "key",
        "shop",
        Moment(0, 0, 0),
    )

    async def run():
        try:
            process = await forker.spawn(Program, pod, "127.0.0.1", place / "log")
            end(process, parent)
            return await process.exit_code
        finally:
            forker.stop()

    code = asyncio.run(run())
    os.waitpid(parent, 0)
    return code, forker


def test_a_pod_that_the_node_killed_is_not_lost(tmp_path):
    code, forker = after_ending_a_pod(lambda process, parent: process.kill(), tmp_path)
    assert code == 137
    forker.check()


@pytest.mark.parametrize(
    ("end", "cause"),
    [
        (lambda process, parent: os.kill(process.pid, signal.SIGKILL), "signal 9 .* the pod api-1"),
        (lambda process, parent: os.kill(process.pid, signal.SIGTERM), "signal 15 .* the pod api-1"),
        (lambda process, parent: os.kill(parent, signal.SIGKILL), "parent process died"),
    ],
    ids=["killed", "terminated", "its parent killed"],
)
def test_a_pod_that_was_ended_from_outside_is_lost(end, cause, tmp_path):
    _, forker = after_ending_a_pod(end, tmp_path)
    with pytest.raises(WorldError, match=cause):
        forker.check()


def test_a_pod_inherits_no_handler_from_the_process_that_started_its_parent(tmp_path):
    usual = signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    try:
        code, _ = after_ending_a_pod(lambda process, parent: os.kill(process.pid, signal.SIGTERM), tmp_path)
    finally:
        signal.signal(signal.SIGTERM, usual)
    assert code == 128 + signal.SIGTERM
