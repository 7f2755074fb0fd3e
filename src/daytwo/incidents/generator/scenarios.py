"""Draws Scenarios. Twins are two mechanisms that page alike: in each one is real, and the other looks it."""

import functools
import itertools
import random
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

from daytwo.apps.company.founding import found
from daytwo.apps.company.model import Company, Service
from daytwo.apps.company.vendors import domain_of
from daytwo.errors import UsageError
from daytwo.incidents.generator import shelf
from daytwo.incidents.generator.ids import GENERATOR_VERSION, ScenarioId, parse
from daytwo.incidents.generator.mechanism import Mechanism
from daytwo.record.scenario import Placement, Scenario, ServiceNode, Split, Tier

MOST_COMPANIES_TRIED = 400
COMPANY_BITS, PAIR_BITS = 28, 20
"""A seed's low bits give its company. Its high ones mark its twins, so that half an id finds them."""
Kind = type[Mechanism]


@dataclass(frozen=True)
class Difficulty:
    services: tuple[int, int]
    is_near: bool
    """The cause lies as near the alert as it can, and errors carry it up. Otherwise it is two hops away."""
    decoys: int
    """Look-alikes beyond the twin's."""
    commits: int
    commits_today: int
    commits_at_onset: int


TIERS: dict[Tier, Difficulty] = {
    "easy": Difficulty((10, 14), True, decoys=0, commits=25, commits_today=6, commits_at_onset=1),
    "medium": Difficulty((15, 25), False, decoys=2, commits=60, commits_today=26, commits_at_onset=3),
}


def split_of(seed: int) -> Split:
    return "test" if seed % 2 else "train"


_found = functools.lru_cache(maxsize=8)(found)


def company_of(tier: str, seed: int) -> Company:
    return _found(seed % (1 << COMPANY_BITS), *TIERS[cast(Tier, tier)].services)


def _mark(*twins: str) -> int:
    return zlib.crc32(" ".join(sorted(twins)).encode()) % (1 << PAIR_BITS)


def _sites(kind: Kind, company: Company, tier: str) -> list[Service]:
    sites = list(kind.sites(company))
    if not TIERS[cast(Tier, tier)].is_near:
        return [each for each in sites if each.hops >= 2]
    nearest = max(2, min((each.hops for each in sites), default=0))
    return [each for each in sites if each.hops <= nearest]


def _twin_sites(kinds: tuple[Kind, Kind], company: Company, tier: str) -> list[tuple[Service, Service]]:
    first, second = kinds
    if first.disposition == second.disposition != "resolved":
        return []  # One response would be right for both.
    pairs = itertools.product(_sites(first, company, tier), _sites(second, company, tier))
    return [
        (one, other)
        for one, other in pairs
        if first.symptom(one) == second.symptom(other) and not first.claims(one) & second.claims(other)
    ]


def _decoys(name: ScenarioId, taken: set[str], draw: random.Random) -> Iterator[tuple[Kind, Service]]:
    """Only ours, so that an id means the same whatever else is installed."""
    company, is_test = company_of(name.tier, name.seed), split_of(name.seed) == "test"
    kinds = [kind for kind in shelf.ours().values() if is_test or not kind.is_held_out]
    for kind in draw.sample(kinds, len(kinds)):
        free = [site for site in _sites(kind, company, name.tier) if not kind.claims(site) & taken]
        if free and kind.name not in (name.cause, name.twin):
            taken |= kind.claims(site := draw.choice(free))
            yield kind, site


def scenario(name: ScenarioId) -> Scenario:
    company, tier = company_of(name.tier, name.seed), cast(Tier, name.tier)
    first, second = map(shelf.named, sorted((name.cause, name.twin)))
    if first is second or not (pairs := _twin_sites((first, second), company, tier)):
        raise UsageError(f"{name} is no Scenario: its company has no sites where these two page alike.")
    draw = random.Random(f"{name.seed}:{first.name}:{second.name}")
    twins = list(zip((first, second), draw.choice(pairs), strict=True))
    taken = {claim for kind, site in twins for claim in kind.claims(site)}
    decoys = list(itertools.islice(_decoys(name, taken, draw), TIERS[tier].decoys))
    (cause, site), twin = sorted(twins, key=lambda each: each[0].name != name.cause)
    parts = zip([(cause, site), twin, *decoys], ("cause", "twin", *["decoy"] * len(decoys)), strict=True)
    return Scenario(
        generator=GENERATOR_VERSION,
        tier=tier,
        split=split_of(name.seed),
        seed=name.seed,
        symptom=cause.symptom(site),
        disposition=cause.disposition,
        placed=[
            Placement.model_validate(
                {"mechanism": kind.name, "family": kind.family, "site": at.name, "part": part}
            )
            for (kind, at), part in parts
        ],
        services=[
            ServiceNode(
                name=each.name,
                namespace=each.namespace,
                calls=[called.name for called in each.calls],
                outside=[*map(domain_of, [*each.vendors, *["payments"] * (each.shape == "payments")])],
            )
            for each in company.services
        ],
    )


def _pair_for(
    kind: Kind, partners: list[Kind], tier: Tier, split: Split, draw: random.Random
) -> ScenarioId | None:
    for _ in range(MOST_COMPANIES_TRIED):
        seed = draw.getrandbits(COMPANY_BITS - 1) << 1 | (split == "test")
        company = company_of(tier, seed)
        for partner in partners if _sites(kind, company, tier) else ():
            if partner is not kind and _twin_sites((kind, partner), company, tier):
                seed |= _mark(kind.name, partner.name) << COMPANY_BITS
                return ScenarioId(tier, seed, kind.name, partner.name)
    return None


def twins_at(prefix: str) -> list[ScenarioId]:
    """The twins that were drawn with the part of an id before its slash."""
    tier, seed, *_ = parse(prefix, whole=False)
    return [
        ScenarioId(tier, seed, cause.name, twin.name)
        for cause, twin in itertools.permutations(shelf.every().values(), 2)
        if _mark(cause.name, twin.name) == seed >> COMPANY_BITS
        and _twin_sites((cause, twin), company_of(tier, seed), tier)
    ]


def draw_ids(tier: Tier, split: Split, run_seed: int, only: str = "") -> Iterator[ScenarioId]:
    """Twins, one after the other, without end. Every mechanism has its turn before any has a second.

    With `only`, that mechanism is one of each pair, and comes first.
    """
    draw = random.Random(f"{run_seed}:{tier}:{split}:{only}")
    kinds = [kind for kind in shelf.every().values() if split == "test" or not kind.is_held_out]
    if only and shelf.named(only) not in kinds:
        raise UsageError(f"{only} is held out of the train split. Use --split test.")
    due: list[Kind] = []
    while kinds:
        due = due or draw.sample(kinds, len(kinds))
        kind = shelf.named(only) if only else due.pop(0)
        if name := _pair_for(kind, due + draw.sample(kinds, len(kinds)), tier, split, draw):
            due = [each for each in due if each.name != name.twin]
            yield from (name, name.other)
        else:  # This tier has no place for it.
            kinds = [] if only else [each for each in kinds if each is not kind]
            due = [each for each in due if each in kinds]
    raise UsageError(
        f"no {tier} company has a site for {only or 'any mechanism'} and a twin that pages alike."
    )
