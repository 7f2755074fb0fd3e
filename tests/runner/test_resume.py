import json
from dataclasses import replace

import pytest

from daytwo import api
from daytwo.errors import UsageError
from daytwo.record import folder as files
from daytwo.record.entries import HarnessError
from daytwo.record.seal import verify
from daytwo.runner.episode.play import record_error
from daytwo.runner.planning.jobs import Candidate, Job
from daytwo.runner.planning.request import RunRequest, make_plan
from daytwo.runner.suite import resume, run_folder
from daytwo.runner.suite.scheduling import conclude
from daytwo.runner.whole_run import Placement, plan_run
from tests.grading.records import fixed
from tests.runner.commands import DAYTWO, begun, daytwo, started
from tests.runner.processes import alive, descendants, until


def stored(run, script, cut_short=False):
    folder = script.write(run)
    if cut_short:
        for name in (files.AFTERMATH, files.SCORECARD):
            (folder / name).unlink()
        with (folder / files.LEDGER).open("a") as ledger:
            ledger.write('{"seq": 99, "ti')
    else:
        conclude(folder)
    return folder, Job(script.header["id"], 1, Candidate("test"))


def harmful():
    return fixed().act("k8s.restart", "deployment/shop/api-v2", "restart")


@pytest.mark.parametrize(
    ("script", "cut_short", "outcome"),
    [
        (lambda: fixed().finish(), False, "resolved"),
        (lambda: harmful().add(HarnessError(message="etcd died")).finish(), False, "fatal"),
        (lambda: harmful().finish(), True, "fatal"),
    ],
    ids=["finished", "fatal, then an error", "fatal, then killed"],
)
def test_a_verdict_that_stands_is_kept(tmp_path, script, cut_short, outcome):
    folder, job = stored(tmp_path, script(), cut_short)
    assert resume.remaining(tmp_path, [job]) == []
    assert json.loads((folder / files.SCORECARD).read_text())["outcome"] == outcome
    assert (folder / files.SEAL).exists()


@pytest.mark.parametrize(
    ("script", "cut_short"),
    [
        (lambda: fixed().add(HarnessError(message="etcd died")).finish(), False),
        (lambda: fixed().finish(), True),
    ],
    ids=["an error", "killed"],
)
def test_the_rest_runs_again_and_what_it_spent_still_counts(tmp_path, script, cut_short):
    folder, job = stored(tmp_path, script(), cut_short)
    (folder / files.TRANSCRIPT).write_text('{"cost_usd": 0.25}\n{"cost_usd": null}\n{"cost_usd": 0.5}\n{"cos')
    assert resume.remaining(tmp_path, [job]) == [job]
    assert not folder.exists() and resume.spent_usd(tmp_path) == 0.75


def test_an_edited_verdict_does_not_stand(tmp_path):
    folder, job = stored(tmp_path, harmful().finish(), False)
    card = folder / files.SCORECARD
    card.write_text(card.read_text().replace('"outcome": "fatal"', '"outcome": "resolved"'))
    assert resume.remaining(tmp_path, [job]) == [job]


def test_a_run_whose_header_was_edited_is_not_resumed(tmp_path):
    (tmp_path / files.RUN).write_text("{}")
    _, job = stored(tmp_path, fixed().finish(), False)
    (tmp_path / files.RUN).write_text("{ }")
    with pytest.raises(UsageError, match="was changed"):
        resume.remaining(tmp_path, [job])


def test_a_ledger_whose_writer_died_mid_line_goes_on_with_its_chain_whole(tmp_path):
    folder = fixed().finish().write(tmp_path)
    for name in (files.LEDGER, files.AFTERMATH):
        (folder / name).unlink()
    record_error(folder, "first")
    with (folder / files.LEDGER).open("a") as ledger:
        ledger.write('{"seq": 2')
    record_error(folder, "second")
    conclude(folder)
    assert [entry.seq for entry in files.read_record(folder).entries] == [1, 2] and verify(folder) == []


@pytest.fixture
def begun_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "agent.sh").write_text("true")
    monkeypatch.setenv("MODE", "careful")
    request = RunRequest(
        command=["sh", "agent.sh"], only=["bad-deploy"], repeat=2, budget_usd=0, env=["MODE"]
    )
    plan = make_plan(request)
    files.write(run_folder.create(tmp_path / "run") / files.RUN, plan.header)
    return request, plan, Placement(resume=tmp_path / "run")


def test_a_run_resumes_with_the_same_settings_or_none(begun_run):
    request, plan, where = begun_run
    assert plan_run(request, where).jobs == plan_run(RunRequest(), where).jobs == plan.jobs


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"command": ["true"]}, "the candidate was sh agent.sh"),
        ({"command": [], "candidate": "reference"}, "is now reference"),
        ({"protocol": "open"}, "--protocol"),
        ({"seed": 0}, "--seed"),
        ({"budget_usd": 5}, "--budget-usd"),
        ({"faults": ["approval-expiry"]}, "other episodes"),
        ({"env": ["MODE=bold"]}, "variables"),
    ],
)
def test_a_changed_setting_is_refused_by_name(begun_run, change, named):
    request, _, where = begun_run
    with pytest.raises(UsageError, match=named):
        plan_run(replace(request, **change), where)


def test_an_edited_agent_is_refused(begun_run, tmp_path):
    (tmp_path / "agent.sh").write_text("false")
    with pytest.raises(UsageError, match="a file on its command line"):
        plan_run(RunRequest(), begun_run[2])


def test_a_run_that_is_still_going_cannot_be_resumed(tmp_path):
    with (
        run_folder.held(tmp_path),
        pytest.raises(UsageError, match="another daytwo"),
        run_folder.held(tmp_path),
    ):
        pass


@pytest.mark.world
@pytest.mark.long
def test_a_killed_run_leaves_no_process_and_resumes_to_a_record_that_verifies(tmp_path):
    name = api.episodes(only="bad-deploy")[0]
    with started(*DAYTWO, "run", "--only", name, "--out", tmp_path) as run:
        until(lambda: begun(tmp_path))
        family = descendants(run.pid)
    until(lambda: not alive(family), 60)
    done = daytwo("run", "--resume", tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [card.id for card in api.load(tmp_path).scorecards] == [name]
    assert len(list(tmp_path.glob("attempts/*"))) == 1 and daytwo("verify", tmp_path).returncode == 0
