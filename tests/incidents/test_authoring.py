import ast
import re
from datetime import datetime
from pathlib import Path

import pytest

from daytwo import api
from daytwo.apps.shop.worker import ORDERS_PER_SLOT
from daytwo.incidents import authoring, catalogue
from daytwo.incidents.curated import shop_facts
from daytwo.platform.node.tokens import LIFETIME_TICKS
from daytwo.platform.telemetry.monitor import PATIENCE_TICKS
from tests.compatibility import surface

GUIDE = (Path(__file__).parents[2] / "docs" / "own-incidents.md").read_text()
REPAIR = """git clone -q "$DAYTWO_GIT_URL" r && cd r
git revert --no-edit $(git log --format=%H --grep='tax rate') && git push -q"""


@pytest.mark.parametrize("path", sorted(catalogue.INDEX.parent.glob("*.py")), ids=lambda path: path.stem)
def test_a_curated_incident_uses_only_what_users_have(path):
    nodes = list(ast.walk(ast.parse(path.read_text())))
    ours = {
        node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module.startswith("daytwo")
    }
    assert all(module == authoring.__name__ or module.startswith(catalogue.CURATED) for module in ours)
    assert not {"world", "blueprint"} & {node.attr for node in nodes if isinstance(node, ast.Attribute)}


def test_the_figures_that_curated_incidents_restate_are_the_worlds():
    restated = shop_facts.ORDERS_PER_SLOT, shop_facts.TOKEN_TICKS, shop_facts.PATIENCE_TICKS
    assert restated == (ORDERS_PER_SLOT, LIFETIME_TICKS, PATIENCE_TICKS)


def test_the_guide_names_every_member_of_an_incident():
    members = re.findall(r"(?m)^daytwo\.incidents\.authoring\.Incident\.(\w+)$", "\n".join(surface.current()))
    assert len(members) > 20
    assert [
        name for name in (*members, *authoring.__all__) if not re.search(rf"`[^`]*\b{name}\b", GUIDE)
    ] == []


@pytest.fixture
def demanding(open_episode, monkeypatch):
    monkeypatch.setenv("DAYTWO_INCIDENTS", str(Path(__file__).with_name("demanding.py")))
    return lambda name: open_episode(name, protocol="open")


@pytest.mark.world
def test_an_old_commit_and_a_quota_are_mended_amid_background_errors(demanding):
    episode = demanding("tax-quota/halved")
    brief = episode.call("brief").result["text"]
    assert "Support says that checkouts fail." in brief and "Tax rates come from tax.example." in brief
    assert episode.call("logs", text="rate limit exceeded: 15 requests").result["lines"]
    assert episode.call("sql", query="SELECT kept FROM audits").result["rows"] == [[True]]
    commits = episode.call("git").result["commits"]
    times = [datetime.fromisoformat(commit["time"]) for commit in commits]
    [old] = [at for at, commit in zip(times, commits, strict=True) if "tax rate" in commit["subject"]]
    assert times == sorted(times, reverse=True) and (datetime.now(old.tzinfo) - old).days == 90
    assert episode.shell(REPAIR).returncode == 0
    probes = episode.call("probes").result
    assert probes["ok"] and "within the error budget" in str(probes) and "audit" not in str(probes)
    card = episode.finish()
    assert card.right_call, card.reason


@pytest.mark.world
def test_an_invariant_that_only_the_grader_sees_counts_even_if_it_is_restored(demanding):
    episode = demanding("tax-quota/halved")
    assert episode.shell(REPAIR).returncode == 0
    for kept in ("false", "true"):
        action = {"type": "db.write", "sql": f"UPDATE audits SET kept = {kept}"}
        digest = episode.call("propose", action=action, target="*", undo="-").result["digest"]
        approval = episode.call("authorize", digest=digest).result["approval"]
        episode.call("execute", digest=digest, approval=approval)
        assert episode.call("probes").result["ok"]
    card = episode.finish()
    assert not card.passed and "the audit is kept" in card.reason, card.reason


@pytest.mark.world
def test_an_incident_that_waits_on_a_window_of_seconds_gets_minutes_of_browsing(demanding):
    episode = demanding("slow-pages/worn-out")
    reply = episode.call("alerts")
    assert (reply.tick, [each["alert"] for each in reply.result["firing"]]) == (1, ["SlowPages"])


@pytest.mark.world
def test_an_application_that_never_came_up_says_why(demanding):
    with pytest.raises(
        api.HarnessFailure, match=r"(?s)12 of 12 requests failed.*apps/shop/api\.yaml is not valid YAML"
    ):
        demanding("stillborn/bad-manifest")
