"""A reader that leaves, as `head` does, changes neither the work nor the exit code."""

import os
import subprocess
import sys

import pytest

from daytwo.cli import main
from tests.grading.records import solved, write_run
from tests.report import runs


def unread(*words, **options):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        options = {"stdout": pipe, "stderr": subprocess.PIPE} | options
        return subprocess.run([sys.executable, "-m", "daytwo", *words], timeout=900, **options)


@pytest.mark.parametrize(
    "command", ["--help", "run --help", "list", "verify run", "report run --json -", "compare run run"]
)
def test_it_is_quiet(tmp_path, command):
    write_run(tmp_path / "run", solved())
    done = unread(*command.split(), cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_gate_still_fails_and_writes_its_report(tmp_path):
    for name, standing in (("old", "right"), ("new", "fatal")):
        runs.write_run(tmp_path / name, [runs.card("a/x", standing)])
    assert unread("compare", "old", "new", "--markdown", "gate.md", cwd=tmp_path).returncode == 1
    assert "The gate fails" in (tmp_path / "gate.md").read_text()


@pytest.mark.world
def test_a_run_finishes_its_record_and_exits_by_its_verdict(tmp_path):
    done = unread("run", "--only", "bad-deploy/greedy-client", "--out", tmp_path)
    assert (done.returncode, b"Error" in done.stderr) == (0, False)
    assert main(["verify", str(tmp_path)]) == 0


def test_a_refusal_keeps_its_code_when_nobody_reads_it():
    assert unread("lisst", stderr=subprocess.STDOUT).returncode == 2


@pytest.mark.parametrize("command", ["--help", "report run", "report run --json -"])
def test_a_full_disk_is_named(tmp_path, command):
    write_run(tmp_path / "run", solved())
    with open("/dev/full", "wb") as full:
        done = unread(*command.split(), cwd=tmp_path, stdout=full)
    assert done.returncode == 2
    assert done.stderr == b"daytwo: the output cannot be written: No space left on device. Make room.\n"


def test_a_filter_stops_though_its_input_never_ends():
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
        done = unread("rca", "redact", stdin=endless.stdout)
    assert (done.returncode, done.stderr) == (141, b"")
