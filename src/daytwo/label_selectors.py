"""Label selectors, as objects hold them and as a query spells them."""

import re
from collections.abc import Mapping
from typing import Any

_TERM = re.compile(r"(?:[^,(]|\([^)]*\))+")
_IN_SET = re.compile(r"(\S+)\s+(in|notin)\s*\((.*)\)")
_COMPARED = re.compile(r"([^!=\s]+)\s*(!=|==|=)\s*(.*)")


def selects(selector: dict[str, Any], labels: Mapping[str, str]) -> bool:
    """An empty one selects everything."""
    return (selector.get("matchLabels") or {}).items() <= labels.items() and all(
        _holds(each, labels) for each in selector.get("matchExpressions") or []
    )


def _holds(expression: dict[str, Any], labels: Mapping[str, str]) -> bool:
    key, operator = expression["key"], expression["operator"]
    if operator in ("In", "NotIn"):
        return bool((labels.get(key) in expression["values"]) == (operator == "In"))
    return bool((key in labels) == (operator == "Exists"))


def parsed(text: str) -> dict[str, Any]:
    return {"matchExpressions": [_expression(term.strip()) for term in _TERM.findall(text) if term.strip()]}


def _expression(term: str) -> dict[str, Any]:
    if found := _IN_SET.fullmatch(term) or _COMPARED.fullmatch(term):
        operator = "NotIn" if found[2] in ("notin", "!=") else "In"
        return {"key": found[1], "operator": operator, "values": [v.strip() for v in found[3].split(",")]}
    return {"key": term.lstrip("! "), "operator": "DoesNotExist" if term.startswith("!") else "Exists"}
