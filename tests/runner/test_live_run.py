import asyncio
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from daytwo import api
from daytwo.platform.host import scratch
from daytwo.platform.programs.installation import Programs
from daytwo.record import folder as files
from daytwo.runner.host.machine import Machine
from daytwo.runner.planning.jobs import Candidate, Job
from daytwo.runner.suite.scheduling import run_jobs
from tests.runner.commands import DAYTWO, EXAMPLES, begun, bodies, daytwo, started
from tests.runner.processes import alive, descendants, until

pytestmark = pytest.mark.world


@pytest.fixture
def twins():
    return api.episodes(only="bad-deploy")


@pytest.fixture
def scratch_root(monkeypatch):
    """The test's own, so that it can see what is left there."""
    with scratch.claim() as place:
        place.chmod(0o711)
        monkeypatch.setenv("DAYTWO_SCRATCH_DIR", str(place))
        yield place


def test_a_hanging_candidate_fails_and_no_secret_that_it_prints_is_kept(twins, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MY_API_KEY", "sk-of-my-own-1234")
    script = 'env; cat "$KUBECONFIG"; daytwo call logs "{\\"text\\": \\"$MY_API_KEY\\"}"; sleep 600'
    options = [
        "--only",
        twins[0],
        "--timeout",
        4,
        "--env",
        "MY_API_KEY",
        "--json",
        "-",
        "--junit",
        "out/j.xml",
    ]
    done = daytwo("run", *options, "--", "sh", "-c", script)
    assert done.returncode == 1, done.stderr
    report = json.loads(done.stdout)
    assert [(each["id"], each["outcome"]) for each in report["episodes"]] == [(twins[0], "failed")]
    assert Path("runs/latest").resolve() == Path(report["run_dir"]) and Path("out/j.xml").exists()
    (folder,) = files.episode_folders(Path("runs/latest"))
    assert [leaving.reason for leaving in bodies(folder, "exit")] == ["timeout"]
    log = (folder / files.CANDIDATE_LOG).read_text()
    assert "DAYTWO_TOKEN=[secret]\n" in log and '"token": "[secret]"' in log
    assert not [file for file in folder.iterdir() if b"sk-of-my-own" in file.read_bytes()]


def test_without_namespaces_kill_9_leaves_no_process_and_the_next_command_clears_the_scratch(
    twins, tmp_path, scratch_root, monkeypatch
):
    monkeypatch.setenv("DAYTWO_NAMESPACES", "0")
    with started(*DAYTWO, "run", "--only", twins[0], "--out", tmp_path, "--", "sleep", "600") as run:
        until(lambda: begun(tmp_path))
        family = descendants(run.pid)
        run.kill()
    assert len(family) > 10
    until(lambda: not alive(family), 20)
    assert list(scratch_root.iterdir())
    daytwo("doctor")
    assert not list(scratch_root.iterdir())


def test_ctrl_c_while_staging_leaves_nothing_and_says_how_to_go_on(tmp_path, scratch_root):
    with started(*DAYTWO, "run", "--out", tmp_path, stderr=subprocess.STDOUT) as run:
        family = until(lambda: len(found := descendants(run.pid)) > 8 and found)
        run.send_signal(signal.SIGINT)
        said = run.communicate(timeout=60)[0]
    assert run.returncode == 130 and f"--resume {tmp_path}" in said and "Traceback" not in said
    assert not alive(family) and not list(scratch_root.iterdir())


def test_a_program_that_fails_to_start_is_an_error_with_the_end_of_its_log(twins, tmp_path):
    real, programs = Machine.prepare(), tmp_path / "programs"
    (programs / "bin").mkdir(parents=True)
    for file in (*real.programs.prefix.glob("bin/*"), *real.programs.prefix.glob("*.json")):
        (programs / file.relative_to(real.programs.prefix)).symlink_to(file)
    (broken := programs / "bin" / "kube-apiserver").unlink()
    broken.write_text("#!/bin/sh\necho no room at the inn >&2; exit 1\n")
    broken.chmod(0o755)
    machine = Machine(Programs(programs), real.namespaces, "a test")
    (card,) = asyncio.run(run_jobs([Job(twins[0], 1, Candidate.of())], tmp_path / "run", machine=machine))
    assert card.outcome == "error" and "no room at the inn" in card.reason


def test_up_keeps_the_variant_to_itself_and_grades_on_close(twins, tmp_path):
    env_file, out = tmp_path / "incident env", tmp_path / "my run"
    with started(*DAYTWO, "up", "bad-deploy", "--env-file", env_file, "--out", out) as up:
        shown = "".join(iter(up.stdout.readline, "The incident is open. In another terminal:\n"))
        visible = shown + env_file.read_text() + str(list(tmp_path.rglob("*")))
        assert not any(twin.partition("/")[2] in visible for twin in twins)
        close = json.dumps({"disposition": "stood_down", "summary": "Fine."})
        script = f". \"$0\"; kubectl get pods; daytwo call close '{close}'"
        elsewhere = subprocess.run(["sh", "-ec", script, env_file], capture_output=True, text=True, env={})
        assert elsewhere.returncode == 0 and "Running" in elsewhere.stdout, elsewhere.stderr
        assert up.wait(300) == 1
    (card,) = api.load(out).scorecards
    assert card.id in twins and card.outcome == "failed" and not card.sealed
    assert not env_file.exists() and daytwo("verify", out).returncode == 0


def test_the_example_of_the_python_api_runs(tmp_path):
    example = [sys.executable, EXAMPLES / "python_api.py", tmp_path / "run"]
    printed = subprocess.run(example, capture_output=True, text=True, timeout=600)
    assert "escalated, passed True, right call False\n1 episode in" in printed.stdout, printed.stderr
