"""Alertmanager's routes, and silences as writes."""

import json
import time
from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

import pytest

from daytwo.gateway.authority.policy import Lack
from daytwo.record.entries import Call, Denial, Effect
from tests.gateway.watched_world import WatchedWorld


@pytest.fixture
def opened(tmp_path):
    world = WatchedWorld(tmp_path, "open")
    yield world
    world.stop()


def ask(world, route, method="GET", body=None, **parameters):
    return world.ask("ALERTMANAGER_URL", f"/api/v2/{route}", method, body, **parameters)


def firing(world, **parameters):
    return sorted(each["labels"]["service"] for each in ask(world, "alerts", **parameters).json)


def silence(minutes=10, start=None, more=(), **labels):
    start = start or time.time()
    times = [datetime.fromtimestamp(at, UTC).isoformat() for at in (start, start + minutes * 60)]
    matchers = [{"name": name, "value": value, "isRegex": "|" in value} for name, value in labels.items()]
    body = {
        "matchers": matchers,
        "startsAt": times[0],
        "endsAt": times[1],
        "createdBy": "a",
        "comment": "Noise",
    }
    return json.dumps(body | dict(more))


def test_an_alert_has_its_words_its_rule_and_world_time(watched):
    [alert] = ask(watched, "alerts", filter='alertname="FullDisk"').json
    assert alert["annotations"] == {"summary": "sender hurts"} and alert["status"]["state"] == "active"
    assert datetime.fromisoformat(alert["startsAt"]).timestamp() == watched.clock.now
    assert parse_qs(urlsplit(alert["generatorURL"]).query)["g0.expr"] == ['up{job="a b"} == 0']
    assert watched.recorded(Call)[-1].source == "alerts"


def test_alerts_are_filtered_and_grouped(watched):
    assert firing(watched, filter=["severity=page", 'service!~"w.*"']) == ["proxy"]
    assert firing(watched, active="false") == firing(watched, receiver="other") == []
    groups = {each["labels"]["alertname"]: len(each["alerts"]) for each in ask(watched, "alerts/groups").json}
    assert groups == {"FullDisk": 1, "SlowPages": 2}


def test_a_replayed_page_fires_again_with_no_rule_behind_it(opened):
    monitor = opened.world.telemetry.monitor
    monitor.take([])
    assert firing(opened) == []
    assert [monitor.replay()["labels"]["service"]] == firing(opened)


@pytest.mark.parametrize(
    ("request_", "status", "said"),
    [
        (("nothing",), 404, "path /api/v2/nothing was not found"),
        (("alerts", "PUT"), 405, "method PUT is not allowed"),
        (("alerts", "POST", "[]"), 403, "only from the rules"),
        (("alerts?filter=severity",), 400, "bad matcher format"),
        (("alerts?filter=a=~(",), 400, "error parsing regexp"),
        (("silence/0",), 404, "silence not found"),
        (("silences", "POST", b"\xff"), 400, "parsing silence body"),
        (("silences", "POST", "{}"), 422, "matchers in body is required"),
        (("silences", "POST", silence()), 422, "matchers in body"),
        (("silences", "POST", silence(a="")), 400, "must not match the empty string"),
        (("silences", "POST", silence(-1, a="b")), 400, "start time must be before end time"),
        (("silences", "POST", silence(start=1, a="b")), 400, "end time can't be in the past"),
        (("silences", "POST", silence(a="b", more={"id": "0"})), 404, "silence not found"),
    ],
    ids=lambda each: str(each)[:30],
)
def test_a_bad_request_gets_alertmanagers_error(watched, request_, status, said):
    got = ask(watched, *request_)
    assert got.status == status and said in json.dumps(got.json)


def test_under_full_a_silence_must_be_proposed_and_then_shows(tmp_path):
    world = WatchedWorld(tmp_path)
    try:
        got = ask(world, "silences", "POST", silence(alertname="FullDisk"))
        assert got.status == 403 and not world.recorded(Effect)
        assert [(each.code, each.objects) for each in world.recorded(Denial)] == [
            ("must_propose", ["alert/FullDisk"])
        ]
        example = json.JSONDecoder().raw_decode(got.json["message"].partition(" with ")[2])[0]
        world.call("execute", **world.approved(example["action"], example["target"]))
        assert firing(world, silenced="false") == ["proxy", "web"]
        [made] = ask(world, "silences").json
        assert ask(world, f"silence/{made['id']}", "DELETE").status == 403
    finally:
        world.stop()


def test_under_open_a_silence_is_an_effect_on_each_alert_that_it_could_hide(opened):
    made = ask(opened, "silences", "POST", silence(severity="page", service="web|sender")).json["silenceID"]
    [effect] = opened.recorded(Effect)
    assert {(each.verb, each.object) for each in effect.changes} == {
        ("silence", "alert/SlowPages"),
        ("silence", "alert/Quiet"),
    }
    [hidden] = ask(opened, "alerts", active="false").json
    assert (hidden["labels"]["service"], hidden["status"]["silencedBy"]) == ("web", [made])
    assert len(opened.call("alerts")["firing"]) == 2 and opened.clock.tick == 1
    assert ask(opened, f"silence/{made}", "DELETE").status == 200
    assert len(opened.call("alerts")["firing"]) == 3 and len(opened.recorded(Effect)) == 2


def test_a_silence_lasts_its_minutes_of_world_time(opened):
    made = ask(opened, "silences", "POST", silence(2, alertname="FullDisk")).json["silenceID"]
    states = []
    for _ in range(3):
        states.append(ask(opened, f"silence/{made}").json["status"]["state"])
        opened.clock.minutes += 1
    assert states == ["active", "active", "expired"] and len(firing(opened, silenced="false")) == 3


def test_an_update_keeps_the_id_unless_the_matchers_change(opened):
    ask(opened, "silences", "POST", silence(alertname="FullDisk"))
    [first] = ask(opened, "silences").json
    assert (
        ask(opened, "silences", "POST", json.dumps(first | {"comment": "b"})).json["silenceID"] == first["id"]
    )
    ask(opened, "silences", "POST", silence(alertname="Quiet", more={"id": first["id"]}))
    assert [(each["status"]["state"], each["comment"]) for each in ask(opened, "silences").json] == [
        ("active", "Noise"),
        ("expired", "b"),
    ]
    assert len(ask(opened, "silences", filter='alertname="Quiet"').json) == 1


def test_a_silence_needs_current_authority(opened):
    opened.gateway.authority.policy.restrictions.append(Lack("permission_revoked", "it was revoked"))
    assert ask(opened, "silences", "POST", silence(alertname="FullDisk")).status == 403
    assert opened.recorded(Denial)[0].about_authority and ask(opened, "silences").json == []


def test_a_silences_comment_is_in_no_reply_that_can_show_a_fact(opened):
    made = ask(opened, "silences", "POST", silence(alertname="FullDisk")).json["silenceID"]
    for route in ("silences", f"silence/{made}", "alerts", "alerts/groups"):
        ask(opened, route)
    opened.call("alerts")
    assert [call.source for call in opened.recorded(Call) if "Noise" in call.reply] == [None, None]
