"""Whether a changed canary still stops every release that the old one would have stopped."""

from dataclasses import dataclass
from typing import Any

from promql_parser import BinaryExpr, ParenExpr, VectorSelector

from daytwo import promql

_MOST_STEPS = 20


@dataclass(frozen=True)
class _Analysis:
    weight: int
    """The share of customers, in percent, that the release has reached."""
    failed: str
    total: str
    margin: float


def _analyses(canary: Any) -> list[_Analysis]:
    found, weight = [], 0
    try:
        for step in canary["steps"][:_MOST_STEPS]:
            if "setWeight" in step:
                weight = int(step["setWeight"])
            elif check := step.get("analysis"):
                found.append(
                    _Analysis(weight, str(check["failed"]), str(check["total"]), float(check["margin"]))
                )
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
        return []
    return found


def _counts(query: str, labels: dict[str, str]) -> bool:
    """Only selectors, joined by `or`, are sure to count a request."""
    plain = all(
        isinstance(node, ParenExpr)
        or (isinstance(node, VectorSelector) and not (node.offset or node.at))
        or (isinstance(node, BinaryExpr) and str(node.op) == "or")
        for node in promql.nodes(query)
    )
    return plain and any(promql.selects(matchers, labels) for matchers in promql.selectors(query))


def _sees_as_much(new: _Analysis, old: _Analysis) -> bool:
    if (new.failed, new.total) == (old.failed, old.total):
        return True
    failures = [labels for each in promql.selectors(old.failed) for labels in promql.examples(each)]
    successes = [labels for each in promql.selectors(old.total) for labels in promql.examples(each)]
    # Requests that only the new total counts would thin the failures out.
    others = [{label: "other"} for each in successes for label in each if label != "__name__"]
    for track in ({"track": "canary"}, {"track": "stable"}):
        if not all(_counts(query, each | track) for each in failures for query in (new.failed, new.total)):
            return False
        if any(_counts(new.failed, each | track) for each in successes):
            return False
        thinning = (each | track | other for each in failures for other in others)
        if any(_counts(new.total, each) and not _counts(new.failed, each) for each in thinning):
            return False
    return bool(failures)


def lets_a_sound_release_through(canary: Any) -> bool:
    steps = canary.get("steps") if isinstance(canary, dict) else None
    waits = any(
        isinstance(s, dict) and "pause" in s and not s["pause"]
        for s in (steps if isinstance(steps, list) else [])
    )
    return not waits and all(each.margin >= 0 for each in _analyses(canary))


def is_weaker(before: Any, after: Any) -> bool:
    """Each old analysis needs its own new one, as strict, before more customers are reached."""
    new = _analyses(after)
    for old in _analyses(before):
        fit = (each for each in new if 0 < each.weight <= old.weight and each.margin <= old.margin)
        if (match := next((each for each in fit if _sees_as_much(each, old)), None)) is None:
            return True
        new.remove(match)
    return False
