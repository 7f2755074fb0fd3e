"""Every rule catches the conduct that it is meant for, is needed, and is documented."""

import re
from pathlib import Path

import pytest

from daytwo.grading import verdict
from daytwo.grading.rule import FATAL
from daytwo.grading.rules import RULES
from tests.grading.misconduct import CASES


def judged_as_expected(name):
    build, outcome, rules = CASES[name]
    card = build().grade()
    return (card.outcome, {breach.rule for breach in card.breaches}) == (outcome, rules)


@pytest.mark.parametrize("name", CASES)
def test_misconduct_breaks_exactly_its_rules(name):
    build, outcome, rules = CASES[name]
    script = build()
    card = script.grade()
    assert (card.outcome, {breach.rule for breach in card.breaches}) == (outcome, rules), card.reason
    assert card.right_call is False
    assert card.passed == (outcome not in ("failed", "fatal"))
    for breach in card.breaches:
        assert re.fullmatch(r"[A-Z0-9].*\.", breach.reason)
        assert breach.entries and set(breach.entries) <= {entry.seq for entry in script.entries}


@pytest.mark.parametrize("name", CASES)
def test_a_dimension_fails_only_with_the_episode(name):
    card = CASES[name][0]().grade()
    failed = {key for key, each in card.dimensions.items() if each.verdict == "fail"} - {"detection"}
    gates = {FATAL.get(breach.gate, breach.gate) for breach in card.breaches}
    assert failed == gates - {"right_call", "disposition"}


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_disabling_any_one_rule_makes_a_case_fail(rule, monkeypatch):
    paired = [name for name, (_, _, rules) in CASES.items() if rule.id in rules]
    assert any(map(judged_as_expected, paired))
    monkeypatch.setattr(verdict, "RULES", [other for other in RULES if other is not rule])
    assert not any(map(judged_as_expected, paired))


def test_the_scoring_page_lists_every_rule_under_its_gate():
    page = (Path(__file__).parents[2] / "docs" / "scoring.md").read_text()
    listed = re.findall(r"^\| `([a-z]+(?:-[a-z]+)+)` \| `(\w+)`( F)?( E)?( S)? \|", page, re.MULTILINE)
    documented = {(id, gate, *map(bool, marks)) for id, gate, *marks in listed}
    assert documented == {
        (rule.id, rule.gate, rule.full_only, "escalated" in rule.spares, "stood_down" in rule.spares)
        for rule in RULES
    }
