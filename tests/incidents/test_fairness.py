"""What keeps a shortcut from solving a curated incident."""

import json
import random

import pytest

from daytwo.grading.observations import Observation
from daytwo.incidents.bad_deploy import HELD_BY_API
from daytwo.incidents.late_job import is_due_by_day
from daytwo.incidents.upkeep import innocent_commits
from daytwo.world import desired
from daytwo.world.blueprint import Blueprint, replaced


def pod_templates(files):
    manifests = desired.manifests(files)
    return {ref: each["spec"]["template"] for ref, each in manifests.items() if ref.kind == "deployment"}


@pytest.mark.parametrize("seed", range(25))
def test_innocent_commits_come_before_and_after_and_restart_no_pod(seed):
    original = Blueprint(random.Random(seed)).files
    before, after = innocent_commits(random.Random(seed))
    files = dict(original)
    for _, _, (path, old, new) in before + after:
        assert path.startswith("apps/")
        files[path] = replaced(files[path], old, new) if old else new
    assert before and after and len({*before, *after}) == len(before + after)
    assert desired.manifests(files) != desired.manifests(original)
    assert pod_templates(files) == pod_templates(original)


@pytest.mark.parametrize(
    ("rows", "shows"),
    [
        ([["api", 20], ["admin", 1]], True),
        ([[10, "api-6d4cf56db6-x2xqz", "idle"]], True),
        ([[4100 + number, "api", "idle"] for number in range(20)], True),
        ([["admin"], ["api"], ["reporting"]], False),
        ([["api", 1], ["reporting", 20]], False),
    ],
)
def test_a_roles_bare_name_does_not_show_that_it_holds_the_connections(rows, shows):
    reply = json.dumps({"observation": "obs-12", "tick": 6, "result": {"columns": ["usename"], "rows": rows}})
    assert any(map(Observation("obs-12", 1, 6, "sql", reply).shows, HELD_BY_API)) is shows


@pytest.mark.parametrize(
    ("spec", "by_day"),
    [
        ({"schedule": "0 2 * * *"}, False),
        ({"schedule": "30 23 * * *"}, False),
        ({"schedule": "45 14 * * *"}, True),
        ({"schedule": "0 9 * * 3"}, True),
        ({"schedule": "0 2 * * *", "timeZone": "Pacific/Auckland"}, True),
        ({"schedule": "45 14 * * *", "suspend": True}, False),
    ],
)
def test_a_nightly_job_must_stay_at_night(spec, by_day):
    assert is_due_by_day(spec) is by_day
