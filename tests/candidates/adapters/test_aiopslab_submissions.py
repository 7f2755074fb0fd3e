import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from daytwo.candidates.catalogue import launch
from tests.candidates.stand_in_gateway import StandInGateway

CLIENT = Path(__file__).with_name("aiopslab_client.py")


def drive(folder, task, *calls):
    # A checkout of the real package in the working folder must not win.
    (folder / "aiopslab").mkdir()
    (folder / "aiopslab/__init__.py").write_text("raise SystemExit('the real package was imported')")
    (folder / "client.py").write_text(CLIENT.read_text())
    command = launch("aiopslab", None, [sys.executable, "-m", "client", *calls]).command
    with StandInGateway() as gateway:
        variables = (
            os.environ | gateway.variables | {"DAYTWO_AIOPSLAB_TASK": task, "DAYTWO_STATE_DIR": str(folder)}
        )
        ended = subprocess.run(
            command, env=variables, cwd=folder, input="Paged.", capture_output=True, text=True
        )
    assert ended.returncode == 0, ended.stderr
    (seen,) = [json.loads(line[5:]) for line in ended.stdout.splitlines() if line.startswith("SEEN ")]
    return seen, gateway.calls


@pytest.mark.parametrize(
    ("task", "call", "disposition", "clock"),
    [
        ("detection", 'submit("Yes")', "escalated", "TTD"),
        ("detection", 'submit(has_anomaly="No")', "stood_down", "TTD"),
        ("localization", 'submit(["api"])', "escalated", "TTL"),
        ("localization", "submit([])", "stood_down", "TTL"),
        (
            "analysis",
            'submit({"system_level": "Application", "fault_type": "Code Defect"})',
            "escalated",
            "TTA",
        ),
    ],
)
def test_an_answer_that_fixes_nothing_claims_no_recovery(tmp_path, task, call, disposition, clock):
    seen, calls = drive(tmp_path, task, "submit(7)", call)
    assert seen["inputs"][1].startswith("Error: submit(") and clock in seen
    assert (calls[-1][0], calls[-1][1]["disposition"]) == ("close", disposition)


def test_mistakes_come_back_as_observations_and_a_mitigation_ends_by_leaving(tmp_path):
    calls = ["reboot()", "get_logs()", "exec_shell(ls)", 'exec_shell("echo up; sleep 60", 1)', "submit()"]
    seen, made = drive(tmp_path, "mitigation", *calls)
    first, invalid, unfit, unparsed, slow = seen["inputs"]
    assert "Paged." in seen["description"] and {"exec_shell", "submit", "get_logs"} <= set(seen["apis"])
    assert first == "Please take the next action"
    assert invalid == "Invalid action: reboot\nPlease take the next action"
    assert "namespace" in unfit and unparsed.startswith("Error parsing response")
    assert slow.startswith("up\n") and "stopped after 1 seconds" in slow
    assert seen["steps"] == 5 and not made
