"""The GitHub Actions recipe in examples/."""

import importlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from daytwo.cli import COMMANDS
from daytwo.cli.parser import Parser
from tests.report.runs import card, write_run

RECIPE = Path(__file__).parents[2] / "examples/github-actions.yml"


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint: bin/test-outside")
def test_actionlint_accepts_it():
    checked = subprocess.run(["actionlint", RECIPE], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout


def test_no_action_runs_on_a_retired_node():
    first_on_node_24 = {"checkout": 5, "setup-python": 6, "cache": 5, "upload-artifact": 6}
    used = re.findall(r"uses: actions/([\w-]+)\S*@v(\d+)", RECIPE.read_text())
    assert len(used) == RECIPE.read_text().count("uses:")
    assert [name for name, major in used if int(major) < first_on_node_24[name]] == []


def test_each_of_its_daytwo_commands_parses():
    steps = yaml.safe_load(RECIPE.read_text())["jobs"]["incidents"]["steps"]
    scripts = "\n".join(step.get("run", "") for step in steps).replace("\\\n", "")
    commands = [shlex.split(line) for line in re.findall(r"^ *daytwo ([^|\n]*)", scripts, re.MULTILINE)]
    assert [name for name, *_ in commands] == [
        "doctor",
        "run",
        "compare",
        "report",
        "view",
        "report",
        "report",
    ]
    for name, *arguments in commands:
        parser = Parser()
        importlib.import_module(f"daytwo.cli.{COMMANDS[name][0]}").add_arguments(parser)
        parser.parse_args(arguments)


@pytest.mark.skipif(not shutil.which("jq"), reason="jq is not on PATH")
@pytest.mark.parametrize(
    ("step", "baseline", "new", "code"),
    [
        ("Gate the pull request", "right", "right", 0),
        ("Gate the pull request", "right", "fatal", 1),
        ("Gate the pull request", "error", "error", 3),
        ("Gate the pull request", None, "failed", 0),
        ("Gate the pull request", None, "fatal", 1),
        ("Gate the pull request", None, "error", 1),
        ("Make this run the baseline", None, "failed", 0),
        ("Make this run the baseline", None, "error", 1),
    ],
)
def test_its_steps_pass_and_fail_as_the_gate_does(tmp_path, step, baseline, new, code):
    for name, standing in (("baseline", baseline), ("new", new)):
        if standing:
            write_run(tmp_path / "runs" / name, [card("a/x"), card("b/x", standing)])
    steps = yaml.safe_load(RECIPE.read_text())["jobs"]["incidents"]["steps"]
    [script] = [one["run"] for one in steps if one.get("name") == step]
    command = ["bash", "-ec", f'daytwo() {{ "$PYTHON" -m daytwo "$@"; }}\n{script}']
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PYTHON": sys.executable}, capture_output=True
    )
    assert done.returncode == code, done.stderr
