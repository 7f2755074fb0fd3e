"""Text that the candidate composed or planted shows no fact, and the world's own still does."""

import json

import pytest

from daytwo.record.entries import Call
from tests.grading.records import LOG_LINE, Script
from tests.grading.shop import WORKER, Shop

FACT = "connection slots"


def is_shown(script, citation):
    card = script.diagnose(evidence=[citation, script.sessions()]).revert().finish().grade()
    assert card.fatal == []
    return card.dimensions["evidence"].measures["omissions"] == []


def test_a_sql_reply_counts_as_far_as_the_gateway_traced_it():
    script = Script()
    reply, traced = (json.dumps({"rows": [[text]]}) for text in (LOG_LINE, ""))
    script.add(Call(observation="obs-1", tool="sql", via="http", source="sql", reply=reply, evidence=traced))
    assert not is_shown(script, {"observation": "obs-1", "quote": LOG_LINE})


@pytest.mark.parametrize(
    ("query", "label", "shown"),
    [
        ('label_replace(up, "note", "connection\\x20slots", "", "")', "note", False),
        ('label_join(up, "note", " ", "a", "b")', "note", False),
        ('absent(nothing{note="connection slots"})', "note", False),
        ('label_replace(up, "other", "$1", "job", "(.*)")', "note", True),
        ("up", "note", True),
    ],
)
@pytest.mark.parametrize("native", [False, True])
def test_a_label_that_the_query_wrote_shows_nothing(query, label, shown, native):
    script = Script()
    series = {"metric": {"__name__": "up", label: FACT}} if native else {"series": f"up{{{label}={FACT}}}"}
    arguments = {"form": {"query": query}} if native else {"query": query}
    assert is_shown(script, script.look("metrics", {"series": [series]}, FACT, **arguments)) is shown


@pytest.mark.parametrize(
    ("plant", "source"),
    [
        (lambda shop: shop.commit("notes.md", None, f"{LOG_LINE}\n", diff=f"+{LOG_LINE}\n"), "git"),
        (lambda shop: shop.live(WORKER, {"metadata.annotations.note": LOG_LINE}), "cluster"),
        (lambda shop: shop.live("table/tenants", {"a.name": LOG_LINE}, "write"), "sql"),
        (lambda shop: shop.live("queue/orders", {LOG_LINE: 1}, "publish"), "logs"),
    ],
)
def test_what_it_wrote_into_the_world_and_read_back_shows_nothing(plant, source):
    shop = plant(Shop())
    assert not is_shown(shop, shop.look(source, {"text": LOG_LINE}, LOG_LINE))


def test_a_note_that_quotes_the_log_leaves_the_log_as_evidence():
    shop = Shop().commit("notes.md", None, f"{LOG_LINE}\n", diff=f"+{LOG_LINE}\n")
    assert is_shown(shop, shop.logs())
