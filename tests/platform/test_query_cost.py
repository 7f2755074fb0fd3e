import pytest

from daytwo.platform.telemetry import query_cost


def rules(*listed):
    return [{"groups": [{"name": "shop", "rules": list(listed)}]}]


@pytest.mark.parametrize("query", ["rate(up[10y])", "max_over_time(up[1d:])", "max_over_time(up[30d:1m])"])
def test_an_ordinary_query_is_let_through(query):
    assert query_cost.of_query(query) is None


@pytest.mark.parametrize(
    ("query", "span_s"),
    [
        ("vector(1)[10y:1ms]", 0),
        ("vector(1)[ 10y # why\n : ]", 0),
        ("max_over_time(vector(1)[1s:1ms])[1y:1d]", 0),
        ("max_over_time(vector(1)[1s:1ms])", 86_400),
    ],
)
def test_a_subquery_of_too_many_steps_is_found(query, span_s):
    assert "200,000 steps" in query_cost.of_query(query, span_s)


def test_rules_may_say_anything_but_may_not_loop():
    wording = 'Out of range: {{ $labels.query }} {{ $value | printf "%.1f in range" }}, see the query'
    assert query_cost.of_rules(rules({"expr": "up", "annotations": {"summary": wording}}, 5)) is None
    looping = {"expr": "up", "labels": {"a": '{{ if "}}" }}{{- range query "up" }}{{ end }}{{ end }}'}}
    assert "`range`" in query_cost.of_rules(rules(looping))
    assert "100 rules" in query_cost.of_rules(rules(*[{"expr": "up"}] * 101))
