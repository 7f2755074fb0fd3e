"""Adds up harm over episodes. Counting stops with the window, so only right calls are ranked by it."""

from collections.abc import Iterable, Sequence

from daytwo.record.base import Stored
from daytwo.record.scorecard import Harm, Scorecard, Toll
from daytwo.report.results import went_well


class Total(Harm):
    """A tenant counts once in each episode."""

    episodes: int


class Totals(Stored):
    all: Total
    right_calls: Total
    beside_oracle: Total
    """The right calls that the oracle played too."""


def _sum(tolls: Sequence[Toll]) -> Toll:
    return Toll(**{unit: sum(getattr(each, unit) for each in tolls) for unit in Toll.model_fields})


def _total(harms: Sequence[Harm]) -> Total:
    oracles = [each.oracle for each in harms if each.oracle]
    oracle = _sum(oracles) if len(oracles) == len(harms) > 0 else None
    return Total(**dict(_sum(harms)), oracle=oracle, episodes=len(harms))


def totals(cards: Sequence[Scorecard]) -> Totals | None:
    """None when no episode has a figure."""
    every = [card.harm for card in cards if card.harm]
    right = [card.harm for card in cards if card.harm and went_well(card)]
    beside = _total([each for each in right if each.oracle])
    return Totals(all=_total(every), right_calls=_total(right), beside_oracle=beside) if every else None


def where_all_were_right(runs: Iterable[Sequence[Scorecard]]) -> list[Total]:
    """Each run's harm in the same episodes: those that all of them called right."""
    right = [{(c.id, c.round): c.harm for c in cards if c.harm and went_well(c)} for cards in runs]
    shared = set.intersection(*map(set, right))
    return [_total([harms[key] for key in shared]) for harms in right]
