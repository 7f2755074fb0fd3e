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
            assert same >= 0.99 * len(labels), labelled
            agreed, total = agreed + same, total + len(labels)
    print(f"levels: {agreed} of {total}")
    assert total


def test_labelled_personal_data_is_redacted():
    hidden, total = Counter(), Counter()
    for sentence in json.loads(
        gzip.decompress((DATA / "presidio-research" / "sentences.json.gz").read_bytes())
    ):
        redacted = Redactor()(sentence["full_text"])
        for span in sentence["spans"]:
            total[span["entity_type"]] += 1
            hidden[span["entity_type"]] += span["entity_value"] not in redacted
    print({kind: f"{hidden[kind]} of {count}" for kind, count in total.items()})
    for kind in ("EMAIL_ADDRESS", "CREDIT_CARD", "IBAN_CODE", "IP_ADDRESS", "US_SSN"):
        assert hidden[kind] >= 0.99 * total[kind] > 0, kind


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
    print({kind: f"{hidden[kind]} of {count}" for kind, count in total.items()})
    assert hidden["address"] >= 0.99 * total["address"] > 0


def test_cloud_opsbench_cases_get_an_issue_that_cites_their_logs(rca):
    named = {}
    for case in sorted(DATA.glob("cloud-opsbench/*/metadata.json")):
        faulty = json.loads(case.read_text())["result"]["fault_object"].partition("/")[2]
        top = rca("analyze", *case.parent.glob("logs.json*"), "--json", "-").json["issues"][0]
        named[case.parent.name] = (
            top["component"] == faulty,
            faulty in [top["component"], *top["affected_services"]],
        )
        assert top["evidence"]
    print(
        f"of {len(named)}, as component and as component or affected:",
        [sum(each) for each in zip(*named.values(), strict=True)],
    )
