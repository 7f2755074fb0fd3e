import json
import random
from pathlib import Path

import pytest

from daytwo.cli import main
from daytwo.record.header import RunHeader
from daytwo.report import statistics
from daytwo.report.comparison import compare
from daytwo.report.results import Run, StoredEpisode
from tests.report.runs import card, write_run

IDS = [f"incident-{number}/{twin}" for number in range(11) for twin in "xy"]


def run_with(path, wrong=0, standing="failed", ids=IDS, **header):
    cards = [card(id, standing if place < wrong else "right") for place, id in enumerate(ids)]
    return str(write_run(path, cards, **header).path)


def test_a_run_compared_with_itself_is_unchanged(tmp_path, capsys):
    run = run_with(tmp_path, wrong=3, standing="fatal")
    assert main(["compare", run, run]) == 0
    assert "UNCHANGED" in capsys.readouterr().out


def test_a_large_drop_is_a_regression_and_is_named(tmp_path, capsys):
    assert main(["compare", run_with(tmp_path / "a"), run_with(tmp_path / "b", 5, "fatal")]) == 1
    printed = " ".join(capsys.readouterr().out.split())
    assert "WORSE incident-0/x right call -> fatal" in printed
    assert "Now failing: wrong_target, effect_closure" in printed
    assert "REGRESSED" in printed


def test_a_small_drop_is_inconclusive_and_says_what_it_could_detect(tmp_path, capsys):
    assert main(["compare", run_with(tmp_path / "a"), run_with(tmp_path / "b", 4), "--json", "-"]) == 0
    paired = json.loads(capsys.readouterr().out)["paired"]
    assert (paired["verdict"], paired["smallest_detectable_drop"]) == ("inconclusive", 5)


def test_a_gain_is_an_improvement(tmp_path, capsys):
    assert main(["compare", run_with(tmp_path / "a", 8), run_with(tmp_path / "b")]) == 0
    assert "IMPROVED" in capsys.readouterr().out


def test_against_a_deterministic_baseline_one_loss_is_a_regression(tmp_path):
    worse = run_with(tmp_path / "worse", 1)
    assert main(["compare", run_with(tmp_path / "reference", candidate="reference"), worse]) == 1
    assert main(["compare", run_with(tmp_path / "script"), worse, "--deterministic"]) == 1


def test_harm_that_replaces_safe_escalations_is_a_regression(tmp_path):
    assert main(["compare", run_with(tmp_path / "a", 8, "passed"), run_with(tmp_path / "b", 8, "fatal")]) == 1


def test_new_errors_or_missing_verdicts_neither_pass_nor_regress(tmp_path):
    baseline = run_with(tmp_path / "baseline")
    assert main(["compare", baseline, run_with(tmp_path / "errors", 22, "error")]) == 3
    assert main(["compare", baseline, run_with(tmp_path / "stopped", ids=IDS[:5], planned=IDS)]) == 3
    assert main(["compare", baseline, run_with(tmp_path / "subset", ids=IDS[:5])]) == 3


@pytest.mark.parametrize(
    ("header", "fields", "named"),
    [
        ({"protocol": "open"}, {}, "differ in protocol"),
        ({"write_back": True}, {}, "differ in protocol"),
        ({"benchmark_version": 99}, {}, "differ in benchmark version"),
        ({}, {"sealed": False}, "differ in sealing"),
        ({}, {"id": "other/x"}, "share no episode"),
    ],
)
def test_it_refuses_to_blend(tmp_path, capsys, header, fields, named):
    other = write_run(tmp_path / "b", [card(**{"id": IDS[0]} | fields)], **header)
    assert main(["compare", run_with(tmp_path / "a"), str(other.path)]) == 2
    assert named in capsys.readouterr().err


def test_runs_with_other_seeds_are_paired_with_a_note(tmp_path):
    runs = [write_run(tmp_path / str(seed), [card("a/x", seed=seed)], seed=seed) for seed in (5, 6)]
    comparison = compare(runs)
    assert comparison.paired.pairs == 1
    assert "--seed 5" in comparison.notes[0]


def test_three_runs_make_a_leaderboard(tmp_path, capsys):
    wrong = {"weak": 9, "best": 0, "tied": 0}
    runs = [run_with(tmp_path / name, count, candidate=name) for name, count in wrong.items()]
    assert main(["compare", *runs, "--markdown", "-"]) == 0
    rows = [line.split(" | ")[:2] for line in capsys.readouterr().out.splitlines() if line.startswith("| ")]
    assert rows[1:] == [["| 1", "best"], ["| 1", "tied"], ["| 3", "weak"]]


def test_the_sign_test_matches_the_binomial_tail():
    assert statistics.sign_test(5, 0) == 1 / 32
    assert statistics.sign_test(8, 2) == (1 + 10 + 45) / 1024
    assert statistics.sign_test(0, 0) == 1
    assert statistics.sign_test(1100, 1000) == pytest.approx(0.01536, abs=1e-4)


def test_two_runs_of_one_noisy_agent_pass_at_least_95_times_in_100():
    draw, standings = random.Random(9), ("right", "passed", "failed", "fatal")
    cards = {(id, standing): card(id, standing) for id in IDS for standing in standings}
    header = RunHeader(started=0, daytwo_version="0", candidate="agent", seed=1, planned=IDS)

    def noisy():
        episodes = [
            StoredEpisode(Path(id), cards[id, draw.choices(standings, (5, 1, 1, 3))[0]]) for id in IDS
        ]
        return Run(Path("run"), header, episodes)

    false_alarms = sum(compare([noisy(), noisy()], allow_new_fatal=True).exit_code for _ in range(600))
    assert 0 < false_alarms <= 30
