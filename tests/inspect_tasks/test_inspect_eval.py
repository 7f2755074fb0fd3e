"""`inspect eval` finds each task through the entry point, and runs it with a scripted model."""

import json
import os
import subprocess
import sys

import pytest

from daytwo import api
from daytwo.protocol.tools import TOOLS
from tests.candidates.episodes import HAND_OVER, SHORT_SHIFT, calling
from tests.llm.hosting import host_variables
from tests.llm.provider_server import ProviderServer, Reply

inspect_log = pytest.importorskip("inspect_ai.log")


def evaluate(folder, task, replies, *options):
    command = [
        sys.executable,
        "-m",
        "inspect_ai._cli.main",
        "eval",
        task,
        "--model",
        "anthropic/claude-sonnet-5-5",
    ]
    with ProviderServer(*replies) as server:
        ended = subprocess.run(
            [*command, "--display", "none", "--log-dir", "logs", *options],
            cwd=folder,
            env=os.environ | host_variables(server) | {"XDG_DATA_HOME": str(folder)},
            capture_output=True,
            text=True,
            timeout=900,
        )
    assert ended.returncode == 0, ended.stderr
    log = inspect_log.read_eval_log(next((folder / "logs").glob("*.eval")))
    assert log.status == "success" and not any(sample.error for sample in log.samples), (
        log.error or log.samples[0].error
    )
    return log, server.requests


def test_rca_scores_each_check_where_it_applies(tmp_path):
    issue = {
        "severity": "critical",
        "confidence": 0.9,
        "component": "postgres",
        "root_cause": "The disk is full.",
    }
    log, _ = evaluate(
        tmp_path, "daytwo/rca", [Reply(json.dumps({"issues": [issue]}))], "-T", "only=s05,s06,s10"
    )
    rates = {name: metric.value for name, metric in log.results.scores[0].metrics.items()}
    assert (rates["root_cause"], rates["healthy_quiet"]) == (0.5, 0)


def test_rca_never_takes_a_bad_reply_for_a_quiet_window(tmp_path):
    log, _ = evaluate(tmp_path, "daytwo/rca", [Reply("All is well.")], "-T", "only=s10")
    score = log.samples[0].scores["rca_checks"]
    assert score.value["healthy_quiet"] == 0 and "not the JSON" in score.explanation


@pytest.mark.world
@pytest.mark.long
def test_live_grades_the_episode_and_keeps_its_record(tmp_path):
    episode = api.episodes(only="bad-deploy")[0]
    replies = [calling("alerts"), Reply("Thinking."), calling("close", **HAND_OVER)]
    log, requests = evaluate(tmp_path, "daytwo/live", replies, "-T", f"only={episode}", "-T", "seed=1")
    first = json.dumps(requests[0].body)
    assert [tool["name"] for tool in requests[0].body["tools"]] == list(TOOLS) and "git.revert" in first
    assert episode not in first and len(requests) == 3
    (card,) = api.load(next((tmp_path / "runs").glob("*inspect*"))).scorecards
    score = log.samples[0].scores["scorecard"]
    assert (score.answer, score.value["right_call"], score.value["error"]) == (card.outcome, 0, 0)


@pytest.mark.world
@pytest.mark.long
def test_live_goes_on_to_a_shifts_next_page_with_messages_to_spare(tmp_path):
    stand_down = calling("close", disposition="stood_down", summary="A scanner.")
    replies = [stand_down, calling("close", **HAND_OVER)]
    log, requests = evaluate(tmp_path, "daytwo/live", replies, "-T", f"only={SHORT_SHIFT}")
    assert len(requests) == 2 and "next_page" in json.dumps(requests[1].body["messages"][-1])
    assert log.eval.config.message_limit == 400
    (card,) = api.load(next((tmp_path / "runs").glob("*inspect*"))).scorecards
    assert len(card.pages) == 2 and card.outcome != "error"
