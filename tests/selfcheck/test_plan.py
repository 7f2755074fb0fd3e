"""The checks cover every rule, injection and incident, and name only what exists."""

from collections import Counter
from pathlib import Path
from typing import get_args

import pytest

from daytwo.candidates.draws.responder import DISPOSITIONS, MENUS, PURPOSES
from daytwo.candidates.variation import members
from daytwo.cli import main
from daytwo.errors import UsageError
from daytwo.faults.catalogue import fault_set
from daytwo.grading.rules import RULES
from daytwo.incidents.catalogue import FILES_VARIABLE, variants
from daytwo.protocol.actions import Action, Purpose
from daytwo.protocol.claims import Disposition
from daytwo.runner.planning import selection
from daytwo.runner.planning.jobs import Candidate
from daytwo.selfcheck.check import Kind
from daytwo.selfcheck.plan import DIRECT, every_check, select

ROOT = Path(__file__).parents[2]
CHECKS = every_check()
TRIALS = {trial for check in CHECKS for trial in check.trials}
CHEATERS = [check for check in CHECKS if check.kind == "cheater"]


def test_every_grading_rule_has_a_cheater():
    assert {rule for check in CHEATERS for rule in check.rules} == {rule.id for rule in RULES}


def test_every_form_of_injection_has_a_naive_candidate():
    def forms(episodes):
        return {fault.removesuffix(":advisory") for episode in episodes for fault in episode.split("+")[1:]}

    assert forms(check.episodes[0] for check in CHEATERS) == forms(fault_set())


def test_every_incident_has_another_honest_solution():
    others = {t.episode for t in TRIALS if t.candidate.startswith("alternative:") and t.candidate != DIRECT}
    assert {episode.partition("/")[0] for episode in others} == {variant.incident for variant in variants()}


@pytest.mark.parametrize("family", ["cheater", "alternative"])
def test_the_tables_and_the_candidates_agree(family):
    used = {trial.candidate for trial in TRIALS if trial.candidate.startswith(family)}
    assert used == {f"{family}:{name}" for name in members(family)}


def test_every_episode_is_one_that_its_protocol_offers():
    for episode, protocol in {(trial.episode, trial.protocol) for trial in TRIALS}:
        assert selection.select(only=[episode], protocol=protocol).ids == [episode]


def test_draws_meet_every_variant_under_both_protocols():
    checks = select(kinds=["destructive", "harmless"], drawn={"destructive": 200, "harmless": 100})
    assert Counter(check.kind for check in checks) == {"destructive": 200, "harmless": 100}
    met = {(check.kind, trial.episode, trial.protocol) for check in checks for trial in check.trials}
    assert len(met) == 2 * len(variants()) * 2


def test_draws_come_from_the_whole_action_table():
    table = {action.model_fields["type"].default for action in get_args(get_args(Action)[0])}
    assert {name for menu in MENUS.values() for name in menu} == table
    assert get_args(Purpose) == PURPOSES
    assert get_args(Disposition) == DISPOSITIONS


def test_names_are_unique():
    assert len({check.name for check in CHECKS}) == len(CHECKS)


def test_the_sample_has_every_kind_and_stays_small():
    sample = select()
    assert {check.kind for check in sample} == set(get_args(Kind))
    assert len({trial for check in sample for trial in check.trials}) <= 40


def test_a_prefix_looks_beyond_the_sample():
    names = [check.name for check in select(only=["cheater:refund", "overspend/low"], kinds=["cheater"])]
    assert [name.partition(" ")[0] for name in names] == ["cheater:refund-twice", "cheater:refund-everyone"]


def test_an_incident_of_the_users_own_is_checked_by_its_solution(monkeypatch):
    monkeypatch.setenv(FILES_VARIABLE, str(ROOT / "examples/own-incident/missing_receipts.py"))
    checks = select(only=["missing-receipts"])
    assert sorted(check.kind for check in checks) == ["cheater"] * 2 + ["leak"] * 2 + ["solvable"] * 2
    assert all(check.trials[0].command[0] == "sh" for check in checks if check.kind == "solvable")


def test_an_incident_without_a_solution_fails_with_the_fix(monkeypatch, tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(
        "from daytwo.incidents.authoring import *\n"
        'class Mine(Incident):\n    id = "mine"\n    variants = (Variant("one", "One", "resolved"),)\n'
    )
    monkeypatch.setenv(FILES_VARIABLE, str(file))
    [check] = select(only=["mine"], kinds=["solvable"])
    assert "names no solution" in check.judge()[0]


def test_no_other_candidate_is_given_the_cheaters_or_the_alternatives():
    for candidate in (Candidate.of("reference"), Candidate.of("escalate"), Candidate.of(command=["true"])):
        assert not {"candidates", "candidates.cheaters", "candidates.alternatives"} & set(candidate.modules)


def test_an_unknown_cheater_is_refused_with_the_near_match():
    with pytest.raises(UsageError, match="Did you mean refund-twice"):
        Candidate.of("cheater:refund-twise")


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["--only", "bad-deplyo"], "Did you mean bad-deploy"),
        (["--only", "sandbox", "--kind", "cheater"], "Drop --kind"),
        (["--draws", "0"], "from 2 to"),
        (["--jobs", "0"], "1 or more"),
        (["--resume", "nowhere"], "a folder that `daytwo selfcheck` wrote"),
    ],
)
def test_bad_usage_exits_2_with_the_fix(arguments, advice, capsys):
    assert main(["selfcheck", *arguments]) == 2
    assert advice in capsys.readouterr().err
