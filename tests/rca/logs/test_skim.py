"""Skimming a long log must count exactly what parsing every line would."""

import json
import random

import pytest

from daytwo.rca.logs import skim
from daytwo.rca.logs.reader import Window, read_logs
from daytwo.rca.patterns import PatternTable
from tests.rca.samples import stamp, write


def line(form, second, chance):
    service, status = chance.choice(["db1", "db12", "web-a", "web-b"]), chance.choice([200, 200, 404, 503])
    trace, level = f"{chance.getrandbits(48):012x}", chance.choice([30, 30, 50])
    if form == "pino":
        return json.dumps(
            {
                "level": level,
                "time": 1773478800000 + second * 1000,
                "service": service,
                "status": status,
                "msg": f"done {trace}",
            }
        )
    if form == "names":
        name = "".join(random.Random(chance.randrange(60)).choices("ghijklmnop", k=6))
        request = "".join(chance.choices("ghijklmnopQRSTUV", k=9)) + "7"
        outcome = chance.choice(["done"] * 50 + ["failed"])
        fields = {"time": stamp(second), "level": chance.choice(["WARN", "WARNING", "ERR", "ERROR"])}
        return json.dumps(fields | {"user": name, "id": request, "msg": f"order {outcome} user={name}"})
    if form == "journal":
        message = chance.choice(["INFO it is fine", "WARN it is slow"])
        entry = {"__REALTIME_TIMESTAMP": str((1773478800 + second) * 10**6), "PRIORITY": str(level // 10 + 1)}
        message = chance.choice([message] * 5 + ["no level"] * 4 + [list(message.encode())])
        return json.dumps(entry | {"MESSAGE": message})
    if form == "access":
        return (
            f'10.0.0.{second % 200} - - [{stamp(second)}] "GET /a/{second} HTTP/1.1" '
            f'{status} {chance.choice([200, 503])} "-"'
        )
    if form == "syslog":
        return f"<{level // 10 + 128}>1 {stamp(second)} host {service} 7 - - done {trace}"
    cause = (
        f"\njava.io.IOException: {chance.choice(['closed', 'reset'])}\n\tat a.B.c(B.java:1)"
        if chance.random() < 0.1
        else ""
    )
    text = f"{stamp(second)} ERROR GET /a {status} trace={trace}{cause}"
    return (
        text
        if form == "traces"
        else "\n".join(
            f"{service} | {part}" for part in text.replace("ERROR", "ERROR" if cause else "INFO").split("\n")
        )
    )


def tally(path):
    table, parsed = PatternTable(), []

    def take(file, record):
        parsed.append(record.line)
        return table.add(file, record)

    [summary] = read_logs([str(path)], Window(), take)
    patterns = {
        (each.service, each.level, each.template, each.status): (each.count, each.earliest.time, each.last)
        for each in table.finish()
    }
    return (patterns, summary), len(parsed)


@pytest.mark.parametrize("form", ["pino", "access", "syslog", "traces", "compose", "names", "journal"])
def test_skimming_changes_no_count_and_no_time(tmp_path, monkeypatch, form):
    chance = random.Random(1)
    path = write(tmp_path, "\n".join(line(form, second, chance) for second in range(4000)))
    monkeypatch.setattr(skim, "FIRST_LINES", 10**9)
    in_full, every = tally(path)
    monkeypatch.setattr(skim, "FIRST_LINES", 100)
    skimmed, parsed = tally(path)
    assert skimmed == in_full
    assert parsed < every / 2
