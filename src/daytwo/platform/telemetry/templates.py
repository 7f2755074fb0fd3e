"""Fills in an alert's labels and annotations: the part of Prometheus' templates that rules commonly use."""

import math
import re
from collections.abc import Mapping

_ACTION = re.compile(r"\{\{-?\s*([^{}]{1,200}?)\s*-?\}\}")
_LABEL = re.compile(r'(?:\$labels|\.Labels)\.(\w+)|index\s+\$labels\s+"([^"]*)"')
_VALUE = r"(?:\$value|\.Value)"
_FORMAT = r'(humanize\w*|printf\s+"%\.?\d{0,2}[fg]")'
_FORMATTED = re.compile(rf"{_VALUE}(?:\s*\|\s*{_FORMAT})?|{_FORMAT}\s+{_VALUE}")


def _scaled(value: float, base: int, prefixes: list[str]) -> str:
    power = 0
    while math.isfinite(value) and abs(value) >= base and power < len(prefixes) - 1:
        value, power = value / base, power + 1
    return f"{value:.4g}{prefixes[power]}"


def _written(value: float, form: str | None) -> str | None:
    match form:
        case None:
            return repr(value).removesuffix(".0")
        case "humanize" if 0 < abs(value) < 1:
            return f"{value * 1000:.4g}m"
        case "humanize":
            return _scaled(value, 1000, ["", *"kMGTP"])
        case "humanize1024":
            return _scaled(value, 1024, ["", "ki", "Mi", "Gi", "Ti"])
        case "humanizePercentage":
            return f"{value * 100:.4g}%"
    return form.split('"')[1] % value if form.startswith("printf") else None


def expand(text: str, labels: Mapping[str, str], value: float) -> str:
    """Any other action stays as it was written."""

    def filled(action: re.Match[str]) -> str:
        if label := _LABEL.fullmatch(action[1]):
            return labels.get(label[1] or label[2], "")
        number = _FORMATTED.fullmatch(action[1])
        return (number and _written(value, number[1] or number[2])) or action[0]

    return _ACTION.sub(filled, text)
