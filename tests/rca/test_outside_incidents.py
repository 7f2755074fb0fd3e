"""Incidents and answers that others recorded or wrote. `pytest -s` prints the figures."""

import json
import subprocess
from pathlib import Path

import pytest

DATA = Path(__file__).parents[3] / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="the outside data is absent")


def analysis(rca, answer, *options):
    inputs = [each for each in sorted(answer.parent.iterdir()) if each != answer and each.suffix != ".bundle"]
    return rca("analyze", *inputs, *options, "--json", "-").json


@pytest.mark.long
def test_the_faulty_object_is_the_top_component_in_42_of_49_real_cluster_faults(rca):
    answers, missed = sorted(DATA.glob("cloud-opsbench/*/metadata.json")), []
    for answer in answers:
        result = analysis(rca, answer)
        faulty = json.loads(answer.read_text())["result"]["fault_object"].partition("/")[2]
        if not (result["cause_found"] and result["issues"][0]["component"] == faulty):
            missed.append(answer.parent.name)
    print(f"{len(answers) - len(missed)} of {len(answers)}; missed: {missed}")
    assert len(answers) == 49
    assert len(answers) - len(missed) >= 42, missed


def test_the_right_commit_or_rightly_none_is_linked_in_11_of_12_written_incidents(rca, tmp_path):
    answers, missed = sorted(DATA.glob("root-cause-bench/*/ground_truth.json")), []
    for answer in answers:
        repo = tmp_path / answer.parent.name
        subprocess.run(["git", "clone", "-q", answer.parent / "repo.bundle", repo], check=True)
        result = analysis(rca, answer, "--repo", repo)
        linked = [sha for issue in result["issues"] for sha in issue["linked_commits"]]
        right = json.loads(answer.read_text())["root_cause_commit"]
        if (
            not result["cause_found"]
            or set(linked or ["none"]) != {right}
            or result["issues"][0]["linked_commits"] != linked[:1]
        ):
            missed.append(answer.parent.name)
    print(f"{len(answers) - len(missed)} of {len(answers)}; missed: {missed}")
    assert len(answers) == 12
    assert len(answers) - len(missed) >= 11, missed


@pytest.mark.parametrize(("name", "onset"), [("events.txt", None), ("events.json", "2026-12-20T09:20:00Z")])
def test_events_alone_name_the_workload_that_cannot_pull_its_image(rca, name, onset):
    top = rca("analyze", DATA / "misread-logs" / "kubectl-events" / name, "--json", "-").json["issues"][0]
    assert (top["component"], top["onset"], "manifest unknown" in top["root_cause"]) == (
        "basket",
        onset,
        True,
    )
