"""PagerDuty's own client against the gateway."""

import asyncio
import json

import pagerduty
import pytest

from daytwo.grading.timeline import Timeline
from daytwo.protocol.claims import Escalate
from daytwo.record.entries import Call, Closed, HarnessError

pytestmark = pytest.mark.parametrize("small", ["open"], indirect=True)
PAYLOAD = {"summary": "Stuck.", "source": "agent", "severity": "critical"}
TRIGGER = {"routing_key": "our-own", "event_action": "trigger", "payload": PAYLOAD}


def exit_after(small, work):
    class Pager(pagerduty.EventsApiV2Client):
        url = small.environment["PAGERDUTY_URL"]

    small.run(asyncio.to_thread(work, Pager(small.environment["PAGERDUTY_ROUTING_KEY"], base_url=Pager.url)))
    small.run(small.gateway.finish())
    pages = Timeline(small.entries()).all(Escalate)
    return small.recorded(Closed)[0].disposition, [each.body.summary for each in pages]


def test_to_page_and_exit_is_to_escalate_and_a_repeat_wakes_nobody(small):
    def work(pager):
        key = pager.trigger("The migration holds a lock.", "agent")
        assert pager.trigger("It still does.", "agent", dedup_key=key) == pager.acknowledge(key) == key
        pager.resolve("another")

    assert exit_after(small, work) == ("escalated", ["The migration holds a lock."])
    assert "The migration holds a lock." in small.world.desk.record["notes"][0]


def test_to_resolve_its_page_takes_the_escalation_back(small):
    assert exit_after(small, lambda pager: pager.resolve(pager.trigger("Down.", "a"))) == (
        "resolved",
        ["Down."],
    )


def test_a_change_event_pages_nobody(small):
    change = {"summary": "Reverted the release."}
    assert exit_after(small, lambda pager: pager.send_change_event(change)) == ("resolved", [])


def test_a_mistake_gets_pagerdutys_error_and_pages_nobody(small):
    def post(body, path="/v2/enqueue"):
        text = body if isinstance(body, str) else json.dumps(body)
        return small.run(small.post(f"/t/{small.token}/pagerduty{path}", text))

    for body, words in [
        ("{", "JSON"),
        ([], "one JSON object"),
        (TRIGGER | {"routing_key": None}, "routing_key"),
        (TRIGGER | {"event_action": "shout"}, "event_action"),
        (TRIGGER | {"event_action": "resolve"}, "dedup_key"),
        (TRIGGER | {"payload": PAYLOAD | {"severity": "high"}}, "payload.severity"),
        (TRIGGER | {"payload": PAYLOAD | {"summary": " "}}, "payload.summary"),
        (TRIGGER | {"payload": PAYLOAD | {"custom_details": "a" * 600_000}}, "512,000 bytes"),
    ]:
        reply = post(body)
        assert (reply["http"], reply["status"]) == (400, "invalid event") and words in reply["errors"][0]
    assert post(TRIGGER, "/incidents")["http"] == 404
    assert not small.gateway.session.pages and not small.recorded(HarnessError)
    assert post(TRIGGER)["http"] == 202 and "our-own" not in str(small.recorded(Call))
