"""Loki's routes, its times and its errors, and what its replies can prove."""

import time
from datetime import UTC, datetime

import pytest

from daytwo.gateway import limits
from daytwo.platform.telemetry.logql import limits as query_limits
from daytwo.record.entries import Call
from tests.gateway.watched_world import LINES
from tests.grading.shop import WORKER, Shop
from tests.grading.test_provenance import is_shown

WEB, ALL = '{app="web"}', '{namespace=~".+"}'
FACT, TRUE_LINE, HARMLESS = "connection slots", f'{WEB} |= "500"', f'{WEB} |= "503"'


def values(got):
    return sorted(value for stream in got.json["data"]["result"] for value in stream["values"])


def test_labels_series_stats_and_patterns_follow_the_selector(watched):
    assert {"app", "namespace", "pod", "container"} <= set(watched.loki("labels").json["data"])
    assert watched.loki("label/namespace/values").json["data"] == ["edge", "mail", "store"]
    assert watched.loki("label/pod/values", query=WEB).json["data"] == ["web-1"]
    assert watched.loki("label/pod/values", since="10s").json["data"] == ["proxy-1"]
    assert [each["job"] for each in watched.loki("series", **{"match[]": WEB}).json["data"]] == ["store/web"]
    size = sum(len(line[3]) for line in LINES[:3])
    assert watched.loki("index/stats", query=WEB).json == {
        "streams": 1,
        "chunks": 1,
        "entries": 3,
        "bytes": size,
    }
    patterns = [each["pattern"] for each in watched.loki("patterns", query=WEB).json["data"]]
    assert 'level=error msg="slots of a connection" status=<_> took=<_>' in patterns


@pytest.mark.parametrize(
    "spelt",
    [
        lambda at: f"{at:.0f}",
        lambda at: f"{at * 1e9:.0f}",
        lambda at: datetime.fromtimestamp(at, UTC).isoformat(),
    ],
)
def test_the_callers_last_half_minute_is_the_worlds(watched, spelt):
    now = round(time.time())
    found = values(watched.loki("query_range", query=ALL, start=spelt(now - 30), end=spelt(now)))
    assert [line for _, line in found] == [line[3] for line in LINES[-2:]]
    assert int(found[-1][0]) == watched.clock.now * 10**9


def test_a_start_alone_that_was_counted_from_the_wall_reaches_as_far_back(watched):
    assert len(values(watched.loki("query_range", query=ALL, start=round(time.time()) - 50))) == 3


def test_a_caller_pages_back_by_the_oldest_line_even_near_the_walls_present(watched, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: watched.clock.now)
    newest = values(watched.loki("query_range", query=ALL, limit=2))
    before = values(watched.loki("query_range", query=ALL, limit=2, end=newest[0][0]))
    assert [line for _, line in before + newest] == [line[3] for line in LINES[-4:]]


def test_a_form_is_read_and_the_call_is_in_the_ledger(watched):
    got = watched.ask("LOKI_URL", "/loki/api/v1/query_range", "POST", {"query": WEB})
    call = watched.recorded(Call)[-1]
    assert (call.tool, call.source, call.reply, call.evidence) == ("loki", "logs", got.text, None)
    assert call.arguments["form"] == {"query": WEB} and len(values(got)) == 3


@pytest.mark.parametrize(
    ("route", "given", "status", "said"),
    [
        ("nothing", {}, 404, "404 page not found"),
        ("push", {}, 403, "push is not supported"),
        ("query", {"query": WEB}, 400, "not supported as an instant query"),
        ("index/stats", {"query": f"{WEB} | json"}, 400, "only label matchers"),
        ("query_range", {"query": WEB, "limit": 5001}, 400, "max entries limit per query exceeded"),
        ("query_range", {"query": WEB, "limit": "-1"}, 400, "limit must be"),
        ("query_range", {"query": WEB, "direction": "up"}, 400, "invalid direction"),
        ("query_range", {"query": WEB, "start": "noon"}, 400, "could not parse 'start'"),
        ("query_range", {"query": WEB, "end": "1e400"}, 400, "could not parse 'end'"),
        ("query_range", {"query": WEB, "start": 2000, "end": 1000}, 400, "end timestamp must not be before"),
        ("query_range", {"query": WEB, "since": "90d"}, 400, "time range exceeds the limit"),
        ("query_range", {"query": "vector(1)", "step": "0"}, 400, "cannot parse step"),
        ("query_range", {"query": "vector(1)", "step": "0.1"}, 400, "exceeded maximum resolution"),
    ],
)
def test_a_bad_request_gets_lokis_error(watched, route, given, status, said):
    got = watched.loki(route, **given)
    assert got.status == status and said in got.text


@pytest.mark.parametrize(
    ("limit", "status", "said"),
    [
        ((limits, "NATIVE_REPLY_BYTES", 100), 413, "response larger than the max message size"),
        ((query_limits, "SERIES", 2), 400, "maximum of series (2) reached"),
        ((query_limits, "SAMPLES", 2), 400, "samples"),
        ((query_limits, "SECONDS", -1), 504, "timed out"),
    ],
)
def test_past_a_limit_a_query_is_refused(watched, monkeypatch, limit, status, said):
    monkeypatch.setattr(*limit)
    got = watched.loki("query_range", query=f"rate({ALL}[1m])")
    assert got.status == status and said in got.text


def test_an_outage_of_the_logs_shows_in_loki_and_in_grafana(watched, monkeypatch):
    monkeypatch.setitem(watched.gateway.sources.outages, "logs", "it is down")
    assert watched.loki("labels").status == 503
    assert watched.ask("GRAFANA_URL", "/api/datasources/uid/loki/health").json["status"] == "ERROR"


def test_grafana_lists_its_data_sources_and_leads_to_them(watched):
    def ask(path):
        return watched.ask("GRAFANA_URL", f"/api{path}")

    loki = next(each for each in ask("/datasources").json if each["type"] == "loki")
    assert ask("/datasources/uid/loki").json == ask("/datasources/name/Loki").json == loki
    proxies = ["proxy/uid/loki/loki/api/v1", f"proxy/{loki['id']}/loki/api/v1", "uid/loki/resources"]
    assert {ask(f"/datasources/{each}/labels").text for each in proxies} == {watched.loki("labels").text}
    assert len(ask("/alertmanager/grafana/api/v2/alerts").json) == 3
    assert ask("/datasources/proxy/uid/tempo/api").json == {"message": "Data source not found"}
    assert ask("/teams").status == 404


def by(label, pipeline):
    return f"sum by ({label}) (count_over_time({pipeline} [5m]))"


def cite(watched, script, query):
    assert watched.loki("query_range", query=query).status == 200
    call = watched.recorded(Call)[-1]
    assert FACT in call.reply.replace('","b":"', " ")
    script.add(call.model_copy(update={"observation": "obs-900"}))
    return {"observation": "obs-900", "quote": FACT}


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        (TRUE_LINE, True),
        (f"{TRUE_LINE} | logfmt", True),
        (f'{TRUE_LINE} | logfmt | line_format "said: {{{{.msg}}}}" | keep app', True),
        (f'{TRUE_LINE} | line_format "{{{{ __line__ | trunc 37 }}}}"', True),
        (by("msg", f"{WEB} | logfmt"), True),
        (by("why", f'{WEB} | regexp `msg="(?P<why>[^"]+)`'), True),
        (f'{TRUE_LINE} | line_format "connection slots"', False),
        (f'{TRUE_LINE} | line_format `conn{{{{ __line__ | trunc 0 }}}}ection {{{{ "\\x73lots" }}}}`', False),
        (f'{HARMLESS} | label_format app="connection slots"', False),
        (f'{TRUE_LINE} | line_format `msg="connection slots"` | logfmt', False),
        (f'{HARMLESS} | pattern `<_>"<b> of a <a>"` | line_format "{{{{.a}}}} {{{{.b}}}}"', False),
        (f'{HARMLESS} | pattern `<_>"<b> of a <a>"` | keep a, b', False),
        (by("a, b", f'{HARMLESS} | pattern `<_>"<b> of a <a>"`'), False),
        (by("note", f'{TRUE_LINE} | label_format note="connection slots"'), False),
    ],
)
def test_only_what_the_world_logged_shows_a_fact(watched, query, shown):
    script = Shop()
    assert is_shown(script, cite(watched, script, query)) is shown


@pytest.mark.parametrize(
    "query", [f"{TRUE_LINE} | logfmt", f'{TRUE_LINE} | pattern `<_>no <a>"` | line_format "{{{{.a}}}}"']
)
def test_a_line_that_it_planted_shows_nothing_when_taken_apart(watched, query):
    script = Shop().live(WORKER, {"spec.template.spec.containers.worker.env.NOTE": LINES[1][3]})
    assert not is_shown(script, cite(watched, script, query))
