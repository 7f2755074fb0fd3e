"""What keeps a shortcut from solving a curated incident."""

import asyncio
import json
import random

import pytest

from daytwo.apps.shop.profile import PROFILE
from daytwo.grading.observations import Observation
from daytwo.incidents.curated.bad_deploy import HELD_BY_API
from daytwo.incidents.curated.late_job import is_due_by_day
from daytwo.incidents.curated.upkeep import amid_upkeep
from daytwo.platform.blueprint import edited
from daytwo.platform.delivery import desired
from tests.grading.shop import BLUEPRINT


def pod_templates(files):
    manifests = desired.manifests(PROFILE, files)
    return {ref: each["spec"]["template"] for ref, each in manifests.items() if ref.kind == "deployment"}


class History:
    def __init__(self, seed):
        self.draw, self.files, self.paths = random.Random(seed), dict(BLUEPRINT.files), []

    def commit(self, message, author, edit):
        self.files |= edited(self.files, [edit])
        self.paths.append(edit[0])

    @amid_upkeep
    async def stage(self):
        return len(self.paths)


@pytest.mark.parametrize("seed", range(25))
def test_innocent_commits_come_before_and_after_and_restart_no_pod(seed):
    history = History(seed)
    assert 0 < asyncio.run(history.stage()) < len(history.paths)
    assert all(path.startswith("apps/") for path in history.paths)
    assert desired.manifests(PROFILE, history.files) != desired.manifests(PROFILE, BLUEPRINT.files)
    assert pod_templates(history.files) == pod_templates(BLUEPRINT.files)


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
