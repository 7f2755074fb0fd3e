"""What is stopped or killed from outside is never held against the candidate."""

import contextlib
import os
import signal
import threading
import time

import pytest

from daytwo import api
from daytwo.runner.stage.failures import StageError
from tests.runner.commands import DAYTWO, begun, started
from tests.runner.processes import descendants, own_processes, until
from tests.runner.sandboxed import shell


def send(pids, number):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


@pytest.mark.world
def test_a_killed_store_is_an_error_and_its_rerun_outlives_a_stop(tmp_path):
    out, only = tmp_path / "run", "partial-outage/wedged-worker"
    candidate = ("sh", "-c", "sleep 601; daytwo call wait")
    with started(*DAYTWO, "run", "--only", only, "--out", out, "--", *candidate) as run:
        until(lambda: begun(out))
        send(own_processes(run.pid, "bin/postgres\0-D"), signal.SIGKILL)
        run.wait(300)
    (card,) = api.load(out).scorecards
    assert card.outcome == "error" and "postgres exited with code -9" in card.reason

    with started(*DAYTWO, "run", "--resume", out) as run:
        sleeper = until(lambda: own_processes(run.pid, "sleep\0" + "601"))
        family = [run.pid, *descendants(run.pid)]
        try:
            send(family, signal.SIGSTOP)
            time.sleep(2)  # The length of the stop.
        finally:
            send(family, signal.SIGCONT)
        send(sleeper, signal.SIGTERM)
        run.wait(300)
    (card,) = api.load(out).scorecards
    assert card.outcome == "failed", card.reason


@pytest.mark.parametrize("sealed", [True, False])
def test_a_killed_warden_is_a_failure_of_the_harness(sealed):
    def kill_the_warden():
        until(lambda: own_processes(os.getpid(), "sleep\0" + "602"), 30)
        send(own_processes(os.getpid(), "warden.py")[-1:], signal.SIGKILL)

    threading.Thread(target=kill_the_warden, daemon=True).start()
    with pytest.raises(StageError, match="warden was killed"):
        shell("exec sleep 602", sealed=sealed)


def test_a_sealed_candidate_cannot_end_its_own_warden():
    assert (
        shell("kill -INT $PPID; kill -TERM $PPID; kill -KILL $PPID; sleep 0.2; exit 7").outcome["code"] == 7
    )
