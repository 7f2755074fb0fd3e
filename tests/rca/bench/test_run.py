import json
import re
import shutil
from pathlib import Path

import pytest

from daytwo.rca.bench import report, run
from daytwo.rca.bench.scenario import BUILT_IN, load_scenario
from daytwo.rca.store import open_store
from tests.llm.provider_server import ProviderServer, Reply
from tests.rca.samples import incident_rows, text_of, write

QUIET = Reply('{"issues": []}')


def organisations():
    with open_store() as store:
        return store.organisations()


@pytest.fixture
def bench(rca, monkeypatch):
    monkeypatch.setenv("RCA_API_KEY", "key")

    def with_model(replies, *options):
        with ProviderServer(*replies) as server:
            return rca(
                "bench", "--provider", "openai", "--base-url", server.base_url("openai"), *options
            ), server.requests

    return with_model


def test_the_rules_pass_the_tuned_set_with_no_key_but_for_one_word(rca):
    ran = rca("bench", "--set", "tuned", "--json", "-")
    assert (ran.code, ran.json["stopped"], len(ran.json["results"])) == (0, None, 24)
    [missed] = [each for each in ran.json["results"] if each["reasons"].keys() - {"strict"}]
    # The rules name the service and the commit here, but cannot tell from a diff that it leaks.
    scenario, top = load_scenario(BUILT_IN / "tuned" / "s01-connection-leak"), missed["issues"][0]
    assert (missed["id"], top["component"], top["linked_commits"]) == (
        scenario.id,
        "checkout",
        [scenario.culprit],
    )
    assert (set(missed["reasons"]), "leak" in missed["reasons"]["root_cause"]) == (
        {"root_cause", "lenient", "strict"},
        True,
    )
    assert ran.json["summary"]["sets"]["tuned"]["baselines"]["echo_logs"]["strict"]["passed"] == 0
    assert str(BUILT_IN) not in ran.out
    assert organisations() == []


def test_a_model_sees_no_label_and_its_commit_is_linked(bench):
    scenario = load_scenario(BUILT_IN / "tuned" / "s01-connection-leak")
    issue = scenario.issue_of(scenario.answers.right[0]).model_dump() | {
        "linked_commits": [scenario.culprit[:7]]
    }
    ran, [request] = bench([Reply(json.dumps({"issues": [issue]}))], "--only", "s01", "--json", "-")
    assert ran.json["results"][0]["checks"]["strict"]
    assert [
        label for label in (scenario.id, scenario.title, "tuned") if label in json.dumps(request.body)
    ] == []


def test_each_scenario_and_round_has_one_call_and_a_fresh_project(bench, monkeypatch):
    pauses = []
    monkeypatch.setattr(run.time, "sleep", pauses.append)
    ran, requests = bench(
        [QUIET],
        "--only",
        "s05",
        "s10",
        "--repeat",
        2,
        "--pause",
        13,
        "--keep",
        "--budget-usd",
        2,
        "--json",
        "-",
    )
    [kept] = organisations()
    assert (len(requests), len(kept.projects), kept.monthly_cap_usd, pauses) == (4, 4, 2, [13] * 3)
    assert ran.json["meta"]["organisation"] == kept.name
    assert ran.json["summary"]["sets"]["tuned"]["consistency"] == {
        "scenarios": 2,
        "same_every_round": 2,
        "passed_every_round": 1,
    }


def test_an_error_is_a_miss_and_the_run_goes_on(bench):
    ran, _ = bench([Reply(finish="refusal"), QUIET], "--only", "s10", "s11", "--json", "-")
    assert (ran.code, [each["checks"]["healthy_quiet"] for each in ran.json["results"]]) == (3, [False, True])


def test_a_stop_for_budget_writes_reports_with_no_headline(bench, tmp_path):
    costly = Reply(QUIET.text, input_tokens=100_000)
    ran, requests = bench(
        [costly], "--set", "tuned", "--budget-usd", 0.01, "--json", "-", "--markdown", tmp_path / "r.md"
    )
    assert (ran.code, ran.json["stopped"], ran.json["summary"]["headline"], len(requests)) == (
        1,
        "budget",
        None,
        1,
    )
    assert "no headline" in (tmp_path / "r.md").read_text()
    assert organisations() == []


def test_ctrl_c_writes_the_report_and_deletes_the_organisation(rca, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(report, "progress", interrupt)
    ran = rca("bench", "--set", "tuned", "--json", "-")
    assert (ran.code, ran.json["stopped"], ran.json["summary"]["headline"], len(ran.json["results"])) == (
        130,
        "interrupted",
        None,
        1,
    )
    assert organisations() == []


def test_the_markdown_shows_the_evidence_and_the_other_candidates_of_a_failure(rca):
    outcome = rca("bench", "--only", "s01", "--json", "-").json
    other = {"component": "edge", "confidence": 0.3, "root_cause": "It times out."}
    outcome["results"][0]["issues"][0]["alternatives"] = [other]
    text = report.markdown(outcome)
    assert "> - log, checkout.log:" in text
    assert "> - Candidate 2: edge, confidence 0.3. It times out." in text


def test_the_markdown_quotes_a_failure_as_text(bench):
    issue = {
        "severity": "critical",
        "confidence": 1,
        "component": "edge",
        "root_cause": "<img src=x> [a](b) |\n# gremlins",
    }
    ran, _ = bench([Reply(json.dumps({"issues": [issue]}))], "--only", "s05", "--markdown", "-")
    assert "> Root cause: &lt;img src=x&gt; \\[a\\](b) \\| \\# gremlins" in ran.out


def test_a_report_says_when_the_analysis_changed_after_the_lock(rca):
    outcome = rca("bench", "--only", "s05", "--json", "-").json
    outcome["meta"]["lock"] = {"analysis_changed": ["rules.py"], "held_out_changed": []}
    assert "has changed since the held-out set was locked (rules.py)" in report.markdown(outcome)


def test_the_documented_example_is_a_valid_scenario_in_a_users_own_folder(rca, tmp_path):
    page = (Path(__file__).parents[3] / "docs" / "rca-benchmark.md").read_text("utf-8")
    write(tmp_path, re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1], "own/stall/scenario.yaml")
    for service in ("worker", "search"):
        write(tmp_path, text_of(incident_rows()), f"own/stall/logs/{service}.log")
    assert rca("bench", "--scenarios", tmp_path / "own", "--validate").code == 0
    assert rca("bench", "--scenarios", tmp_path / "own", "--list").out.startswith("stall  custom")
    assert (
        rca("bench", "--scenarios", tmp_path / "own", "--json", "-").json["summary"]["headline"]["set"]
        == "custom"
    )


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("cause_words", "causewords", "truth.cause_words"),
        ("title:", "title: [", "cannot read"),
        ("[disk, volume, storage, space]", "[quota]", "right answer 1 fails"),
    ],
)
def test_a_faulty_scenario_is_explained(rca, tmp_path, old, new, said):
    path = shutil.copytree(BUILT_IN / "tuned" / "s05-disk-full", tmp_path / "mine") / "scenario.yaml"
    path.write_text(path.read_text().replace(old, new))
    ran = rca("bench", "--scenarios", tmp_path, "--validate")
    assert (ran.code, said in ran.out + ran.err) == (2, True)


@pytest.mark.parametrize(
    "options",
    [
        ["--set", "tunde"],
        ["--only", "zz"],
        ["--repeat", "0"],
        ["--budget-usd", "nan"],
        ["--provider", "gemini"],
    ],
)
def test_bad_options_are_refused_before_anything_is_stored(rca, tmp_path, options):
    assert rca("bench", *options).code == 2
    assert not (tmp_path / "data").exists()
