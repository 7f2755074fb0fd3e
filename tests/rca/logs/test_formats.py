import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daytwo.rca.logs.record import FileSummary
from daytwo.rca.logs.times import Clock, find_zone
from tests.rca.samples import START, read, write

T, NOW = "2026-03-14T09:00:00Z", START.timestamp()
NANOS = str(int(NOW) * 10**9)
OTLP = {
    "resourceLogs": [
        {
            "resource": {"attributes": [{"key": "service.name", "value": {"stringValue": "pay"}}]},
            "scopeLogs": [
                {
                    "logRecords": [
                        {"timeUnixNano": NANOS, "severityNumber": 17, "body": {"stringValue": "it broke"}}
                    ]
                }
            ],
        }
    ]
}
RECORD = {"@timestamp": T, "log": {"level": "error"}, "service": {"name": "pay"}, "message": "it broke"}
LOKI = {
    "status": "success",
    "data": {"result": [{"stream": {"app": "pay"}, "values": [[NANOS, "ERROR it broke"]]}]},
}
NAMING_THE_SERVICE = {
    "json": json.dumps(RECORD),
    "json array": json.dumps([RECORD], indent=2),
    "pretty json": json.dumps(RECORD, indent=2),
    "pino": json.dumps(
        {"level": 50, "time": NOW * 1000, "pid": 1, "hostname": "h", "name": "pay", "msg": "it broke"}
    ),
    "logfmt": f'ts={T} level=error service=pay msg="it broke"',
    "logfmt unquoted": f"ts={T} msg=it broke level=error service=pay",
    "syslog": "Mar 14 09:00:00 host1 pay[12]: error: it broke",
    "rfc 5424": f"<131>1 {T} host1 pay 12 - - it broke",
    "kubectl prefix": f"[pod/pay-7d9f8c6b5-x2k4q/main] {T} ERROR it broke",
    "compose": f"\x1b[36mpay-1  |\x1b[0m {T} \x1b[31mERROR\x1b[0m it broke",
    "otlp": json.dumps(OTLP),
    "otlp pretty": json.dumps(OTLP, indent=1),
    "elasticsearch": json.dumps(
        {"took": 3, "hits": {"total": {"value": 1}, "hits": [{"_id": "a", "_source": RECORD}]}}
    ),
    "elasticdump": json.dumps({"_index": "logs", "_source": RECORD}),
    "loki": json.dumps(LOKI),
    "logcli": json.dumps({"labels": {"app": "pay"}, "line": "ERROR it broke", "timestamp": T}),
    "csv": f'Time,Level,Service,Message\n{T},ERROR,pay,"it broke"',
    "service map": json.dumps({"pay": [f"{T} ERROR it broke"], "idle": []}),
    "service map of strings": json.dumps({"pay": f"{T} ERROR it broke\n", "idle": ""}),
}
NAMED_BY_THE_FILE = {
    "klog": "E0314 09:00:00.000000    12 pay.go:7] it broke",
    "cri": f"{T} stderr F ERROR it broke",
    "cri in parts": f"{T} stderr P ERROR it br\n{T} stderr F oke",
    "docker": json.dumps({"log": "ERROR it broke\n", "stream": "stderr", "time": T}),
    "docker around json": json.dumps({"log": '{"level":"error","msg":"it broke"}\n', "time": T}),
    "kubectl timestamps": f"{T} 2026-03-14 17:00:00.000 ERROR it broke",
    "level first": "[ERROR] 2026-03-14 09:00:00 it broke",
    "python": "2026-03-14 09:00:00,000 - shop.pay - ERROR - it broke",
    "nginx": "2026/03/14 09:00:00 [error] it broke",
    "apache": "[Sat Mar 14 09:00:00.000000 2026] [core:error] it broke",
    "postgres": "2026-03-14 10:00:00.000 CET [77] ERROR:  it broke",
    "zookeeper": "2026-03-14 09:00:00,000 - ERROR it broke",
    "spark": "26/03/14 09:00:00 ERROR it broke",
    "file name first": "nova.log.1.2026-03-15_13:53:08 2026-03-14 09:00:00.000 2931 ERROR it broke",
    "fields first": (
        "- 1773478800 2026.03.14 R02-M1 2026-03-14-09.00.00.000000 R02-M1 RAS KERNEL ERROR it broke"
    ),
    "epoch": "1773478800.000 ERROR it broke",
}


@pytest.mark.parametrize("form", [*NAMING_THE_SERVICE, *NAMED_BY_THE_FILE])
def test_each_format_gives_the_same_record(tmp_path, form):
    name = "export.txt" if form in NAMING_THE_SERVICE else "pay.log.1"
    records, _ = read(
        write(tmp_path, (NAMING_THE_SERVICE | NAMED_BY_THE_FILE)[form] + "\n", name), until=NOW + 60
    )
    assert [(each.time, each.level, each.service, each.message) for each in records] == [
        (NOW, "error", "pay", "it broke")
    ]


def test_an_access_log_takes_its_level_from_the_status(tmp_path):
    line = '10.0.0.1 - - [14/Mar/2026:10:00:00 +0100] "GET /ERROR HTTP/1.1" {} 503 "-" "curl"\n'
    records, _ = read(write(tmp_path, line.format(200) + line.format(502)))
    assert [(each.time, each.level, each.status) for each in records] == [
        (NOW, "info", 200),
        (NOW, "error", 502),
    ]


TRACES = {
    "java": (
        "java.lang.IllegalStateException: no\n\tat a.B.c(B.java:1)\n"
        "Caused by: java.io.IOException: deepest\n\t... 3 more"
    ),
    "python": 'Traceback (most recent call last):\n  File "a.py", line 1, in b\n    c()\nKeyError: 1\n\n'
    "During handling of the above exception, another exception occurred:\n\n"
    'Traceback (most recent call last):\n  File "a.py", line 3, in b\n    d()\nshop.Broken: deepest',
    "node": "TypeError: deepest\n    at f (/app/a.js:1:2)",
}


@pytest.mark.parametrize("trace", TRACES)
@pytest.mark.parametrize("wrapper", ["{}", T + " {}", T + " stderr F {}", "api-1  | {}"])
def test_a_stack_trace_is_part_of_its_record(tmp_path, trace, wrapper):
    lines = f"{T} ERROR request failed\n{TRACES[trace]}\n{T} INFO next".split("\n")
    records, _ = read(write(tmp_path, "\n".join(map(wrapper.format, lines))))
    assert [each.level for each in records] == ["error", "info"]
    assert records[0].cause.endswith("deepest")


def test_a_go_panic_is_its_own_error_and_not_part_of_the_line_before(tmp_path):
    panic = (
        "panic: nil map\n\ngoroutine 1 [running]:\nmain.(*S).run(0xc000, {0x1, 0x2})\n"
        "\t/app/main.go:9 +0x1d\nmain.main()\n\t/app/main.go:3"
    )
    records, _ = read(write(tmp_path, f"{T} INFO serving\n{panic}\n"))
    assert [(each.level, each.time) for each in records] == [("info", NOW), ("fatal", NOW)]


def test_a_date_in_a_message_does_not_stamp_the_line(tmp_path):
    records, _ = read(write(tmp_path, f"{T} INFO up\nthe certificate expired at 2020-01-01 00:00:00\n"))
    assert [each.time for each in records] == [NOW, NOW]


def test_records_of_a_document_keep_their_lines(tmp_path):
    records, _ = read(write(tmp_path, json.dumps({"pay": ["one", "two"], "web": ["three"]}, indent=1)))
    assert [(each.service, each.line) for each in records] == [("pay", 3), ("pay", 4), ("web", 7)]


@pytest.mark.parametrize("shape", ["array", "map", "string", "elasticsearch"])
def test_a_document_larger_than_the_buffer_is_read_whole(tmp_path, shape):
    lines = [f"{T} ERROR é {'x' * 3000} {number}" for number in range(1000)]
    document = {
        "array": [{"message": line, "service": "pay"} for line in lines],
        "map": {"pay": lines},
        "string": {"pay": "\n".join(lines)},
        "elasticsearch": {
            "took": 1,
            "hits": {"hits": [{"_source": {"message": line, "app": "pay"}} for line in lines]},
        },
    }[shape]
    records, summary = read(write(tmp_path, json.dumps(document)))
    assert [(each.service, each.message) for each in records] == [("pay", line[27:]) for line in lines]
    assert not summary.notes


def test_json_that_breaks_off_keeps_what_came_before_and_says_so(tmp_path):
    records, summary = read(write(tmp_path, json.dumps([RECORD] * 3)[:-30]))
    assert [each.message for each in records[:2]] == ["it broke"] * 2
    assert "breaks off" in " ".join(summary.notes)


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14 9:00",
        "14.03.2026 09:00:00",
        "3/14/2026 9:00:00 AM",
        "14/03/2026 09:00",
        "Mar 14, 2026 @ 09:00:00.000",
        "Sat, 14 Mar 2026 09:00:00 GMT",
        "14-Mar-2026 09:00:00",
        "20260314T090000Z",
        "2026-03-14T14:30:00+05:30",
        "March 14th 2026, 09:00:00",
        "2026-03-14 01:00:00 -0800 PST",
        "1773478800000",
        "2026-03-14 06:00:00.000 -03",
        "2026-03-14 14:45:00 +0545",
        "2026-03-14 11:00:00 GMT+2",
        "2026-03-14 18:30:00 ACST",
        "2026-03-14\t09:00:00",
        "Mar\xa014, 2026 9:00:00\u202fAM",
        "Sat Mar 14 09:00:00 UTC 2026",
    ],
)
def test_spellings_of_one_time_agree(text):
    assert Clock(FileSummary("x"), find_zone("UTC"), 0.0).value(text) == NOW


def test_an_ambiguous_date_is_noted_until_its_order_is_given(tmp_path):
    path = write(tmp_path, "03/04/2026 09:00:00 INFO up\n")
    assert "--date-order" in " ".join(read(path)[1].notes)
    [record], summary = read(path, date_order="dmy")
    assert (record.time, summary.notes) == (NOW + 20 * 86400, {})


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from(
            [
                *'{}[]",:= \n\t|\\\0',
                T,
                "stdout P ",
                "level",
                "msg",
                "hits",
                "body",
                "99",
                "1e999",
                "ERROR",
                "\\ud800",
                "99/99/99 9:99",
            ]
        )
    )
)
def test_no_text_crashes_the_reader(tmp_path_factory, pieces):
    path = write(tmp_path_factory.getbasetemp(), "".join(pieces).replace("\0", "é"), "fuzz.log")
    records, summary = read(path)
    assert summary.records == len(records)


def test_a_spreadsheets_day_number_is_a_time(tmp_path):
    [record], _ = read(write(tmp_path, "Time;Message\n46095,375;up\n"))
    assert record.time == NOW


def test_json_lines_whose_first_was_cut_lose_nothing(tmp_path):
    records, _ = read(write(tmp_path, '{"message": "cu\n' + json.dumps(RECORD)))
    assert [each.message for each in records] == ['{"message": "cu', "it broke"]
