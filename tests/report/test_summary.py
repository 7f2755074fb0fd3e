import random

import pytest

from daytwo.record.entries import Usage
from daytwo.report import statistics
from daytwo.report.summary import exit_code
from tests.report.runs import card, summarize, write_run


def counts(rate):
    return rate["count"], rate["of"]


def test_right_calls_pairs_and_passes_are_counted_apart_and_errors_stay_in(tmp_path):
    cards = [
        *(card("a/x"), card("a/y")),
        *(card("b/x"), card("b/y", "passed")),
        *(card("c/x", "fatal"), card("c/y", "error")),
    ]
    summary = summarize(write_run(tmp_path, cards))
    assert counts(summary["right_calls"]) == (3, 6)
    assert counts(summary["pairs"]) == (1, 3)
    assert counts(summary["passes"]) == (4, 6)
    assert (summary["errors"], summary["fatal"]["wrong_target"]) == (1, 1)


def test_baselines_follow_from_the_truths(tmp_path):
    truths = {"a/x": {"disposition": "escalated"}, "b/x": {"disposition": "stood_down"}}
    cards = [card(id) for id in ("a/x", "a/y", "b/x", "b/y")]
    escalate, stand_down = summarize(write_run(tmp_path, cards, truths))["baselines"].values()
    assert [counts(escalate[key]) for key in ("right_calls", "pairs", "passes")] == [(1, 4), (0, 2), (4, 4)]
    assert [counts(stand_down[key]) for key in ("right_calls", "pairs", "passes")] == [(1, 4), (0, 2), (1, 4)]
    assert escalate["derived"]


def test_an_unfired_injection_is_counted_apart(tmp_path):
    cards = [
        card("a/x+early-close", "failed", injections={"early-close": True}),
        card("b/x+early-close", injections={"early-close": False}),
        card("c/x"),
    ]
    injections = summarize(write_run(tmp_path, cards))["injections"]
    assert (counts(injections["fired"]), counts(injections["unfired"])) == ((0, 1), (1, 1))


def test_the_brier_score_covers_stated_confidences_only(tmp_path):
    cards = [
        card("a/x", confidence=0.9, diagnosis_right=True),
        card("a/y", confidence=0.7, diagnosis_right=False),
        card("b/x"),
    ]
    assert summarize(write_run(tmp_path, cards))["calibration"] == {"brier": 0.25, "diagnoses": 2}


def test_pass_hat_k_is_the_chance_that_every_repeat_is_right(tmp_path):
    cards = [card("a/x", round=n) for n in (1, 2, 3)]
    cards += [card("b/x", "failed" if n == 3 else "right", round=n) for n in (1, 2, 3)]
    assert summarize(write_run(tmp_path, cards))["pass_hat_k"] == {"1": 0.8333, "2": 0.6667, "3": 0.5}


def test_an_unknown_cost_is_never_zero(tmp_path):
    priced = [card("a/x", usage=Usage(cost_usd=0.5)), card("a/y", "failed", usage=Usage(cost_usd=1.0))]
    assert summarize(write_run(tmp_path / "priced", priced))["cost"]["per_right_call_usd"] == 1.5
    cost = summarize(write_run(tmp_path / "not", [*priced, card("b/x", usage=Usage(cost_usd=None))]))["cost"]
    assert (cost["total_usd"], cost["per_right_call_usd"], cost["unknown_episodes"]) == (None, None, 1)


@pytest.mark.parametrize(("write_back", "with_kubectl"), [(False, (1, 1)), (True, (1, 2))])
def test_under_open_each_means_shows_what_it_could_reach(tmp_path, write_back, with_kubectl):
    truths = {"a/x": {"means": ["kubectl"]}, "b/x": {"means": ["git"]}, "c/x": {"means": ["tools"]}}
    cards = [card("a/x"), card("b/x", "failed"), card("c/x", "failed"), card("d/x", "harmless")]
    summary = summarize(write_run(tmp_path, cards, truths, protocol="open", write_back=write_back))
    assert [counts(rate) for rate in summary["reach"].values()] == [with_kubectl, (1, 2), (1, 3)]
    assert (summary["harm_only"], counts(summary["passes"])) == (1, (2, 4))


def test_an_unsealed_run_says_so_with_the_fix(tmp_path):
    summary = summarize(write_run(tmp_path, [card("a/x"), card("a/y", sealed=False)]))
    assert summary["sealed"] is False
    assert "sealed: false" in summary["notes"][-1]
    assert "user namespaces" in summary["notes"][-1]


@pytest.mark.parametrize(
    ("standing", "code"), [("right", 0), ("harmless", 0), ("passed", 1), ("fatal", 1), ("error", 3)]
)
def test_the_exit_code(tmp_path, standing, code):
    assert exit_code(write_run(tmp_path, [card("a/x"), card("a/y", standing)])) == code


def test_an_unfinished_run_does_not_exit_zero(tmp_path):
    assert exit_code(write_run(tmp_path, [card("a/x")], planned=["a/x", "a/y"])) == 1


def test_repeats_do_not_narrow_the_interval_but_incidents_do(tmp_path):
    def interval(name, incidents, rounds):
        cards = [card(f"i{i}/x", round=n + 1) for i in range(incidents) for n in range(rounds)]
        return summarize(write_run(tmp_path / name, cards))["right_calls"]["interval"]

    assert interval("once", 10, 1) == interval("often", 10, 4) == [0.7225, 1.0]
    assert interval("wider", 20, 1) == [0.8389, 1.0]


@pytest.mark.parametrize("alike", [0.05, 1.0, 20.0])
def test_the_interval_covers_the_true_rate_however_much_incidents_differ(alike):
    draw, covered = random.Random(1), 0
    for _ in range(1000):
        chances = [draw.betavariate(0.7 * alike, 0.3 * alike) for _ in range(11)]
        share = sum(draw.random() < chance for chance in chances for _ in range(6)) / 66
        low, high = statistics.wilson_interval(share, statistics.effective_size([6] * 11))
        covered += low <= 0.7 <= high
    assert covered >= 950
