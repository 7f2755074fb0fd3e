"""Finds the PromQL and the alert rules that would exhaust Prometheus before its own limits could act."""

import re
from typing import Any

MOST_STEPS = 200_000
"""Prometheus sets memory aside for all of a subquery's steps at once, and dies if there is too little."""
MOST_RULES = 100
MOST_STEPS_OF_RULES = 20_000
"""Of all their subqueries together, since every tick waits for them."""
DEFAULT_STEP_S = 60
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800, "y": 31_536_000}
_GAP = r"(?>(?:\s|#[^\r\n]*+)*)"
_SUBQUERY = re.compile(rf"\[{_GAP}(\w++){_GAP}:{_GAP}(\w*+){_GAP}\]")
_STRING = r'"(?>(?:[^"\\]|\\.)*)"|`[^`]*+`|\'(?>(?:[^\'\\]|\\.)*)\'|/\*.*?\*/'
_TEMPLATE_ACTION = re.compile(rf"\{{\{{((?>(?:{_STRING}|(?!\}}\}}).)*))", re.DOTALL)
_UNBOUNDED = re.compile(r"(?<![\w.$])(range|template|block|tmpl|query)\b")


def _seconds(duration: str) -> float:
    return sum(
        float(number) * _SECONDS[unit]
        for number, unit in re.findall(r"(\d+)(ms|[smhdwy])?", duration)
        if unit
    )


def _steps(expression: str, span_s: float) -> float:
    subqueries = [(_seconds(span), _seconds(step)) for span, step in _SUBQUERY.findall(expression)]
    if not (subqueries := [(span, step or DEFAULT_STEP_S) for span, step in subqueries if span]):
        return 0
    # One that is nested in others runs over all their ranges.
    return (span_s + sum(span for span, _ in subqueries)) / min(step for _, step in subqueries)


def of_query(expression: str, span_s: float = 0) -> str | None:
    """Why it costs too much, or None. `span_s` is the length of a range query."""
    if _steps(expression, span_s) > MOST_STEPS:
        return f"a subquery may take {MOST_STEPS:,} steps; give it a longer step or a shorter range"
    return None


def _listed(holder: Any, key: str) -> list[dict[str, Any]]:
    items = holder.get(key) if isinstance(holder, dict) else None
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def of_rules(documents: list[Any]) -> str | None:
    """Why they cost too much, or None. What is malformed is for Prometheus to refuse."""
    rules = [
        rule for each in documents for group in _listed(each, "groups") for rule in _listed(group, "rules")
    ]
    if len(rules) > MOST_RULES:
        return f"there may be {MOST_RULES} rules; remove some"
    if sum(_steps(str(rule.get("expr")), 60) for rule in rules) > MOST_STEPS_OF_RULES:
        return f"their subqueries may take {MOST_STEPS_OF_RULES:,} steps in all; give them longer steps"
    for rule in rules:
        for part in (rule.get("labels"), rule.get("annotations")):
            for text in part.values() if isinstance(part, dict) else ():
                for action in _TEMPLATE_ACTION.findall(str(text)):
                    if found := _UNBOUNDED.search(re.sub(_STRING, "", action, flags=re.DOTALL)):
                        return f"a rule's template may not use `{found[1]}`; use $labels and $value"
    return None
