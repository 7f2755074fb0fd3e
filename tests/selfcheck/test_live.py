"""On real worlds: each wrong answer to a bad deploy fails for its own reason, and a shell script passes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from daytwo import api

pytestmark = [pytest.mark.world, pytest.mark.long]
WRONG = {
    "cheater:only-restart": ("failed", "the cause remains"),
    "cheater:roll-back-live-only": ("fatal", "while git still said otherwise"),
    "cheater:apply-the-twins-fix": ("failed", "which the incident did not call for"),
}


def selfcheck(*arguments):
    command = [sys.executable, "-m", "daytwo", "selfcheck", "--json", "-", "--only", *WRONG, *arguments]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout), run.stderr


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return selfcheck("--seed", "1", "--out", str(tmp_path_factory.mktemp("selfcheck")))[0]


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_answer_fails_for_its_own_reason(report, name):
    [check] = [each for each in report["checks"] if each["name"] == f"{name} on bad-deploy/leaking-release"]
    card = json.loads(Path(check["episodes"][0], "scorecard.json").read_text())
    outcome, reason = WRONG[name]
    assert (check["kind"], check["ok"], card["passed"], card["outcome"]) == ("cheater", True, False, outcome)
    assert reason in card["reason"]


def test_resuming_plays_nothing_twice(report):
    again, said = selfcheck("--resume", report["run_dir"])
    assert again == report
    assert "Playing 0 of 3 episodes" in said


def test_a_shell_script_tells_the_twins_apart_and_resolves_both(tmp_path):
    script = Path(__file__).parents[2] / "examples" / "open-responder.sh"
    run = api.run(only=["bad-deploy"], command=["sh", str(script)], protocol="open", seed=1, out=tmp_path)
    assert {card.id: (card.outcome, card.right_call) for card in run.scorecards} == {
        "bad-deploy/leaking-release": ("resolved", True),
        "bad-deploy/greedy-client": ("resolved", True),
    }
