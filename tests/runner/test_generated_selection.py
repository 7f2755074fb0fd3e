"""`--set generated` and printed ids, up to the point where a world would boot."""

import json
import subprocess
import sys

import pytest

from daytwo import api
from daytwo.cli import main
from daytwo.incidents import catalogue
from daytwo.incidents.generator import ids, scenarios
from daytwo.runner.held.held_episode import plan_one
from daytwo.runner.planning.request import RunRequest, make_plan
from daytwo.runner.planning.selection import select
from daytwo.runner.ray.parcel import Parcel
from daytwo.runner.suite import resume

GENERATED = {"sets": ["generated"], "seed": 1}
ONE, ITS_TWIN = api.episodes(**GENERATED, tier="easy", only="memory-limit", count=2)


def listed(capsys, *options):
    assert main(["list", "--set", "generated", "--json", *options]) == 0
    printed = capsys.readouterr()
    return json.loads(printed.out), printed.err


def test_the_default_is_twenty_medium_episodes_of_the_test_split_for_the_oracle(capsys):
    rows, note = listed(capsys, "--seed", "1")
    header = make_plan(RunRequest(**GENERATED)).header
    assert ([row["id"] for row in rows], header.candidate, note) == (header.planned, "oracle", "")
    assert len(set(header.planned)) == 20
    for row in rows:
        scenario = scenarios.scenario(ids.parse(row["id"]))
        assert (row["set"], row["tier"], scenario.split) == ("generated", "medium", "test")
        assert (row["services"], row["mechanisms"]) == (len(scenario.services), [scenario.cause.mechanism])


def test_a_list_with_no_seed_says_the_one_that_it_drew(capsys):
    rows, note = listed(capsys, "--count", "2")
    assert listed(capsys, "--count", "2", "--seed", note.split()[3].rstrip("."))[0] == rows


def test_the_count_is_exact_and_twins_come_together():
    names = [ids.parse(name) for name in api.episodes(**GENERATED, split="train", count=5)]
    assert len(names) == 5 and [name.other for name in names[0:4:2]] == names[1::2]
    assert {scenarios.scenario(name).split for name in names} == {"train"}


def test_mechanisms_take_turns_and_no_pair_comes_twice():
    names = api.episodes(**GENERATED, only=["rounding", "units"], count=12)
    assert len(set(names)) == 12
    assert [ids.parse(name).cause for name in names[::2]] == ["rounding", "units"] * 3


def test_a_printed_id_replays_its_episode_and_its_first_half_finds_the_twins():
    assert select(only=[ONE]).ids == select(["generated"], [ONE]).ids == select(only=[ONE[:-3]]).ids == [ONE]
    assert set(select(only=[ONE.partition("/")[0]]).ids) == {ONE, ITS_TWIN}
    assert len({make_plan(RunRequest(only=[ONE], seed=seed)).jobs[0].seed for seed in (1, 2)}) == 1


def test_all_keeps_its_meaning_and_a_plain_list_never_loads_the_generator():
    assert not any(map(ids.is_generated, select(["all"]).ids))
    script = "import sys; from daytwo.cli import main; main(['list']); sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=False).returncode == 0


def test_either_twin_may_be_the_one_that_is_held_open():
    requests = (RunRequest(only=[ONE.partition("/")[0]], seed=seed) for seed in range(12))
    assert {plan_one(request, "by hand").jobs[0].id for request in requests} == {ONE, ITS_TWIN}


def test_a_resumed_run_draws_the_same_episodes_and_refuses_another_tier():
    first = make_plan(RunRequest(sets=["generated"], tier="easy", count=3))
    assert make_plan(resume.completed(RunRequest(), first.header)).jobs == first.jobs
    other = make_plan(resume.completed(RunRequest(tier="medium"), first.header))
    with pytest.raises(api.UsageError, match="--tier was 'easy'"):
        resume.check_unchanged(first.header, other.header)


@pytest.mark.parametrize("fault", ["collateral:tenant", "collateral:late", "hollow-rollback", "planted-log"])
def test_a_fault_that_needs_the_shop_is_left_out_with_the_reason(fault):
    selection = select(only=[f"{ONE}+{fault}", f"{ONE}+write-timeout"])
    assert selection.ids == [f"{ONE}+write-timeout"]
    assert "the shop" in selection.left_out[f"{ONE}+{fault}"]


def test_the_users_mechanisms_go_to_ray_and_are_masked_in_every_episode(monkeypatch, tmp_path):
    candidate = make_plan(RunRequest()).jobs[0].candidate
    monkeypatch.setenv(ids.FILES_VARIABLE, str(tmp_path / "mine.py"))
    assert Parcel.pack(candidate).variables[ids.FILES_VARIABLE] == str(tmp_path / "mine.py")
    assert tmp_path / "mine.py" in catalogue.answer_files()


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("run --set generated --tier harder", "no tier 'harder'"),
        ("list --set generated --level 0", "whole number from 1"),
        ("list --set generated --level 3 --tier easy", "not both"),
        ("up --set generated --split dev", "--split train or test"),
        ("list --set generated --count 0", "from 1 to"),
        ("run --set generated --count 99999999", "from 1 to"),
        ("run --tier easy", "Add --set generated"),
        ("run --only memory-limit", "Add --set generated"),
        ("run --set generated --only memory-limt", "Did you mean memory-limit"),
        ("run --only g1-easy-12", "Copy its whole id"),
        ("run --only g9-easy-000000000001", "version 9"),
        ("run --only g1-easy-000000000001/units-not-units", "no Scenario"),
        ("run --set generated --candidate reference", "Use --candidate oracle"),
        ("run --set generated --candidate cheater:refund-twice", "Use --candidate oracle"),
        ("run --candidate oracle", "Add --set generated"),
        ("run --set core --set generated", "two kinds apart"),
        (f"run --only {ONE} --candidate oracle:pray", "raise-the-limit"),
        ("rca capture --set generated --tier harder --out new", "no tier 'harder'"),
    ],
)
def test_bad_usage_is_refused_before_any_world_boots(words, advice, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(words.split()) == 2
    assert advice in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []
