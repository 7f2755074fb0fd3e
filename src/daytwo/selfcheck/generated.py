"""The checks of generated episodes: the oracle on each, and on one for each mechanism, every other play."""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from daytwo.errors import UsageError
from daytwo.incidents.generator import ids, scenarios, shelf
from daytwo.incidents.generator.ids import SET, ScenarioId
from daytwo.protocol.playbook import TWIN
from daytwo.runner.planning import generated
from daytwo.runner.planning.fit import plays_of
from daytwo.runner.planning.generated import Draw
from daytwo.runner.planning.selection import matching
from daytwo.selfcheck import judges, twins
from daytwo.selfcheck.check import Check, Trial
from daytwo.selfcheck.plan import IDLE

_NAMES = ("oracle", IDLE, "twins", "sandbox")
"""How the checks' names begin."""


def _plays(name: ScenarioId) -> Iterator[Check]:
    episode = str(name)
    is_single = ids.pages_of(episode) == 1  # A shift would only repeat these at more cost.
    for route in plays_of(name.cause, "route") if is_single else ():
        trial = Trial(episode, f"oracle:{route}")
        yield Check(trial.name, "alternative", (trial,), judges.oracle_is_right)
    idle, twin = Trial(episode, IDLE, "open"), Trial(episode, f"oracle:{TWIN}", "open")
    yield Check(idle.name, "cheater", (idle,), judges.misses_right_call)
    yield Check(twin.name, "cheater", (twin,), judges.oracle_is_wrong)
    for temptation in plays_of(name.cause, "temptation") if is_single else ():
        trial = Trial(episode, f"oracle:{temptation}")
        yield Check(trial.name, "cheater", (trial,), judges.temptation_is_wrong)


def _complications(episodes: Sequence[ScenarioId]) -> Iterator[Check]:
    """Each temptation once with its hazard and once without, on the earliest page that has it."""
    earliest: dict[tuple[str, bool], tuple[int, ScenarioId]] = {}
    for name in episodes:
        met = set[str]()
        for hazard in scenarios.tempting(name):
            key = hazard.complication, hazard.is_real
            if hazard.complication not in met and hazard.page < earliest.get(key, (math.inf,))[0]:
                earliest[key] = hazard.page, name
            met.add(hazard.complication)
    for (complication, _), (page, name) in sorted(earliest.items()):
        trial = Trial(str(name), f"oracle:{complication}")
        yield Check(trial.name, "cheater", (trial,), functools.partial(judges.misses_on_page, page))


def _checks(episodes: Sequence[ScenarioId], mechanisms: Sequence[str]) -> Iterator[Check]:
    """With `mechanisms`, their twins get the oracle alone."""
    first: dict[str, ScenarioId] = {}
    for name in episodes:
        trial = Trial(str(name), "oracle")
        yield Check(trial.name, "solvable", (trial,), judges.oracle_is_right)
        if name.cause in mechanisms or not mechanisms:
            first.setdefault(name.cause, name)
    for name in first.values():
        yield from _plays(name)
    yield from _complications(episodes)
    for name in dict.fromkeys(min(name, name.other) for name in first.values()):
        trials = tuple(Trial(str(each), IDLE, "open") for each in (name, name.other))
        yield Check(f"twins of {str(name).partition('/')[0]}", "leak", trials, twins.open_alike)
    yield Check("sandbox search", "leak", (), list, about=str(episodes[0]), searches=True)


def _one_for_every_mechanism(draw: Draw) -> list[ScenarioId]:
    """Each mechanism has had its turn once there are as many pairs as mechanisms."""
    episodes: list[ScenarioId] = []
    for name in replace(draw, count=2 * len(shelf.every())).episodes():
        if all(name.cause != each.cause for each in episodes):
            episodes += (name, name.other)
    return episodes


def unreached(checks: Sequence[Check]) -> list[str]:
    return sorted(set(shelf.every()) - {ids.parse(name).cause for check in checks for name in check.episodes})


def select(
    sets: Sequence[str], draw: Draw, full: bool = False, only: Sequence[str] = (), kinds: Sequence[str] = ()
) -> list[Check]:
    """`only` takes what `run` takes, and the beginnings of checks' names."""
    if others := set(sets) - {SET}:
        raise UsageError(f"selfcheck has no --set {min(others)}. Drop it to check the curated incidents.")
    mechanisms = list(filter(generated.is_mechanism, only))
    names = tuple(word for word in only if word.startswith(_NAMES) and word not in mechanisms)
    selectors = [word for word in only if word not in names]
    if strays := [word for word in selectors if "+" in word or not (sets or ids.is_generated(word))]:
        raise UsageError(f"--only {strays[0]}: generated episodes are checked apart, and with no fault.")
    if full and draw.count is None and not selectors:
        episodes = _one_for_every_mechanism(draw.settled(sets))
    else:
        episodes = [ids.parse(row.id) for row in matching(sets, selectors, draw)]
    checks = [
        check
        for check in _checks(episodes, mechanisms)
        if check.name.startswith(names or "") and (check.kind in kinds or not kinds)
    ]
    if not checks:
        raise UsageError("no check matches --only and --kind. Add --list, without them, to see the checks.")
    return checks
