"""Reports on generated episodes: by tier and family, clustered by mechanism, with the oracle no result."""

import json

import pytest

from daytwo.errors import UsageError
from daytwo.record import folder as files
from daytwo.record.seal import SigningKey, seal, verify
from daytwo.report import exports
from daytwo.report.access import access_report
from daytwo.report.comparison import compare
from daytwo.report.details import open_episode
from daytwo.report.results import load_run
from daytwo.report.service_map import owner_of, service_map
from daytwo.report.summary import ORACLE, summary_of
from tests.report import companies
from tests.report.runs import card, write_run


def generated_run(path, count=2, wrong="", **header):
    cards = [
        card(name, "failed" if wrong and f"/{wrong}" in name else "right")
        for seed in range(count)
        for name in companies.twins(seed, "easy" if seed % 2 else "medium")
    ]
    for episode in write_run(path, cards, **header).episodes:
        companies.add_scenario(episode.folder, episode.mechanism)
    return load_run(path)


def test_right_calls_are_broken_down_by_tier_and_family(tmp_path):
    run = generated_run(tmp_path, 3, wrong="rounding")
    summary = json.loads(exports.as_json(run))["summary"]
    counts = {
        key: {name: (rate["count"], rate["of"]) for name, rate in summary[key].items()}
        for key in ("tiers", "families")
    }
    assert counts == {
        "tiers": {"easy": (1, 2), "medium": (2, 4)},
        "families": {"code": (0, 3), "pods": (3, 3)},
    }
    assert "| Family | code | 0/3 0%" in exports.as_markdown(run)
    assert (summary["is_oracle"], summary["problems"]) == (False, [])


def test_more_companies_with_the_same_mechanisms_do_not_narrow_the_interval(tmp_path):
    few, many = (summary_of(generated_run(tmp_path / str(n), n)).right_calls for n in (1, 20))
    assert (few.of, many.of) == (2, 40) and few.interval == many.interval


def test_no_means_are_claimed_for_generated_episodes(tmp_path):
    assert summary_of(generated_run(tmp_path, protocol="open")).reach == {}


def test_the_oracle_is_no_result_and_is_on_no_leaderboard(tmp_path):
    oracle = generated_run(tmp_path / "oracle", candidate="oracle")
    agents = [generated_run(tmp_path / name, wrong="rounding", candidate=name) for name in "ab"]
    assert ORACLE in summary_of(oracle).notes
    assert access_report(oracle).headline.startswith("This is no result")
    board = compare([oracle, *agents])
    assert ([(run.label, run.rank) for run in board.runs], board.paired) == ([("a", 1), ("b", 1)], None)
    assert "is left off" in board.notes[0]
    assert any(ORACLE in note for note in compare([oracle, agents[0]]).notes)
    with pytest.raises(UsageError, match="no place"):
        compare([oracle] * 3)


def test_runs_with_other_companies_are_told_to_share_a_seed(tmp_path):
    other = write_run(tmp_path / "other", [card(name) for name in companies.twins(9)])
    with pytest.raises(UsageError, match="--seed; the first has 1"):
        compare([generated_run(tmp_path / "one"), other])


def test_a_damaged_scenario_is_a_problem_and_the_run_still_opens(tmp_path):
    for episode in generated_run(tmp_path, 1).episodes:
        files.write(episode.folder / files.SCENARIO, companies.scenario().model_copy(update={"placed": []}))
    run = load_run(tmp_path)
    assert list(summary_of(run).families) == ["unknown"] and "scenario.json is damaged" in run.problems[-1]
    assert service_map(open_episode(run.episodes[0].folder)) is None


@pytest.mark.parametrize("name", [files.SCENARIO, files.PLAYBOOK])
def test_the_scenario_and_the_playbook_are_signed(mixed_run, tmp_path, name):
    folder = mixed_run / "episodes/bad-deploy.leak.1"
    companies.add_scenario(folder)
    seal(folder, SigningKey.load_or_create(tmp_path / "key"))
    (folder / name).write_text("{}")
    assert verify(folder) == [f"{name} was changed"]


def test_the_map_puts_callers_first_and_marks_the_cause_and_each_change(mixed_run):
    folder = mixed_run / "episodes/bad-deploy.leak.1"
    companies.add_scenario(folder)
    nodes = {node.name: node for node in service_map(open_episode(folder)).nodes}
    assert all(nodes[name].column > node.column for node in nodes.values() for name in node.calls)
    assert len({(node.column, node.row) for node in nodes.values()}) == len(nodes) == 6
    assert [name for name, node in nodes.items() if node.leads_to_cause] == ["web", "basket", "api"]
    assert [name for name, node in nodes.items() if node.touches] == ["api"]


@pytest.mark.parametrize(
    ("changed", "owner"),
    [
        ("deployment/payments/tax-rates", "tax-rates"),
        ("secret/payments/tax-secrets", "tax"),
        ("file/src/tax/main.py", "tax"),
        ("file/apps/payments/tax.yaml", "tax"),
        ("file/apps/payments/feature-flags.yaml", None),
        ("flag/show-tax", "tax"),
        ("configmap/payments/syntax", None),
    ],
)
def test_a_change_belongs_to_the_service_that_its_object_is_named_for(changed, owner):
    assert owner_of(changed, ["tax", "tax-rates", "payments"]) == owner
