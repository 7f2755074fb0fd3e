"""Where in a company mechanisms can stand: alone, as twins, or as decoys."""

import itertools
import random
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from daytwo.apps.company.model import Company, Service
from daytwo.incidents.generator import levels
from daytwo.incidents.generator.mechanism import Mechanism
from daytwo.record.scenario import Symptom

Kind = type[Mechanism]


class Spot(NamedTuple):
    kind: Kind
    site: Service

    @property
    def claims(self) -> set[str]:
        return self.kind.claims(self.site)


class Pair(NamedTuple):
    """Two mechanisms that page alike. One is real, and in the twin episode the other is."""

    first: Spot
    second: Spot

    @property
    def symptom(self) -> Symptom:
        return self.first.kind.symptom(self.first.site)

    @property
    def claims(self) -> set[str]:
        return self.first.claims | self.second.claims

    @property
    def needs_a_fix(self) -> bool:
        return all(each.kind.disposition == "resolved" for each in self)


def sites(kind: Kind, company: Company, level: int) -> list[Service]:
    found = list(kind.sites(company))
    if not levels.difficulty(level).is_near:
        return [each for each in found if each.hops >= 2]
    nearest = max(2, min((each.hops for each in found), default=0))
    return [each for each in found if each.hops <= nearest]


def page_alike(one: Spot, other: Spot) -> bool:
    return (
        one.kind is not other.kind
        # One response would be right for both.
        and not one.kind.disposition == other.kind.disposition != "resolved"
        and one.kind.symptom(one.site) == other.kind.symptom(other.site)
        and not one.claims & other.claims
    )


def spots(kind: Kind, company: Company, level: int) -> list[Spot]:
    return [Spot(kind, site) for site in sites(kind, company, level)]


def pairs(first: Kind, second: Kind, company: Company, level: int) -> list[Pair]:
    both = itertools.product(spots(first, company, level), spots(second, company, level))
    return [Pair(*each) for each in both if page_alike(*each)]


def decoys(
    kinds: Iterable[Kind], company: Company, level: int, taken: set[str], draw: random.Random
) -> Iterator[Spot]:
    """One of each kind that has a free site. What it claims is added to `taken`."""
    for kind in kinds:
        if free := [each for each in spots(kind, company, level) if not each.claims & taken]:
            taken |= (spot := draw.choice(free)).claims
            yield spot
