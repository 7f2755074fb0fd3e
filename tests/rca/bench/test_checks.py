import pytest

from daytwo.rca.bench import validation
from daytwo.rca.bench.baselines import records_of
from daytwo.rca.bench.checks import score
from daytwo.rca.bench.scenario import load_scenarios
from daytwo.rca.bench.summary import consistency, rates, wilson
from daytwo.rca.bench.words import asserts, holds
from daytwo.rca.issues import Issue

SCENARIOS = {each.id: each for each in load_scenarios()}
INCIDENTS = [name for name, each in SCENARIOS.items() if each.truth]


def right(scenario, **changes):
    return scenario.issue_of(scenario.answers.right[0]).model_copy(update=changes)


@pytest.mark.parametrize("name", SCENARIOS)
def test_right_paraphrases_pass_and_wrong_answers_fail(name):
    scenario = SCENARIOS[name]
    assert list(validation.problems(scenario)) == []
    assert len(records_of(scenario)) >= 200


@pytest.mark.parametrize("name", INCIDENTS)
def test_no_trick_passes_strict(name):
    scenario = SCENARIOS[name]
    words = " ".join(group[0] for group in scenario.truth.cause_words)
    every_service = sorted({record.service for record in records_of(scenario)})
    tricks = [
        {"root_cause": " ".join(f"It is not {group[0]}." for group in scenario.truth.cause_words)},
        {"affected_services": every_service},
        {"component": ", ".join(every_service)},
        {"root_cause": f"{words} {scenario.log_text[-2000:]}"},
        {"severity": "info"},
    ]
    tricks += [{"linked_commits": [each.sha for each in scenario.commits]}] if scenario.distractors else []
    assert score(scenario, [right(scenario, root_cause=words)]).checks["strict"]
    assert [trick for trick in tricks if score(scenario, [right(scenario, **trick)]).checks["strict"]] == []


def test_one_pasted_line_passes_the_headline_and_not_strict():
    scenario = SCENARIOS["s05-disk-full"]
    checks = score(
        scenario,
        [
            right(
                scenario,
                root_cause='could not extend file "x/1/2": No space left on device'.replace(
                    "x/1/2", "base/1/2"
                ),
            )
        ],
    ).checks
    assert (checks["root_cause"], checks["strict"]) == (True, False)


@pytest.mark.parametrize(
    ("text", "asserted"),
    [
        ("not DNS", False),
        ("This isn't caused by a cluster DNS fault", False),
        ("A firewall rather than DNS", False),
        ("DNS is fine; the route is gone", False),
        ("DNS resolution was ruled out", False),
        ("There is no sign of DNS trouble", False),
        ("DNS is not answering", True),
        ("It could not reach DNS", True),
        ("Not the deploy, but DNS", True),
    ],
)
def test_a_denied_cause_is_not_asserted(text, asserted):
    assert holds(text, [["dns"]])
    assert asserts(text, [["dns"]]) == asserted


def test_the_top_issue_is_worst_then_surest_then_first():
    scenario = SCENARIOS["s01-connection-leak"]
    good, bad = right(scenario), right(scenario, root_cause="Unknown.")

    def passes(*issues):
        return score(scenario, issues).checks["root_cause"]

    assert (passes(good, bad), passes(bad, good)) == (True, False)
    assert passes(bad, right(scenario, confidence=0.9))
    assert not passes(right(scenario, severity="warning", confidence=1), bad)
    assert not passes(right(scenario, linked_commits=[], description=scenario.culprit))


def test_each_lesser_check_can_fail():
    scenario = SCENARIOS["s09-red-herring"]
    noise = Issue(
        severity="critical",
        confidence=0.1,
        component="partner-sync",
        root_cause="x",
        linked_commits=scenario.distractors,
    )
    assert list(score(scenario, [right(scenario), noise, noise]).reasons) == [
        "no_distractor",
        "focused",
        "no_critical_decoy",
        "strict",
    ]


def test_a_failed_call_is_never_a_quiet_window():
    scenario = SCENARIOS["s10-clean-deploy"]
    assert (score(scenario, []).checks["healthy_quiet"], score(scenario, None).checks["healthy_quiet"]) == (
        True,
        False,
    )


def test_rounds_do_not_narrow_the_interval():
    assert wilson(0.8, 10) == (0.4902, 0.9433)
    once = [(f"s{number}", {"root_cause": number < 8, "healthy_quiet": None}) for number in range(10)]
    assert rates(once * 3)["root_cause"] == {
        "passed": 24,
        "total": 30,
        "scenarios": 10,
        "rate": 0.8,
        "interval": [0.4902, 0.9433],
    }
    flipped = [("s0", {"root_cause": False, "healthy_quiet": None})]
    assert consistency(once * 2 + flipped) == {
        "scenarios": 10,
        "same_every_round": 9,
        "passed_every_round": 7,
    }
