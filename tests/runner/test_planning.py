import json

import pytest

from daytwo.cli import main
from daytwo.runner.planning.request import RunRequest, make_plan
from daytwo.runner.planning.selection import select


def test_the_default_is_the_core_set_and_a_prefix_narrows_it():
    core, twins = select().ids, select(only=["bad-deploy"]).ids
    assert len(twins) == 2 and set(twins) <= set(core)
    assert not any("+" in name for name in core)
    assert select(only=["bad-deploy", twins[0]]).ids == twins


def test_a_fault_is_named_by_flag_or_in_the_id():
    name = select(only=["bad-deploy"]).ids[0]
    expected = [f"{name}+approval-expiry"]
    assert select(only=[name], faults=["approval-expiry"]).ids == select(only=expected).ids == expected


def test_every_episode_and_round_has_a_seed_of_its_own_whatever_else_is_selected():
    whole = make_plan(RunRequest(seed=5, repeat=3)).jobs
    assert len({job.seed for job in whole}) == len(whole)
    part = make_plan(RunRequest(seed=5, repeat=3, only=["bad-deploy"])).jobs
    assert len(part) == 6 and all(job in whole for job in part)


def test_the_order_follows_the_seed():
    orders = [[job.id for job in make_plan(RunRequest(seed=seed, repeat=9)).jobs] for seed in (1, 1, 2)]
    assert orders[0] == orders[1] != orders[2]


def test_no_credential_reaches_the_runs_header(monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "from-the-environment")
    command = ["agent", "--api-key", "on-the-command-line", "from-the-environment"]
    header = make_plan(RunRequest(command=command, env=["MY_TOKEN", "PLAIN=in-a-variable"])).header
    assert not any(text in header.model_dump_json() for text in ("-the-", "in-a-variable"))


def test_the_list_has_the_public_shape(capsys):
    assert main(["list", "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)
    assert {tuple(row) for row in rows} == {("id", "set", "title")}
    assert [row["id"] for row in rows if row["set"] == "core"] == select().ids


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("run --only bad-delpoy", "Did you mean bad-deploy"),
        ("run --set cor", "Did you mean core"),
        ("run --fault aproval-expiry", "approval-expiry"),
        ("run --candidate referense", "Did you mean reference"),
        ("run --reapet 2", "Did you mean --repeat"),
        ("run bad-deploy", "--only bad-deploy"),
        ("run --", "no command follows"),
        ("run --repeat 0", "1 or more"),
        ("run --repeat 99999999", "at most"),
        ("run --jobs 0", "between 1"),
        ("run --timeout nan", "above 0"),
        ("run --budget-usd -1", "0 or more"),
        ("run --write-back", "--protocol open"),
        ("run --env NOT_SET_ANYWHERE", "Export it"),
        ("run --mount nowhere", "exists"),
        ("run --json - --junit -", "only one report"),
        ("run --json .", "cannot write"),
        ("run --out ..", "in use"),
        ("run --resume nowhere", "cannot resume"),
        ("up --env-file nowhere/env", "cannot write"),
        ("serve --webhook agent", "takes the agent's URL"),
        ("serve --webhook http://127.0.0.1:9 --host 0.0.0.0", "--tls-cert"),
    ],
)
def test_bad_usage_names_the_fix_and_leaves_nothing(words, advice, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(words.split()) == 2
    assert advice in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []
