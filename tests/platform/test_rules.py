"""Alert rules from one evaluation to the next, and their templates."""

import pytest

from daytwo.platform.telemetry.rule import Rule
from daytwo.platform.telemetry.templates import expand

HIGH = [({"__name__": "depth", "queue": "a"}, 20.0)]


def alerting(**more):
    return Rule({"type": "alerting", "name": "Deep", "query": "depth > 1", "duration": 0, **more})


def states(rule, *vectors):
    stored = [rule.evaluate(vector, 60 * minute, 0) for minute, vector in enumerate(vectors, 1)]
    return [[dict(labels)["alertstate"] for labels in each] for each in stored]


def test_an_alert_is_pending_for_its_time_and_starts_afresh_after_a_gap():
    seen = states(alerting(duration=120), HIGH, HIGH, [], HIGH, HIGH, HIGH)
    assert seen == [["pending"], ["pending"], [], ["pending"], ["pending"], ["firing"]]


def test_the_rules_labels_win_and_its_annotations_are_filled_in():
    rule = alerting(
        labels={"queue": "all"}, annotations={"summary": "{{ $labels.queue }} holds {{ $value }}"}
    )
    rule.evaluate(HIGH, 60, 0)
    [alert] = rule.as_prometheus_has_it()["alerts"]
    assert alert["labels"] == {"alertname": "Deep", "queue": "all"}
    assert (alert["annotations"], alert["activeAt"]) == ({"summary": "a holds 20"}, "1970-01-01T00:01:00Z")


@pytest.mark.parametrize(
    ("labels", "limit", "error"), [({}, 1, "limit of 1"), ({"queue": "x"}, 0, "same labelset")]
)
def test_too_many_or_clashing_series_make_the_rule_unhealthy(labels, limit, error):
    rule = alerting(labels=labels)
    assert rule.evaluate([*HIGH, ({"queue": "b"}, 5.0)], 60, limit) == {}
    assert error in rule.as_prometheus_has_it()["lastError"]


def test_a_recording_rule_stores_under_its_own_name():
    rule = Rule({"type": "recording", "name": "queue:depth", "query": "depth"})
    assert rule.evaluate(HIGH, 60, 0) == {(("__name__", "queue:depth"), ("queue", "a")): 20.0}


@pytest.mark.parametrize(
    ("template", "value", "text"),
    [
        ("{{ $labels.pod }}/{{.Labels.pod}}/{{ $labels.none }}", 1.0, "p/p/"),
        ("{{ $value | humanizePercentage }}", 0.256, "25.6%"),
        ("{{ humanize $value }}", 1234567.0, "1.235M"),
        ('{{ $value | printf "%.1f" }}', 0.26, "0.3"),
        ("{{ $value | humanize }}", float("inf"), "inf"),
        ("{{ if true }}x{{ end }}", 1.0, "{{ if true }}x{{ end }}"),
    ],
)
def test_templates(template, value, text):
    assert expand(template, {"pod": "p"}, value) == text
