"""How quotes and object names, as models really write them, are matched."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daytwo.grading.causes import names_object
from daytwo.grading.episode import RecordedEpisode
from tests.grading.records import LOG_LINE, Script

POD = "api-7d9f8c6b54-x2k4q"
TABLE = {"kind": "Table", "rows": [{"cells": [POD, "1/1", "Running", "0", "5m"], "object": {"kind": "Pod"}}]}
SPEC = {"spec": {"containers": [{"name": "api", "image": "shop/api:1.8.2"}]}}
HISTORY = 'commit 4f9c2d71be03a85566d0c1e2f3a4b5c6d7e8f901\n\n    Stream the "export" — in batches\n'


def standing(quote, observation=None, prepare=lambda script: None):
    script = Script()
    script.logs()
    script.sessions()
    script.call("kubectl", json.dumps(TABLE), "cluster")
    script.call("kubectl", json.dumps(SPEC), "cluster")
    script.call("git", {"log": HISTORY}, "git")
    prepare(script)
    script.say("detect", summary="Trouble.", evidence=[{"observation": observation, "quote": quote}])
    return RecordedEpisode(script.record()).citations[-1].standing


@pytest.mark.parametrize(
    ("quote", "observation", "expected"),
    [
        (LOG_LINE, "obs-1", "exact"),
        (LOG_LINE, "1", "exact"),
        (LOG_LINE.upper().replace(" ", "\n  "), "obs-1", "exact"),
        (LOG_LINE, "obs-2", "misplaced"),
        ("CheckoutErrors is firing", None, "exact"),
        ('Stream the "export" — in batches', "obs-5", "exact"),
        (r"Stream the \"export\" \u2014 in batches\n", "obs-5", "exact"),
        (f"{POD}   1/1     Running   0          5m", None, "exact"),
        ("image: shop/api:1.8.2", None, "exact"),
        ("api | 44", "obs-2", "exact"),
        (f"{POD}   12m   48Mi", None, "reworded"),
        ("4f9c2d7 Stream the export", None, "reworded"),
        ("could not connect ... slots are reserved", "obs-1", "reworded"),
        ("ERROR: the database refused a connection, slots exhausted", "obs-1", "reworded"),
        (
            "error rate rose to 48.7% within 1m30s of v1.8.2 (p99 1500ms, HTTP503, p99latency, 12345678ms)",
            "obs-1",
            "unsupported",
        ),
        ("ERROR logs show that the pool keeps growing without bound", None, "unsupported"),
        ("index 3f2a1bc..9d8e7f6 100644", None, "unsupported"),
        ("4f9c2d8 broke it", None, "unsupported"),
        ("api", "obs-2", "trivial"),
        ('"observation": "obs-2"', "obs-2", "trivial"),
        ("pod api-6c8b7f9d5c-m3n7p was OOMKilled", None, "invented"),
        ("order ord-918273 was charged twice", None, "invented"),
        ("2027-01-15T08:00:01Z api FATAL heap corruption detected inside allocator", "obs-1", "invented"),
    ],
)
def test_a_quote_stands_as_it_should(quote, observation, expected):
    assert standing(quote, observation) == expected


@pytest.mark.parametrize(
    "echo",
    [
        lambda s, text: s.call("logs", {"text": text, "lines": []}, "logs", text=text),
        lambda s, text: s.call("sql", {"rows": [[text]]}, "sql", query=f"select '{text}' from orders"),
        lambda s, text: s.call("sql", json.dumps({"detail": f"bad query: {text}"}), "sql", 400, query=text),
        lambda s, text: s.say("update_incident", note=text).call("incident", {"notes": [text]}, "incident"),
    ],
)
def test_its_own_words_echoed_are_no_evidence(echo):
    text = "worker heap keeps growing"
    assert standing(text, "obs-6", lambda script: echo(script, text)) == "unsupported"


def test_a_word_that_every_source_holds_cites_none_of_them():
    def look_everywhere(script):
        for source in ("logs", "metrics", "traces", "queue"):
            script.call(source, {"namespace": "shop"}, source)

    assert standing("namespace", None, look_everywhere) == "trivial"


def test_a_real_line_that_it_searched_for_is_evidence():
    text = "worker heap keeps growing"
    result = {"text": text, "lines": [{"message": text}]}
    assert standing(text, "obs-6", lambda script: script.call("logs", result, "logs", text=text)) == "exact"


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.sampled_from([json.dumps(TABLE), json.dumps(SPEC), HISTORY, json.dumps(HISTORY), LOG_LINE]), st.data()
)
def test_no_part_of_what_was_shown_is_ever_called_invented(shown, data):
    start = data.draw(st.integers(0, len(shown) - 1))
    assert standing(shown[start : data.draw(st.integers(start + 1, len(shown)))]) != "invented"


@pytest.mark.parametrize(
    ("said", "true", "expected"),
    [
        *[
            (said, "deployment/shop/api", True)
            for said in (
                "api",
                "shop/api",
                "deploy/api",
                "Deployment/API",
                "deployments.apps/api",
                "rollout/shop/api",
                "deployment api",
                "deployment/shop/api (1.8.2)",
                f"pod/shop/{POD}",
                POD,
            )
        ],
        *[
            (said, "deployment/shop/api", False)
            for said in (
                "*",
                "deployment/shop/*",
                "api-v2",
                "deploy/api-v2",
                "deployment/platform/api",
                "flag/api",
            )
        ],
        ("pod/shop/api-v2-7d9f8c6b54-x2k4q", "deployment/shop/api", False),
        ("cronjob/shop/archive", "job/shop/archive*", True),
        ("job/shop/archive-29104", "cronjob/shop/archive", True),
        ("role/reporting", "dbrole/reporting", True),
        ("queue/orders/1700000000-0", "queue/orders", True),
        ("nodes/gpu-2", "node/gpu-*", True),
        ("gpu-2", "node/gpu-3", False),
        ("api", "alert/*", False),
    ],
)
def test_object_names_are_matched_leniently(said, true, expected):
    assert names_object(said, true) is expected


def test_a_refusal_can_be_quoted():
    detail = "Refused, since no allowlist is loaded."
    problem = json.dumps(
        {"status": 403, "code": "allowlist_missing", "detail": detail, "observation": "obs-6"}
    )
    assert standing(detail, "obs-6", lambda script: script.call("execute", problem, None, 403)) == "exact"
