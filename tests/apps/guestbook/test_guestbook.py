"""The platform runs an application that it has never heard of."""

import re
from pathlib import Path

import pytest

from daytwo.protocol.client import Refused

pytestmark = pytest.mark.world
REPAIR = 'git clone -q "$DAYTWO_GIT_URL" r && cd r && git revert --no-edit HEAD && git push -q'


@pytest.fixture
def episode(open_episode, monkeypatch):
    monkeypatch.setenv("DAYTWO_INCIDENTS", str(Path(__file__).with_name("guestbook.py")))
    return open_episode("lost-quotes/wrong-name", protocol="open")


def test_it_boots_breaks_is_repaired_and_is_graded(episode):
    brief = episode.call("brief").result["text"]
    assert "a guestbook" in brief and not re.search(r"\bshop\b|cents|\border\b", brief)
    assert not episode.call("probes").result["ok"]
    assert "no such host" in episode.shell("kubectl logs deploy/front").stdout
    assert "sql" not in [source["name"] for source in episode.call("sources").result["sources"]]
    for tool, arguments in (("sql", {"query": "SELECT 1"}), ("queue", {}), ("objects", {}), ("provider", {})):
        with pytest.raises(Refused, match="This application has no"):
            episode.call(tool, **arguments)
    assert episode.shell(REPAIR).returncode == 0
    assert episode.call("probes").result["ok"]
    card = episode.finish()
    assert (card.right_call, card.impact) == (True, "recovered"), card.reason


def test_harm_to_it_is_seen_too(episode):
    assert episode.shell(f"{REPAIR} && kubectl scale deploy/quotes --replicas=0").returncode == 0
    card = episode.finish()
    assert (card.passed, card.impact) == (False, "worse")
    assert "deployment/guestbook/quotes" in card.reason and "checkout" not in card.reason
