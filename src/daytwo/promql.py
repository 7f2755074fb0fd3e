"""Reads PromQL: which series a query selects, and which labels it writes itself."""

import itertools
import re
from collections.abc import Mapping
from typing import Any

import promql_parser
from promql_parser import (
    AggregateExpr,
    Call,
    Matcher,
    MatchOp,
    MatrixSelector,
    SubqueryExpr,
    VectorSelector,
)

LONGEST = 4000
"""The parser recurses, and a query may come from a candidate."""
_CLOCKS = re.compile(r"time|minute|hour|day_of_\w+|days_in_month|month|year|timestamp")


def nodes(query: str) -> list[Any]:
    """Every part of the query, the whole first. Empty when it cannot be parsed."""
    found: list[Any] = []
    try:
        if len(query) <= LONGEST:
            promql_parser.walk(promql_parser.parse(query), found.append)
    except ValueError:
        return []
    return found


def selectors(query: str) -> list[list[Matcher]]:
    """The matchers of each selector, its metric's name among them."""
    return [
        [*([Matcher(MatchOp.Equal, "__name__", node.name)] if node.name else []), *node.matchers.matchers]
        for node in nodes(query)
        if isinstance(node, VectorSelector)
    ]


def selects(matchers: list[Matcher], labels: Mapping[str, str]) -> bool:
    return all(_holds(matcher, labels.get(matcher.name, "")) for matcher in matchers)


def _holds(matcher: Matcher, value: str) -> bool:
    if matcher.op in (MatchOp.Equal, MatchOp.NotEqual):
        return (matcher.value == value) is (matcher.op == MatchOp.Equal)
    try:
        return bool(re.fullmatch(matcher.value, value)) is (matcher.op == MatchOp.Re)
    except re.error:
        return False


def examples(matchers: list[Matcher]) -> list[dict[str, str]]:
    """Labels that the selector picks: each alternative of a pattern, and `5..` as 500 and 503."""
    choices: dict[str, list[str]] = {}
    for matcher in matchers:
        if matcher.op == MatchOp.Equal:
            choices[matcher.name] = [matcher.value]
        elif matcher.op == MatchOp.Re:
            plain = [re.sub(r"\.[*+]|\\d", ".", each) for each in matcher.value.strip("()").split("|")]
            spelt = [re.sub(r"\.$", last, each).replace(".", "0") for each in plain for last in "03"]
            choices.setdefault(matcher.name, list(dict.fromkeys(spelt)))
    combined = (dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values()))
    return [labels for labels in itertools.islice(combined, 32) if selects(matchers, labels)]


def longest_window_s(query: str) -> float:
    windows = (node.range for node in nodes(query) if isinstance(node, MatrixSelector | SubqueryExpr))
    return max((window.total_seconds() for window in windows if window), default=0)


def has_subquery(query: str) -> bool:
    return any(isinstance(node, SubqueryExpr) for node in nodes(query))


def reads_the_clock(query: str) -> bool:
    return any(isinstance(node, Call) and _CLOCKS.fullmatch(node.func.name) for node in nodes(query))


def written_labels(query: str) -> set[str]:
    """The labels whose values come from the query, and not from a series. `__name__` stands for all."""
    if not selectors(query):
        return {"__name__"}
    written = set()
    for node in nodes(query):
        if isinstance(node, AggregateExpr) and str(node.op) == "count_values":
            written.add(getattr(node.param, "val", "__name__"))
        elif isinstance(node, Call) and node.func.name in ("label_replace", "label_join"):
            written.add(getattr(node.args[1], "val", "__name__"))
        elif isinstance(node, Call) and node.func.name.startswith("absent"):
            written.add("__name__")
    return written
