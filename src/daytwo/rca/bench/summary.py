"""Pass rates with intervals over scenarios, and consistency over rounds."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from daytwo.rca.bench.checks import CHECKS

Scored = tuple[str, Mapping[str, bool | None]]
"""A scenario's id, and its checks in one round."""


def wilson(rate: float, count: int, z: float = 1.959964) -> tuple[float, float]:
    centre = rate + z**2 / (2 * count)
    spread = z * math.sqrt(rate * (1 - rate) / count + z**2 / (4 * count**2))
    low, high = ((centre + sign * spread) / (1 + z**2 / count) for sign in (-1, 1))
    return round(max(0.0, low), 4), round(min(1.0, high), 4)


def rates(scored: Iterable[Scored]) -> dict[str, dict[str, Any] | None]:
    """Rounds of one scenario are not independent, so each scenario counts once, by its mean."""
    outcomes: dict[str, dict[str, list[bool]]] = {name: defaultdict(list) for name in CHECKS}
    for scenario_id, checks in scored:
        for name, passed in checks.items():
            if passed is not None:
                outcomes[name][scenario_id].append(passed)
    return {name: _rate(list(by_id.values())) if by_id else None for name, by_id in outcomes.items()}


def _rate(scenarios: list[list[bool]]) -> dict[str, Any]:
    rate = sum(sum(rounds) / len(rounds) for rounds in scenarios) / len(scenarios)
    return {
        "passed": sum(map(sum, scenarios)),
        "total": sum(map(len, scenarios)),
        "scenarios": len(scenarios),
        "rate": round(rate, 4),
        "interval": list(wilson(rate, len(scenarios))),
    }


def consistency(scored: Iterable[Scored]) -> dict[str, int] | None:
    """Of the repeated scenarios: how many got one verdict throughout, and how many always passed."""
    verdicts: dict[str, list[bool]] = defaultdict(list)
    for scenario_id, checks in scored:
        verdicts[scenario_id].append(bool(checks["root_cause"] or checks["healthy_quiet"]))
    repeated = [rounds for rounds in verdicts.values() if len(rounds) > 1]
    if not repeated:
        return None
    return {
        "scenarios": len(repeated),
        "same_every_round": sum(len(set(rounds)) == 1 for rounds in repeated),
        "passed_every_round": sum(map(all, repeated)),
    }
