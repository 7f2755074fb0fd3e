"""The search of pods finds what is there to find. The selfcheck runs it against the harness's own secrets."""

import asyncio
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
