"""The GitHub Actions recipe in examples/."""

import importlib
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from daytwo.cli import COMMANDS
from daytwo.cli.parser import Parser

RECIPE = Path(__file__).parents[2] / "examples/github-actions.yml"


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_actionlint_accepts_it():
    checked = subprocess.run(["actionlint", RECIPE], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout


def test_each_of_its_daytwo_commands_parses():
    steps = yaml.safe_load(RECIPE.read_text())["jobs"]["incidents"]["steps"]
    scripts = "\n".join(step.get("run", "") for step in steps).replace("\\\n", "")
    commands = [shlex.split(line) for line in re.findall(r"^ *daytwo ([^|\n]*)", scripts, re.MULTILINE)]
    assert [name for name, *_ in commands] == ["doctor", "run", "compare", "view", "report"]
    for name, *arguments in commands:
        parser = Parser()
        importlib.import_module(f"daytwo.cli.{COMMANDS[name][0]}").add_arguments(parser)
        parser.parse_args(arguments)
