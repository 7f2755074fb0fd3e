import json

import pytest

from tests.rca.samples import START, stamp, write

ERROR = "deadlock detected for ann@example.com"
CHAIN = ("web", "cart", "stock")


def spans(failing=True, stock_milliseconds=10):
    """Twelve requests down the chain. The later half fail, or are slower, at its end."""
    for number in range(12):
        late = number >= 6
        for depth, service in enumerate(CHAIN):
            yield {
                "trace_id": f"{number:032x}",
                "span_id": f"{number}s{depth}",
                "parent_id": f"{number}s{depth - 1}" if depth else "",
                "service": service,
                "name": "reserve",
                "start": START.timestamp() + 60 * number,
                "duration_ms": (stock_milliseconds if late else 10) + 5 * (2 - depth),
                "error": (ERROR if service == "stock" else "true") if late and failing else "",
            }


def otlp(span):
    start = int(span["start"] * 1e9)
    own = {
        "traceId": span["trace_id"],
        "spanId": span["span_id"],
        "parentSpanId": span["parent_id"],
        "name": "reserve",
    }
    own |= {"startTimeUnixNano": str(start), "endTimeUnixNano": str(start + span["duration_ms"] * 10**6)}
    own["status"] = {"code": 2, "message": span["error"]} if span["error"] else {}
    resource = {"attributes": [{"key": "service.name", "value": {"stringValue": span["service"]}}]}
    return {"resource": resource, "scopeSpans": [{"spans": [own]}]}


def jaeger(span):
    tags = {"error": True, "otel.status_description": span["error"]} if span["error"] else {}
    own = {
        "traceID": span["trace_id"],
        "spanID": span["span_id"],
        "operationName": "reserve",
        "processID": "p1",
    }
    own |= {"startTime": span["start"] * 1e6, "duration": span["duration_ms"] * 1000}
    own["references"] = [{"refType": "CHILD_OF", "spanID": span["parent_id"]}]
    own["tags"] = [{"key": key, "value": value} for key, value in tags.items()]
    return {"spans": [own], "processes": {"p1": {"serviceName": span["service"]}}}


def zipkin(span):
    own = {
        "traceId": span["trace_id"],
        "id": span["span_id"],
        "parentId": span["parent_id"],
        "name": "reserve",
    }
    own |= {"timestamp": span["start"] * 1e6, "duration": span["duration_ms"] * 1000}
    return own | {
        "localEndpoint": {"serviceName": span["service"]},
        "tags": {"error": span["error"]} if span["error"] else {},
    }


FORMS = {
    "list": json.dumps,
    "lines": lambda listed: "".join(json.dumps(each) + "\n" for each in listed),
    "CSV": lambda listed: "\n".join(
        ",".join(map(str, row)) for row in [listed[0], *(each.values() for each in listed)]
    ),
    "OTLP": lambda listed: json.dumps({"resourceSpans": list(map(otlp, listed))}),
    "Jaeger": lambda listed: json.dumps({"data": list(map(jaeger, listed))}),
    "Zipkin": lambda listed: json.dumps([list(map(zipkin, listed))]),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_deepest_failure_is_blamed_and_redacted(rca, tmp_path, form):
    path = write(tmp_path, FORMS[form](list(spans())))
    result = rca("analyze", path, "--json", "-").json
    [issue] = result["issues"]
    assert (issue["component"], issue["affected_services"]) == ("stock", ["stock", "cart", "web"])
    assert (issue["onset"], result["input"]["files"][0]["entries"]) == (stamp(360), 36)
    assert "blocked on a lock" in issue["root_cause"]
    digest = rca("analyze", path, "--dry-run").out
    assert "deadlock detected for <EMAIL_1>" in digest
    assert "cart > stock; web > cart" in digest
    assert "ann@" not in json.dumps(result)


@pytest.mark.parametrize("form", FORMS)
def test_added_time_is_put_on_the_span_that_spends_it(rca, tmp_path, form):
    path = write(tmp_path, FORMS[form](list(spans(failing=False, stock_milliseconds=800))))
    [issue] = rca("analyze", path, "--json", "-").json["issues"]
    assert (issue["component"], "from 10 to 800 ms" in issue["root_cause"]) == ("stock", True)


def table(listed, duration, spelt):
    """As a spreadsheet saves it, with words for names and a total."""
    header = f"Trace ID;Span ID;Parent ID;Service;Name;Start;{duration};Error"
    rows = [
        ";".join(map(str, (each | {"duration_ms": spelt(each["duration_ms"])}).values())) for each in listed
    ]
    return "\n".join([header, *rows, "Total;;;;;;999;"])


@pytest.mark.parametrize(
    ("duration", "spelt"),
    [
        ("Duration (ms)", "{},0".format),
        ("Duration", "{},0 ms".format),
        ("Duration", lambda milliseconds: f"{milliseconds * 1000:,}"),
        ("Duration", lambda milliseconds: f"{milliseconds * 1000:_}".replace("_", " ")),
    ],
)
def test_a_spreadsheets_durations_keep_their_size(rca, tmp_path, duration, spelt):
    path = write(tmp_path, table(spans(failing=False, stock_milliseconds=800), duration, spelt))
    result = rca("analyze", path, "--json", "-").json
    assert "from 10 to 800 ms" in result["issues"][0]["root_cause"]
    [file] = result["input"]["files"]
    assert (file["entries"], file["notes"]) == (36, {"a row with no trace or span id was left out": 1})


def test_a_spreadsheets_errors_count_though_its_durations_cannot_be_read(rca, tmp_path):
    result = rca("analyze", write(tmp_path, table(spans(), "Duration", lambda _: "#N/A")), "--json", "-").json
    assert result["issues"][0]["component"] == "stock"
    assert result["input"]["files"][0]["notes"]["a duration that is not a number was read as 0"] == 36


def test_sound_traces_are_quiet(rca, tmp_path):
    assert "No cause found" in rca("analyze", write(tmp_path, json.dumps(list(spans(failing=False))))).out
