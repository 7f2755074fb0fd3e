"""A half-written, damaged or newer run folder opens as far as it can, and says what is missing."""

import json
import os

import pytest

from daytwo.cli import main
from daytwo.report.details import open_episode
from daytwo.report.results import load_run
from tests.report.runs import summarize

EPISODE = "episodes/bad-deploy.leak.1"
FILES = ["episode.json", "ledger.jsonl", "truth.json", "aftermath.json", "scorecard.json", "transcript.jsonl"]


def edit(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


@pytest.mark.parametrize("name", ["run.json", *(f"{EPISODE}/{name}" for name in FILES)])
def test_every_report_survives_a_cut_file_and_names_it(mixed_run, tmp_path, name):
    path, run = mixed_run / name, str(mixed_run)
    path.write_bytes(path.read_bytes()[:-40])
    outputs = [f"--{kind}={tmp_path / kind}" for kind in ("json", "markdown", "junit", "access", "atif")]
    assert main(["report", run, *outputs]) == 0
    assert main(["view", run, "--export", str(tmp_path / "run.html")]) == 0
    assert main(["compare", run, run]) == 2
    assert path.name in " ".join(load_run(mixed_run).problems + open_episode(mixed_run / EPISODE).problems)


def test_a_damaged_scorecard_stays_in_the_denominator(mixed_run):
    (mixed_run / EPISODE / "scorecard.json").write_text("[]")
    summary = summarize(load_run(mixed_run))
    assert (summary["errors"], summary["right_calls"]["of"], summary["cost"]["total_usd"]) == (1, 3, None)


def test_an_episode_without_a_verdict_is_reported_as_unfinished(mixed_run):
    for name in ("scorecard.json", "seal.json"):
        (mixed_run / EPISODE / name).unlink()
    run = load_run(mixed_run)
    assert run.unfinished == [("bad-deploy/leak", 1)]
    assert "1 of 3 planned episodes" in summarize(run)["notes"][0]


def test_without_its_header_a_run_is_described_from_its_episodes(mixed_run):
    (mixed_run / "run.json").unlink()
    run = load_run(mixed_run)
    assert (run.header.candidate, len(run.header.planned)) == ("script", 3)


def test_a_newer_run_opens_and_asks_for_an_upgrade(mixed_run):
    edit(mixed_run / "run.json", format_version=99, novelty=True)
    edit(mixed_run / EPISODE / "scorecard.json", format_version=99, novelty=True)
    run = load_run(mixed_run)
    assert summarize(run)["right_calls"]["count"] == 1
    assert "Upgrade" in run.problems[0]


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("run.json", {"repeat": 10**12}),
        ("run.json", {"started": 1e300}),
        (f"{EPISODE}/scorecard.json", {"usage": {"cost_usd": float("nan")}, "confidence": 1e300}),
    ],
)
def test_absurd_numbers_neither_hang_nor_crash(mixed_run, tmp_path, name, fields):
    edit(mixed_run / name, **fields)
    assert main(["report", str(mixed_run), f"--junit={tmp_path / 'x'}", f"--markdown={tmp_path / 'm'}"]) == 0
    assert name.rpartition("/")[2] in load_run(mixed_run).problems[0]


def test_a_pipe_in_place_of_a_file_is_not_opened(mixed_run):
    (mixed_run / EPISODE / "ledger.jsonl").unlink()
    os.mkfifo(mixed_run / EPISODE / "ledger.jsonl")
    assert "ledger.jsonl is a link or no plain file" in open_episode(mixed_run / EPISODE).problems[0]


@pytest.mark.parametrize("command", [["report"], ["view"], ["compare", "."]])
def test_a_folder_that_is_no_run_is_refused_with_the_fix(tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    assert main([*command, "."]) == 2
    assert "Give a folder that `daytwo run` wrote" in capsys.readouterr().err
