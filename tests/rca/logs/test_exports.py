import csv
import io
import json

import pytest
import yaml

from daytwo.rca.logs.record import NO_LEVELS, NOT_UNDERSTOOD
from tests.rca.samples import START, incident_rows, read, text_of, write

T, NOW = "2026-03-14T09:00:00Z", START.timestamp()
MILLIS, LINE = int(NOW) * 1000, "ERROR it broke"
RECORD = {"timestamp": T, "service": "pay", "message": LINE}
ENTRY = {
    "insertId": "a",
    "logName": "projects/p/logs/stdout",
    "resource": {"type": "cloud_run_revision", "labels": {"service_name": "pay"}},
    "severity": "INFO",
    "textPayload": LINE,
    "timestamp": T,
}


def table(*rows):
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue()


def columns(*names):
    return [{"name": name, "type": "string"} for name in names]


INSIGHTS = {"@timestamp": "2026-03-14 09:00:00.000", "@message": LINE, "@log": "1:/ecs/pay", "@ptr": "C"}
DOCUMENTS = {
    "cloudwatch insights": {
        "results": [[{"field": name, "value": value} for name, value in INSIGHTS.items()]] * 2,
        "statistics": {"recordsMatched": 2.0},
        "status": "Complete",
    },
    "cloudwatch subscription": {
        "messageType": "DATA_MESSAGE",
        "logGroup": "/aws/lambda/pay",
        "subscriptionFilters": ["all"],
        "logEvents": [{"id": "1", "timestamp": MILLIS, "message": LINE}] * 2,
    },
    "a page with a cursor": {"events": [RECORD] * 2, "searchedLogStreams": [], "nextToken": "abc"},
    "azure": {
        "tables": [
            {
                "name": "PrimaryResult",
                "columns": columns("TimeGenerated", "AppRoleName", "SeverityLevel", "Message"),
                "rows": [[T, "pay", 3, "it broke"]] * 2,
            }
        ]
    },
    "es|ql": {"columns": columns("@timestamp", "service.name", "message"), "values": [[T, "pay", LINE]] * 2},
    "clickhouse": {
        "meta": columns("Timestamp", "ServiceName", "Body"),
        "data": [[T, "pay", LINE]] * 2,
        "rows": 2,
    },
    "splunk rows": {"fields": ["_time", "app", "_raw"], "messages": [], "rows": [[T, "pay", LINE]] * 2},
    "splunk results": {
        "preview": False,
        "messages": [{"type": "INFO", "text": "Your timerange was substituted"}],
        "results": [{"_time": T, "app": "pay", "_raw": LINE}] * 2,
    },
    "datadog": {
        "data": [{"id": "1", "type": "log", "attributes": RECORD | {"status": "info", "tags": ["a:b"]}}] * 2,
        "meta": {"page": {"after": "x"}},
    },
    "google": [ENTRY] * 2,
    "graylog": {"query": "*", "messages": [{"message": RECORD, "index": "graylog_0"}] * 2, "time": 12},
    "sumo logic": {"messages": [{"map": {"_messagetime": str(MILLIS), "_raw": LINE, "service": "pay"}}] * 2},
    "new relic": {"data": {"actor": {"account": {"nrql": {"results": [RECORD] * 2}}}}},
    "grafana": {
        "results": {
            "A": {
                "frames": [
                    {
                        "schema": {"fields": columns("labels", "Time", "Line")},
                        "data": {"values": [[{"app": "pay"}] * 2, [MILLIS] * 2, [LINE] * 2]},
                    }
                ]
            }
        }
    },
    "windows": [
        {
            "TimeCreated": f"/Date({MILLIS})/",
            "Level": 2,
            "LevelDisplayName": "Error",
            "ProviderName": "pay",
            "Message": "it broke",
        }
    ]
    * 2,
    "kibana": {"hits": {"hits": [{"_id": "1", "fields": {key: [each] for key, each in RECORD.items()}}] * 2}},
    "cloudwatch console": [{"@timestamp": T, "@message": {"level": "error", "app": "pay", "msg": "it broke"}}]
    * 2,
    "google, with a payload": [
        ENTRY | {"textPayload": None, "jsonPayload": {"level": "error", "msg": "it broke"}}
    ]
    * 2,
    "an unknown envelope": {"ok": True, "payload": {"found": [RECORD] * 2}},
}
EXPORTS = {name: json.dumps(value) for name, value in DOCUMENTS.items()}
EXPORTS |= {f"{name}, indented": json.dumps(value, indent=2) for name, value in DOCUMENTS.items()}
EXPORTS |= {
    "splunk lines": 2
    * (json.dumps({"preview": False, "result": {"_time": T, "app": "pay", "_raw": LINE}}) + "\n"),
    "splunk collector": 2 * (json.dumps({"time": NOW, "event": {"app": "pay", "message": LINE}}) + "\n"),
    "datadog csv": table(["Date", "Service", "Content"], *[[T, '"pay"', f'"{LINE}"']] * 2),
    "azure csv": table(
        ["TimeGenerated [UTC]", "ContainerName", "LogMessage"],
        *[["3/14/2026, 9:00:00.000 AM", "pay", LINE]] * 2,
    ),
    "markdown": "| time | app | message |\n| --- | --- | --- |\n" + 2 * f"| {T} | pay | {LINE} |\n",
    "pm2": 2 * f"0|pay      | {T}: {LINE}\n",
    "journal verbose": 2
    * f"Sat 2026-03-14 09:00:00.000000 UTC [s=a;i=1]\n    _SYSTEMD_UNIT=pay.service\n    MESSAGE={LINE}\n",
    "gcloud yaml": yaml.safe_dump_all([ENTRY, ENTRY], explicit_start=True),
    "journal export": 2
    * f"__CURSOR=s\n__REALTIME_TIMESTAMP={MILLIS}000\nSYSLOG_IDENTIFIER=pay\nMESSAGE={LINE}\n\n",
}


@pytest.mark.parametrize("vendor", EXPORTS)
def test_each_export_gives_the_same_records(tmp_path, vendor):
    records, summary = read(write(tmp_path, EXPORTS[vendor], "export"))
    assert [(each.time, each.level, each.service, each.message) for each in records] == [
        (NOW, "error", "pay", "it broke")
    ] * 2
    assert not summary.notes


@pytest.mark.parametrize("vendor", ["cloudwatch insights", "azure", "new relic", "splunk rows"])
def test_an_export_larger_than_the_buffer_is_read_whole(tmp_path, vendor):
    def grown(value):
        if isinstance(value, list) and len(value) == 2 and value[0] == value[1]:
            return value * 400
        if isinstance(value, dict):
            return {key: grown(each) for key, each in value.items()}
        return list(map(grown, value)) if isinstance(value, list) else value

    text = json.dumps(grown(DOCUMENTS[vendor])).replace("it broke", "it broke " + "x" * 4000)
    records, _ = read(write(tmp_path, text))
    assert [(each.time, each.level, each.service) for each in records] == [(NOW, "error", "pay")] * 800


def test_postgres_csvlog_needs_no_header(tmp_path):
    row = '2026-03-14 06:00:00.000 -03,"u","d",7,"[local]",69b5.7,1,"INSERT",,3/4,0,'
    row += 'ERROR,53100,"it broke",,,,,,,,,""\n'
    records, _ = read(write(tmp_path, row * 2))
    assert [(each.line, each.time, each.level, each.message) for each in records] == [
        (line, NOW, "error", "it broke") for line in (1, 2)
    ]


def test_a_w3c_log_takes_its_columns_from_its_directive(tmp_path):
    text = "#Version: 1.0\n#Fields: date time cs-uri-stem sc-status\n2026-03-14 09:00:00 /pay 503\n"
    [record], summary = read(write(tmp_path, text))
    assert (record.time, record.level, record.status, summary.notes) == (NOW, "error", 503, {})


@pytest.mark.parametrize(
    "text",
    [
        "<html>\n<body>\n<p>Sign in to see these logs</p>\n</body>\n</html>\n",
        json.dumps({"r": [{"w": 1, "k": "QUJD"}], "n": 1}),
        "a;b\n1;2\n3;4\n",
    ],
)
def test_an_input_that_is_not_understood_says_so(rca, tmp_path, text):
    assert NOT_UNDERSTOOD in rca("analyze", write(tmp_path, text)).out


def test_a_log_whose_levels_are_not_known_says_so(rca, tmp_path):
    assert NO_LEVELS in rca("analyze", write(tmp_path, f"{T} FEHLER es ging schief\n")).out
    assert "Note" not in rca("analyze", write(tmp_path, text_of(incident_rows()))).out


def test_a_record_with_no_message_is_still_counted(tmp_path):
    assert len(read(write(tmp_path, table(["Date", "Status", "Content"], [T, "error", ""])))[0]) == 1
    [record], summary = read(write(tmp_path, json.dumps({"PRIORITY": "3", "MESSAGE": None})))
    assert (record.level, "--all" in " ".join(summary.notes)) == ("error", True)
