import csv
import gzip
import io
import json

import pytest

from tests.rca.samples import START, incident_rows, stamp, text_of, write

TEXT = text_of(incident_rows())
RECORDS = [{"time": stamp(second), "level": level, "msg": text} for second, level, text in incident_rows()]


def table(separator=",", spelling="%Y-%m-%d %H:%M:%S", title="", reverse=False):
    out = io.StringIO(title)
    out.seek(0, 2)
    rows = [
        (START.fromisoformat(stamp(second)).strftime(spelling), *rest) for second, *rest in incident_rows()
    ]
    csv.writer(out, delimiter=separator).writerows(
        [("Timestamp", "Level", "Message"), *(rows[::-1] if reverse else rows)]
    )
    return out.getvalue()


SAVED = {
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "utf-16 with no bom": TEXT.encode("utf-16-be"),
    "latin-1": TEXT.encode("latin-1"),
    "latin-1 mixed with utf-8": TEXT[:999].encode("latin-1") + TEXT[999:].encode(),
    "gzip": gzip.compress(TEXT.encode()),
    "gzip of utf-16": gzip.compress(TEXT.encode("utf-16")),
    "colour": TEXT.replace("ERROR", "\x1b[31mERROR\x1b[0m"),
    "no-break spaces": TEXT.replace(" ", "\xa0"),
    "narrow and zero-width spaces": TEXT.replace("Z ", "Z\u202f\u200b").replace("pool ", "pool\u3000"),
    "indented": "".join(f"    {line}" for line in TEXT.splitlines(keepends=True)),
    "quoted": "".join(f"> {line}" for line in TEXT.splitlines(keepends=True)),
    "json with escaped odd spaces": json.dumps(RECORDS).replace("pool ", "pool\\u00a0"),
    "json indented with odd spaces": json.dumps(RECORDS, indent="\xa0"),
    "blank lines": TEXT.replace("\n", "\n\n"),
    "nuls in front": "\0" * 5000 + TEXT,
    "json": json.dumps(RECORDS),
    "json in a code fence": f"```json\n{json.dumps(RECORDS, indent=1)}\n```\n",
    "json lines with commas": "".join(json.dumps(record) + ",\n" for record in RECORDS),
    "csv": table(),
    "csv newest first": table(reverse=True),
    "semicolons and dotted dates": table(";", "%d.%m.%Y %H:%M:%S"),
    "tabs and american dates": table("\t", "%m/%d/%Y %I:%M:%S %p"),
    "csv under a title": table(title="Exported logs,,\n\n"),
}


def essence(result):
    issues = [
        issue | {"evidence": [each["quote"] for each in issue["evidence"]]} for issue in result["issues"]
    ]
    return result["input"]["records"], result["input"]["by_level"], issues


@pytest.mark.parametrize("way", SAVED)
def test_the_same_log_saved_another_way_gives_the_same_result(rca, tmp_path, way):
    expected = rca("analyze", write(tmp_path, TEXT), "--json", "-").json
    assert expected["issues"][0]["onset"] == stamp(1200)
    assert essence(rca("analyze", write(tmp_path, SAVED[way]), "--json", "-").json) == essence(expected)


def test_folders_globs_and_standard_input_are_read_and_no_file_twice(rca, tmp_path):
    write(tmp_path, TEXT, "logs/a.log")
    write(tmp_path, TEXT, "logs/deep/b.log")
    write(tmp_path, b"\x00\x01\x02" * 200, "logs/core.bin")
    ran = rca(
        "analyze",
        tmp_path / "logs",
        tmp_path / "logs" / "*.log",
        "-",
        "--json",
        "-",
        stdin=gzip.compress(TEXT.encode()),
    )
    assert ran.json["input"]["records"] == 3 * len(incident_rows())
    assert [note for file in ran.json["input"]["files"] for note in file["notes"]] == [
        "left out: it is binary, not a text log"
    ]


def test_a_damaged_gzip_is_read_up_to_the_damage(rca, tmp_path):
    ran = rca("analyze", write(tmp_path, gzip.compress(TEXT.encode())[:-60]))
    assert (ran.code, "damaged or cut short" in ran.out, "Read 0 " in ran.out) == (0, True, False)


@pytest.mark.parametrize(
    "form",
    ["{time} ERROR disk failed {long}", '{{"time":"{time}","level":"error","msg":"disk failed {long}"}}'],
)
@pytest.mark.parametrize("first", [True, False])
def test_a_ten_megabyte_line_is_cut_and_its_neighbours_are_kept(rca, tmp_path, form, first):
    long = form.format(time=stamp(0), long="a=1 b:c.d@e/" * 850_000) + "\n"
    result = rca("analyze", write(tmp_path, long + TEXT if first else TEXT + long + TEXT), "--json", "-").json
    assert result["input"]["records"] == (1 if first else 2) * len(incident_rows()) + 1
    assert "a line longer than 1 MiB was cut to that" in result["input"]["files"][0]["notes"]


def test_since_and_until_say_what_they_left_out(rca, tmp_path):
    ran = rca(
        "analyze",
        write(tmp_path, TEXT),
        "--since",
        "2026-03-14 10:00",
        "--until",
        "2026-03-14 10:10",
        "--tz",
        "Europe/Paris",
    )
    kept = sum(second <= 600 for second, *_ in incident_rows())
    assert f"Read {kept} records" in ran.out
    assert f"left out ({len(incident_rows()) - kept} times)" in ran.out
    assert "No cause found" in ran.out


def test_a_file_in_another_zone_is_warned_of_until_the_zone_is_given(rca, tmp_path):
    files = write(tmp_path, TEXT), write(tmp_path, "2026-03-14 18:10:00 INFO up\n", "tokyo.log")
    out = rca("analyze", *files).out
    assert "(UTC assumed)" in out
    assert "do not overlap" in out
    assert "do not overlap" not in rca("analyze", *files, "--tz", "Asia/Tokyo").out


def test_a_missing_year_comes_from_the_other_logs(rca, tmp_path):
    files = (
        write(tmp_path, "Mar 14 09:05:00 host cron[1]: ran\n", "a.log"),
        write(tmp_path, TEXT.replace("2026", "2019")),
    )
    assert rca("analyze", *files, "--json", "-").json["input"]["files"][0]["first"] == "2019-03-14T09:05:00Z"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["absent.log"], "does not exist"),
        (["logs.zip"], "fetch it again"),
        (["api.log", "--tz", "Mars/Base"], "no time zone"),
        (["api.log", "--since", "lunch"], "not a full time"),
        (["api.log", "--since", "2026-03-15", "--until", "2026-03-14"], "Swap them"),
        (["api.log", "--repo", "absent"], "not a git repository"),
        (["api.log", "--deployed", "a..b"], "Add --repo"),
        (["api.log", "--provider", "claud"], "Did you mean claude"),
        (["api.log", "--provider", "claude"], "RCA_API_KEY"),
        (["api.log", "--json", "absent/out.json"], "cannot write"),
        (["api.log", "--json", "api.log"], "overwrite"),
        (["api.log", "--project", "shop", "--db", "api.log"], "--db"),
    ],
)
def test_bad_input_names_the_cause_and_the_fix(rca, tmp_path, monkeypatch, arguments, advice):
    monkeypatch.chdir(tmp_path)
    log = write(tmp_path, TEXT)
    write(tmp_path, b"PK\x03\x04rest", "logs.zip")
    ran = rca("analyze", *arguments)
    assert (ran.code, advice in ran.err) == (2, True)
    assert log.read_text("utf-8") == TEXT
