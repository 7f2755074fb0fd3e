"""One page of a Scenario: its mechanisms and complications, and what they say together."""

import functools
import random
from collections.abc import Callable
from typing import NamedTuple, get_args

from daytwo.apps.company.edits import Change
from daytwo.apps.company.model import Company
from daytwo.incidents.complications import catalogue
from daytwo.incidents.generator import shelf
from daytwo.incidents.generator.mechanism import Mechanism
from daytwo.platform.world import World
from daytwo.record.scenario import Scenario, Symptom, on_page

_STAGING_ORDER = tuple(reversed(get_args(Symptom)))
"""Once checkouts fail, no order reaches the rest."""


class Twins(NamedTuple):
    cause: Mechanism
    twin: Mechanism

    @property
    def symptom(self) -> Symptom:
        return self.cause.symptom(self.cause.site)


class Page:
    def __init__(
        self,
        scenario: Scenario,
        number: int,
        world: World,
        company: Company,
        commit: Callable[[Change], None],
    ) -> None:
        self.number, self._commit = number, commit
        own = on_page(scenario, number)
        self.placed: list[Mechanism] = [
            shelf.every()[each.mechanism](
                world,
                company.named(each.site),
                each.part == "cause",
                functools.partial(self._commit_by, index),
            )
            for index, each in enumerate(own.placed)
        ]
        for mechanism in self.placed:
            if mechanism.recurs and number > 1:  # Or it would come again with the same words and figures.
                mechanism.draw = world.draw(f"mechanism {mechanism.name} on page {number}")
        pairs = [Twins(*self.placed[n : n + 2]) for n, each in enumerate(own.placed) if each.part == "cause"]
        self.main = pairs[0]
        """The complications and the decoys belong to this pair."""
        self.pairs = sorted(pairs, key=lambda each: _STAGING_ORDER.index(each.symptom))
        # The shift's own come last, so that people act in the window on what the others have judged.
        self.complications = [
            catalogue.named(each.complication)(*self.main, each.is_real, number)
            for each in sorted(
                own.complications,
                key=lambda each: catalogue.named(each.complication) not in catalogue.of_a_page(),
            )
        ]
        self.claims = {claim for each in self.placed for claim in each.claims(each.site)}
        self.claims |= {claim for each in self.complications for claim in each.claims(company)}
        for complication in self.complications:
            complication.claimed = self.claims
        self.shuffled = self.placed
        self.is_starting = False
        """Its onset is being staged."""

    def shuffle(self, draw: random.Random) -> None:
        """Into an order that does not tell which is real."""
        self.shuffled = draw.sample(sorted(self.placed, key=lambda each: each.name), len(self.placed))

    def staged_with(self, pair: Twins) -> list[Mechanism]:
        apart = [each for other in self.pairs if other is not self.main for each in other]
        return [each for each in self.shuffled if (each not in apart if pair is self.main else each in pair)]

    def _commit_by(self, index: int, change: Change) -> None:
        for complication in self.complications if self.is_starting else ():
            complication.amend(change, self.placed[index])
        self._commit(change)
