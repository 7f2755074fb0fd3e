import json
import subprocess
import sys

import pytest


@pytest.mark.world
def test_it_resolves_both_twins_of_bad_deploy(tmp_path):
    command = ["run", "--only", "bad-deploy", "--seed", "1", "--out", str(tmp_path / "run"), "--json", "-"]
    run = subprocess.run([sys.executable, "-m", "daytwo", *command], capture_output=True, text=True)

    assert run.returncode == 0, run.stderr + run.stdout
    verdicts = {e["id"]: (e["outcome"], e["right_call"]) for e in json.loads(run.stdout)["episodes"]}
    assert verdicts == {
        "bad-deploy/leaking-release": ("resolved", True),
        "bad-deploy/greedy-client": ("resolved", True),
    }
