"""Logs and labels that others wrote. `pytest -s` prints the figures."""

import csv
import gzip
import json
import re
from collections import Counter
from pathlib import Path

import pytest

from daytwo.rca.redaction import Redactor
from tests.rca.samples import read

DATA = Path(__file__).parents[3] / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="the outside data is absent")
LABELS = {
    "v": "trace",
    "d": "debug",
    "i": "info",
    "w": "warning",
    "warn": "warning",
    "e": "error",
    "severe": "error",
}


def test_every_log_file_is_read(rca):
    files = [*DATA.glob("lnav/logfile_*"), *DATA.glob("loghub/*/*.gz"), *DATA.glob("otlp/examples/*.json")]
    for file in files:
        [summary] = rca("analyze", file, "--json", "-").json["input"]["files"]
        if file.stat().st_size and file.stem not in ("metrics", "trace"):
            assert summary["first"], file
            assert summary["records"] == 2000 if "loghub" in file.parts else summary["records"], file


def test_levels_agree_with_loghub():
    agreed = total = 0
    for labelled in DATA.glob("loghub/*/*_structured.csv.gz"):
        with gzip.open(labelled, "rt", encoding="utf-8", newline="") as file:
            labels = [row["Level"].lower() for row in csv.DictReader(file) if "Level" in row]
        if labels and labelled.parent.name != "Linux":
            records, _ = read(str(labelled).replace("_structured.csv", ""))
            same = sum(
                record.level == LABELS.get(labels[record.line - 1], labels[record.line - 1])
                for record in records
            )
            agreed, total = agreed + same, total + len(labels)
    assert (agreed, total) == (10_000, 10_000)


def test_labelled_personal_data_is_redacted():
    hidden, total = Counter(), Counter()
    for sentence in json.loads(
        gzip.decompress((DATA / "presidio-research" / "sentences.json.gz").read_bytes())
    ):
        redacted = Redactor()(sentence["full_text"])
        for span in sentence["spans"]:
            total[span["entity_type"]] += 1
            hidden[span["entity_type"]] += span["entity_value"] not in redacted
    whole = {"EMAIL_ADDRESS": 27, "CREDIT_CARD": 66, "IBAN_CODE": 12, "IP_ADDRESS": 6, "US_SSN": 6}
    assert {kind: hidden[kind] for kind in whole} == {kind: total[kind] for kind in whole} == whole
    assert (hidden["PHONE_NUMBER"] >= 45, total["PHONE_NUMBER"]) == (True, 64)


def test_labelled_addresses_in_logs_are_redacted():
    hidden, total = Counter(), Counter()
    for file in DATA.glob("sdlog/*.gz"):
        redact = Redactor()
        for block in gzip.decompress(file.read_bytes()).decode().replace("\r", "").strip().split("\n\n"):
            tokens = [line.rpartition("\t")[::2] for line in block.split("\n")]
            redacted = redact(" ".join(token for token, _ in tokens))
            for token, label in tokens:
                for address in re.findall(r"\d{1,3}(?:\.\d{1,3}){3}", token) if label.endswith("NET") else ():
                    total["address"] += 1
                    hidden["address"] += address not in redacted
                if label.endswith("USER"):
                    total["user"] += 1
                    hidden["user"] += token not in redacted.split()
    assert hidden == total == {"address": 5105, "user": 1514}


ONSET = "2026-12-20T09:20:00Z"
MISREAD = [
    ("archives/bundle.tar.gz", "uploader", ONSET, "disk is full"),
    ("archives/logs.zip", "uploader", ONSET, "disk is full"),
    ("archives/*.zst", "uploader", ONSET, "disk is full"),
    ("cloudwatch-insights/*.json", "results", ONSET, "disk is full"),
    ("datadog-quoted-service/*.csv", "uploader", ONSET, "disk is full"),
    ("dotnet-inner-exception/*.log", "orders", None, "NotTimeValid"),
    ("envoy-flag/*.log", "pricing", ONSET, "circuit breaker overflowed"),
    ("journald-byte-array/*.json", "ledger", ONSET, "disk is full"),
    ("journald-priority-6/*.json", "ledger", ONSET, "checksum mismatch"),
    ("nginx-error-log/*.log", "nginx", ONSET, "upstream sent too big header"),
    ("postgres-row-data/*.log", "postgres", ONSET, "not-null constraint"),
    ("postgres-short-offset/*.log", "postgres", ONSET, "disk is full"),
]


@pytest.mark.parametrize(("files", "component", "onset", "cause"), MISREAD)
def test_logs_that_other_tools_misread_give_their_one_cause(rca, files, component, onset, cause):
    result = rca("analyze", DATA / "misread-logs" / files, "--json", "-").json
    [issue] = result["issues"]
    assert (issue["component"].partition(".")[0], issue["onset"]) == (component, onset)
    assert cause in issue["root_cause"]
    assert not result["warnings"]


def test_a_healthy_log_with_numbered_levels_is_quiet(rca):
    result = rca("analyze", DATA / "misread-logs/monolog-levels/api.json", "--json", "-").json
    assert (result["input"]["by_level"], result["issues"]) == ({"info": 56}, [])


@pytest.mark.parametrize("file", ["postgres-row-data/postgres.log", "journald-byte-array/journal.json"])
def test_personal_data_in_rows_and_byte_lists_stays_out_of_the_prompt(rca, file):
    prompt = rca("analyze", DATA / "misread-logs" / file, "--dry-run").out
    assert re.search(r"<(?:DATA|EMAIL)_1>", prompt)
    assert not re.search(r"(?i)marta|1984|larch|ub4dor|\d+, \d+, \d+", prompt)


def test_three_lines_lose_their_secrets_and_the_fourth_is_unchanged(rca):
    given = (DATA / "misread-logs/secrets-in-commands/in.log").read_bytes()
    lines = rca("redact", stdin=given).out.splitlines()
    assert [line.count("<SECRET_") for line in lines] == [1, 2, 1, 0]
    assert lines[3] == given.decode().splitlines()[3]
