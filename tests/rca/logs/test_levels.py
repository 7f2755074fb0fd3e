import json

import pytest

from tests.rca.samples import read, write

T = "2026-03-14T09:00:00Z"


def journal(priority, message):
    entry = {"__REALTIME_TIMESTAMP": "1773478800000000", "PRIORITY": str(priority), "_HOSTNAME": "vm"}
    return json.dumps(entry | {"SYSLOG_IDENTIFIER": "pay", "MESSAGE": message})


def record(**fields):
    return json.dumps({"time": T} | fields)


def level_of(tmp_path, line):
    [only], _ = read(write(tmp_path, line + "\n"))
    return only.level


@pytest.mark.parametrize(
    ("line", "level"),
    [
        (journal(6, "ERROR it broke"), "error"),
        (journal(6, "[main] WARN it is slow"), "warning"),
        (journal(6, '{"level":"error","msg":"it broke"}'), "error"),
        (journal(6, 'level=error msg="it broke"'), "error"),
        (journal(6, list("\x1b[31mERROR\x1b[0m café".encode())), "error"),
        (journal(3, "INFO it is up"), "info"),
        (journal(3, "I0314 09:00:00.000000 1 a.go:7] it is up"), "info"),
        (record(severity="ERROR", textPayload="[2026-03-14 09:00:00 +0000] [7] [INFO] Booting"), "info"),
        (record(severity="INFO", textPayload="ERROR:root:it broke"), "error"),
        (record(status="error", message="INFO it is up"), "info"),
        (record(level="info", stream="stdout", message="FATAL it broke"), "fatal"),
        (record(level=6, short_message="ERROR it broke"), "error"),
        (f"<14>1 {T} vm pay 1 - - ERROR it broke", "error"),
        (f"<11>1 {T} vm pay 1 - - [info] it is up", "info"),
        ('<14>Mar 14 09:00:00 vm pay[1]: {"level":"error","msg":"it broke"}', "error"),
        (f"{T} app[web.1]: ERROR it broke", "error"),
        (f'{T} heroku[router]: at=error code=H12 desc="Request timeout" service=30000ms', "error"),
        (f'{T}\tapp.pay\t{{"level":"error","msg":"it broke"}}', "error"),
        (record(level="info", msg="[ERROR] it broke"), "error"),
        (record(level="error", msg="2026-03-14 09:00:00,000 INFO it is up"), "info"),
        (f"[{T}] {{runner.py:9}} INFO - 2026-03-14 09:00:00,000 ERROR it broke", "error"),
        (f"{T} INFO [stdout] ERROR: it broke", "error"),
        ('[14-Mar-2026 09:00:00] WARNING: child 7 said into stderr: "PHP Fatal error:  no memory"', "fatal"),
    ],
)
def test_the_level_that_a_message_states_beats_its_wrappers(tmp_path, line, level):
    assert level_of(tmp_path, line) == level


@pytest.mark.parametrize(
    ("line", "level"),
    [
        (journal(3, "it broke"), "error"),
        (journal(3, "could not write the INFO file"), "error"),
        (journal(2, "Warning threshold passed twice"), "fatal"),
        (f"<11>1 {T} vm pay 1 - - Debug port is closed", "error"),
        (record(level="info", msg="ERROR count is 0"), "info"),
        (record(level="info", msg="Error handler registered"), "info"),
        (record(level="error", msg="INFO command failed"), "error"),
        (record(level="warn", msg="ERROR: duplicate key, will retry"), "warning"),
    ],
)
def test_a_word_in_a_sentence_does_not_overrule_a_level(tmp_path, line, level):
    assert level_of(tmp_path, line) == level


@pytest.mark.parametrize(
    ("fields", "level"),
    [
        ({"level": 200}, "info"),
        ({"level": 400}, "error"),
        ({"level": 20, "levelname": "INFO"}, "info"),
        ({"levelno": 40}, "error"),
        ({"level": 40}, "warning"),
        ({"severity": 400}, "warning"),
        ({"level_value": 20000}, "info"),
        ({"SeverityLevel": 3}, "error"),
        ({"LogLevel": 2}, "info"),
        ({"Level": 4, "LevelDisplayName": "Information"}, "info"),
        ({"error_severity": "FATAL"}, "fatal"),
    ],
)
def test_a_number_is_read_on_its_loggers_scale(tmp_path, fields, level):
    assert level_of(tmp_path, record(message="something", **fields)) == level


@pytest.mark.parametrize(
    "line",
    [
        "[2026-03-14 09:00:00] production.ERROR: it broke",
        "[2026-03-14 09:00:00,000: ERROR/ForkPoolWorker-2] it broke",
        f"[ERROR]\t{T}\t8f5d\tit broke",
        "E, [2026-03-14T09:00:00.000000 #7] ERROR -- : it broke",
        f'https {T} app/lb/1 10.0.0.1:1 10.0.0.2:80 0.001 -1 -1 502 - 34 366 "GET https://a/ HTTP/1.1" "-"',
    ],
)
def test_frameworks_spell_an_error_their_own_way(tmp_path, line):
    assert level_of(tmp_path, line) == "error"
