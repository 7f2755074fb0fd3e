import json
import os
import time

import pytest

from daytwo.rca import model
from tests.llm.provider_server import ProviderServer, Reply
from tests.rca.samples import incident_rows, stamp, text_of, write

ISSUE = {
    "severity": "critical",
    "confidence": 0.9,
    "component": "api",
    "root_cause": "The pool is empty.",
    "evidence": ["connection pool exhausted"],
}
GOOD = Reply(json.dumps({"issues": [ISSUE]}))
hosted = pytest.mark.parametrize("provider", ["claude", "openai", "gemini"])


@pytest.fixture
def call(rca, tmp_path, monkeypatch):
    monkeypatch.setenv("RCA_API_KEY", "key-123456")
    monkeypatch.setattr(model, "_FIRST_PAUSE_SECONDS", 0.001)
    log = write(tmp_path, text_of(incident_rows()))

    def run(provider, *replies, options=("--json", "-")):
        with ProviderServer(*replies) as server:
            url = server.base_url("openai" if provider in ("openai", "url") else provider)
            where = ["--provider", url] if provider == "url" else ["--provider", provider, "--base-url", url]
            return rca("analyze", log, *where, *options), server.requests

    return run


def texts(value):
    if isinstance(value, dict):
        return [
            text
            for key, each in value.items()
            for text in (
                [each] if key in ("text", "content", "system") and isinstance(each, str) else texts(each)
            )
        ]
    return [text for each in value for text in texts(each)] if isinstance(value, list) else []


@pytest.mark.parametrize("provider", ["claude", "openai", "gemini", "url"])
def test_one_call_sends_exactly_what_a_dry_run_prints(call, provider):
    dry, none = call(provider, GOOD, options=["--dry-run"])
    ran, [request] = call(provider, GOOD)
    assert (none, request.key) == ([], "key-123456")
    instructions, digest = sorted(texts(request.body), key=lambda text: text.startswith("DIGEST"))
    assert dry.out == f"{instructions}\n\n{digest}\n"
    assert "ann@example.com" not in json.dumps(request.body)
    [issue] = ran.json["issues"]
    assert (issue["root_cause"], issue["onset"], issue["evidence"][0]["line"]) == (
        "The pool is empty.",
        stamp(1200),
        69,
    )
    assert (ran.json["usage"][0]["cost_usd"] is None) == (provider == "url")


@hosted
def test_retry_after_is_honoured(call, provider):
    times = []
    limited = Reply(status=429, retry_after="1")
    ran, _ = call(
        provider,
        *(lambda _, reply=reply: times.append(time.monotonic()) or reply for reply in (limited, GOOD)),
    )
    assert ran.code == 0
    assert times[1] - times[0] >= 1


@hosted
@pytest.mark.parametrize(
    ("reply", "said", "requests"),
    [
        (Reply(status=500), "HTTP 500", 4),
        (Reply(status=429, retry_after="3600"), "3600 s", 1),
        (Reply("bad key key-123456", status=401), "Check RCA_API_KEY", 1),
        (Reply(finish="refusal"), "refused", 1),
        (Reply(GOOD.text, finish="length"), "truncated", 1),
        (Reply(" "), "empty", 1),
        (Reply("All looks fine to me."), "not the JSON", 1),
        (Reply(GOOD.text[:-2]), "not the JSON", 1),
        (Reply(GOOD.text.replace("critical", "awful")), "severity", 1),
        (Reply(GOOD.text.replace("The pool is empty.", "")), "root_cause", 1),
        (Reply(raw=b"<html>a proxy</html>"), "failed", 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failed_call_is_an_error_with_no_fallback(call, provider, reply, said, requests):
    ran, sent = call(provider, reply)
    assert (ran.code, ran.out, len(sent)) == (3, "", requests)
    assert said in ran.err
    assert "key-123456" not in ran.err


def test_what_the_model_was_not_shown_is_not_linked(call):
    invented = ISSUE | {
        "linked_commits": ["abcdef1"],
        "evidence": ["kernel panic on host 7", *ISSUE["evidence"]],
    }
    ran, _ = call("url", Reply(f"Here it is:\n```json\n{json.dumps({'issues': [invented]})}\n```"))
    [issue] = ran.json["issues"]
    assert (issue["linked_commits"], [each["quote"] for each in issue["evidence"]]) == ([], ISSUE["evidence"])
    assert len(ran.json["warnings"]) == 2


def test_a_truncated_reply_counts_against_the_cap_which_then_stops_the_next_call(call, rca):
    options = ["--project", "shop", "--monthly-cap-usd", "0.0001"]
    assert call("openai", Reply("{", finish="length"), options=options)[0].code == 3
    ran, sent = call("openai", GOOD, options=options[:2])
    assert (ran.code, sent, "monthly cap" in ran.err) == (3, [], True)
    assert "of $0.0001 this month" in rca("issues").out


@pytest.mark.skipif(
    "DAYTWO_TEST_MODEL_URL" not in os.environ, reason="needs a local server such as llama.cpp"
)
def test_a_real_local_model_is_given_a_prompt_that_fits(rca, tmp_path):
    ran = rca(
        "analyze",
        write(tmp_path, text_of(incident_rows())),
        "--provider",
        os.environ["DAYTWO_TEST_MODEL_URL"],
        "--json",
        "-",
    )
    # A tiny model may give a useless reply; it must not be refused the prompt or break the protocol.
    assert "reply" in ran.err if ran.code else ran.json["usage"][0]["input_tokens"] <= 3000
