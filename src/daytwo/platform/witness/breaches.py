"""Series that may breach an alert rule: the world's own, healthy at first, and then moved one way."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from daytwo import promql
from daytwo.platform.telemetry.prometheus import Prometheus, Series
from daytwo.platform.telemetry.timeline import SAMPLE_EVERY_S, is_counter

STEP_S = SAMPLE_EVERY_S
CALM_STEPS = 300 // STEP_S
# Whole numbers, so that `> 0` equals `>= 1`. Each is met in turn, so that a higher threshold fires later.
_RISE = [*range(1, 61), *(round(60 * 1.25**power) for power in range(1, 41))]
_OTHER_LEVELS = (0, 1, 1_000_000)
_MOST_MOVED_ALONE = 8
_METRIC = re.compile(r"[A-Za-z_:][A-Za-z0-9_:]*")
_OF_ONE_POD = ("pod", "instance", "version")

Levels = dict[Series, float]
"""A gauge's value, or what a counter gains in a step."""


@dataclass(frozen=True)
class Breach:
    told: str
    values: dict[Series, list[float]]
    """One for each step. A shorter list ends early."""
    starts_healthy: bool


async def healthy_levels(prometheus: Prometheus, queries: list[str], healthy_at: float) -> Levels:
    """Every series of the metrics that the queries read. One that came with the incident is at zero."""
    levels: Levels = {}
    names = {
        m.value for query in queries for each in promql.selectors(query) for m in each if m.name == "__name__"
    }
    for name in sorted(name for name in names if _METRIC.fullmatch(name)):
        counts = is_counter((("__name__", name),))
        selector = f'{{__name__="{name}"}}'
        healthy = await prometheus.query(
            f"rate({selector}[5m]) * {STEP_S}" if counts else selector, healthy_at
        )
        found = {_key({**labels, "__name__": name}): value for labels, value in healthy}
        alike = {_alike(labels) for labels in found}
        for labels in map(_key, await prometheus.series(selector)):
            if _alike(labels) not in alike:
                alike.add(_alike(labels))
                found[labels] = 0
        levels |= found
    return levels


def _key(labels: dict[str, str]) -> Series:
    return tuple(sorted(labels.items()))


def _alike(labels: Series) -> Series:
    return tuple(pair for pair in labels if pair[0] not in _OF_ONE_POD)


def _selected(query: str, levels: Levels) -> Iterator[list[Series]]:
    """For each selector, its series. Those that a healthy world lacks, such as errors, are made from kin."""
    for matchers in promql.selectors(query):
        chosen = [labels for labels in levels if promql.selects(matchers, dict(labels))]
        for example in promql.examples(matchers):
            kin = [dict(each) for each in levels if dict(each)["__name__"] == example.get("__name__")]
            if "__name__" in example and not any(example.items() <= dict(each).items() for each in chosen):
                made = (_key(labels | example) for labels in kin or [{}])
                chosen += {
                    _alike(each): each for each in made if promql.selects(matchers, dict(each))
                }.values()
        yield chosen


def breaches(query: str, levels: Levels, held_steps: int) -> Iterator[Breach]:
    """`levels` may hold metrics that only a new rule reads. Whatever those say, it must not keep silent."""
    yield from _moved(query, levels, held_steps, "")
    own = {m.value for each in promql.selectors(query) for m in each if m.name == "__name__"}
    if others := [labels for labels in levels if dict(labels)["__name__"] not in own]:
        for level in _OTHER_LEVELS:
            beside = f" and {dict(others[0])['__name__']} is {level}"
            yield from _moved(query, levels | dict.fromkeys(others, float(level)), held_steps, beside)


def _moved(query: str, levels: Levels, held_steps: int, beside: str) -> Iterator[Breach]:
    """Each series that the rule selects rises, falls and ends: a selector's together, and each alone."""
    selections = list(_selected(query, levels))
    levels = dict.fromkeys(itertools.chain(*selections), 0.0) | levels
    groups = [tuple(chosen) for chosen in selections if chosen]
    for chosen in selections:
        distinct = {_alike(labels): labels for labels in chosen}
        groups += [(labels,) for labels in list(distinct.values())[:_MOST_MOVED_ALONE]]
    for group in dict.fromkeys(groups):
        name = dict(group[0])["__name__"]
        traffic = sum(level for labels, level in levels.items() if dict(labels)["__name__"] == name)
        unit = (traffic or 1) / 200 / len(group) if is_counter(group[0]) else 1
        only = ",".join(f"{key}={value}" for key, value in _alike(group[0]) if key != "__name__")
        subject = f"{name}{{{only}}}" if len(group) == 1 and only else name
        for move in ("rises", "falls", "ends"):
            if move == "falls" and not any(levels[labels] for labels in group):
                continue
            values = {
                labels: _course(level, move if labels in group else "stays", unit, held_steps)
                for labels, level in levels.items()
            }
            yield Breach(
                f"{subject} {move}{beside}",
                {k: list(itertools.accumulate(v)) if is_counter(k) else v for k, v in values.items()},
                starts_healthy=not beside,
            )


def _course(level: float, move: str, unit: float, held_steps: int) -> list[float]:
    calm, steps = [level] * CALM_STEPS, len(_RISE)
    if move == "ends":
        return calm
    if move == "rises":
        moving = [level + unit * rise for rise in _RISE]
    elif move == "falls":
        moving = [level * (steps - step - 1) / steps for step in range(steps)]
        moving = [float(round(each)) for each in moving] if unit == 1 else moving
    else:
        moving = [level] * steps
    return calm + moving + moving[-1:] * held_steps


def length(held_steps: int) -> int:
    return CALM_STEPS + len(_RISE) + held_steps
