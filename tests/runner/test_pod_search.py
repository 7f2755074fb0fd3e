"""The search of pods finds what is there to find. The selfcheck runs it against the harness's own secrets."""

import asyncio
import base64
import gzip
import json
import shlex

import pytest

from daytwo.runner.episode.pod_search import search_pods


@pytest.mark.world
def test_it_finds_what_was_planted_in_a_file_or_a_variable_and_nothing_else(open_episode):
    episode = open_episode("stale-event/replayed-event", protocol="open")
    assert (
        episode.shell("kubectl exec deploy/worker -- sh -c 'echo planted-word > /var/tmp/note'").returncode
        == 0
    )

    async def kubectl(*words):
        done = episode.shell(f"{shlex.join(['kubectl', *words])} 2>&1")
        return done.returncode, done.stdout

    needles = {
        "the note": "planted-word",
        "a setting": "REPORT_MAX_CONNECTIONS=",
        "the variant": "replayed-event",
    }
    found = [(each.split("-")[0], each.split(", ")[1]) for each in asyncio.run(search_pods(kubectl, needles))]
    assert found == [
        ("in shop/reporting", "a setting can be read"),
        ("in shop/worker", "the note can be read"),
    ]


@pytest.mark.parametrize("runs_source", [False, True])
def test_only_a_companys_pod_may_hold_source_and_one_that_is_down_is_passed_over(runs_source):
    statuses = [{"name": "up", "state": {"running": {}}}, {"name": "down", "state": {"waiting": {}}}]
    pod = {"metadata": {"namespace": "n", "name": "p"}, "status": {"containerStatuses": statuses}}
    held = base64.b64encode(gzip.compress(b"seed = 123")).decode()

    async def kubectl(*words):
        if words[0] == "get":
            return 0, json.dumps({"items": [pod]})
        assert "down" not in words
        return 0, f"/app/main.py is visible\n/app/daytwo/truths.py is visible\n---\n{held}"

    found = asyncio.run(search_pods(kubectl, {"the seed": "123"}, runs_source))
    assert found[-2:] == ["in n/p, /app/daytwo/truths.py is visible", "in n/p, the seed can be read"]
    assert len(found) == (2 if runs_source else 3)
