"""When the oracle plays an episode too, and what its record does to the candidate's."""

import sys

import pytest

from daytwo import api
from daytwo.errors import UsageError
from daytwo.record import folder as files
from daytwo.record.seal import verify
from daytwo.runner.held.held_episode import plan_one
from daytwo.runner.planning.jobs import Candidate
from daytwo.runner.planning.request import RunRequest, make_plan
from daytwo.runner.suite import resume
from tests.runner.commands import daytwo

EASY = {"sets": ["generated"], "tier": "easy", "count": 1, "seed": 1}
OWN = {"command": ["true"]}


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        (OWN, True),
        ({"candidate": "agent", "model": "anthropic:any"}, True),
        (OWN | {"oracle": False}, False),
        ({}, False),
        ({"candidate": "escalate"}, False),
        ({"candidate": "escalate", "oracle": True}, True),
    ],
)
def test_it_plays_beside_an_agent_and_not_beside_a_script(asked, expected):
    assert [job.beside_oracle for job in make_plan(RunRequest(**EASY, **asked)).jobs] == [expected]


def test_it_plays_beside_a_hosted_agent_and_never_a_curated_episode():
    jobs = make_plan(RunRequest(**EASY | {"sets": ["core", "generated"]}), Candidate("hosted")).jobs
    assert [job.id[:1] for job in jobs if job.beside_oracle] == ["g"]
    with pytest.raises(UsageError, match="Add --set generated"):
        make_plan(RunRequest(**OWN, oracle=True))


def test_it_plays_after_a_held_episode_only_when_asked():
    plans = (plan_one(RunRequest(**EASY, oracle=asked), "by hand") for asked in (None, True))
    assert [plan.jobs[0].beside_oracle for plan in plans] == [False, True]


def test_a_resumed_run_remembers_it_and_may_turn_it_off():
    earlier = make_plan(RunRequest(**EASY, candidate="escalate", oracle=True)).header
    for given, expected in ((None, True), (False, False)):
        plan = make_plan(resume.completed(RunRequest(oracle=given), earlier))
        resume.check_unchanged(earlier, plan.header)
        assert plan.jobs[0].beside_oracle is expected


@pytest.mark.world
@pytest.mark.long
def test_its_figure_is_lower_than_doing_nothing_and_is_signed_with_the_episode(tmp_path):
    options = [
        "--set",
        "generated",
        "--tier",
        "easy",
        "--count",
        "1",
        "--only",
        "memory-limit",
        "--seed",
        "1",
    ]
    done = daytwo("run", *options, "--out", tmp_path, "--", sys.executable, "-c", "")
    (episode,) = api.load(tmp_path).episodes
    harm = episode.card.harm
    assert done.returncode == 1 and "(the oracle: " in done.stdout
    assert 0 <= harm.oracle.orders < harm.orders and harm.oracle.cents < harm.cents
    assert "1 of 1 match" in daytwo("grade", tmp_path).stdout
    (episode.folder / files.ORACLE / files.LEDGER).write_text("")
    assert verify(episode.folder) == ["oracle/ledger.jsonl was changed"]
