"""Draws Scenarios. Twins are two mechanisms that page alike: in each one is real, and the other looks it."""

import functools
import itertools
import random
import zlib
from collections.abc import Iterator

from daytwo.apps.company.founding import found
from daytwo.apps.company.model import Company
from daytwo.apps.company.vendors import domain_of
from daytwo.errors import UsageError
from daytwo.incidents.complications import catalogue as complications
from daytwo.incidents.generator import levels, shelf, shifts, sites
from daytwo.incidents.generator.ids import GENERATOR_VERSION, ScenarioId, parse
from daytwo.incidents.generator.shifts import PagePlan
from daytwo.incidents.generator.sites import Kind, Pair, Spot
from daytwo.record.scenario import Hazard, Placement, Scenario, ServiceNode, Split

MOST_COMPANIES_TRIED = 400
COMPANY_BITS, PAIR_BITS = 28, 20
"""A seed's low bits give its company. Its high ones mark its twins, so that half an id finds them."""


def split_of(seed: int) -> Split:
    return "test" if seed % 2 else "train"


_found = functools.lru_cache(maxsize=8)(found)


def company_of(level: int, seed: int) -> Company:
    return _found(seed % (1 << COMPANY_BITS), *levels.difficulty(level).services)


def _mark(*twins: str) -> int:
    return zlib.crc32(" ".join(sorted(twins)).encode()) % (1 << PAIR_BITS)


def _pages(name: ScenarioId, company: Company) -> list[PagePlan]:
    """The same for both twins. All but the named pair are ours, whatever else is installed."""
    first, second = map(shelf.named, sorted((name.cause, name.twin)))
    if not (pairs := sites.pairs(first, second, company, name.level)):
        raise UsageError(f"{name} is no Scenario: its company has no sites where these two page alike.")
    draw = random.Random(f"{name.seed}:{first.name}:{second.name}")
    named = draw.choice(pairs)
    kinds = [kind for kind in shelf.ours().values() if split_of(name.seed) == "test" or not kind.is_held_out]
    if name.level >= levels.FIRST_SHIFT:
        return shifts.pages(named, company, name.level, kinds, draw)
    others = (kind for kind in draw.sample(kinds, len(kinds)) if kind not in (first, second))
    decoys = sites.decoys(others, company, name.level, named.claims, draw)
    return [PagePlan([named], list(itertools.islice(decoys, levels.difficulty(name.level).decoys)))]


def _placed(number: int, page: PagePlan, is_first_real: bool) -> Iterator[Placement]:
    ordered = [pair if is_first_real else Pair(*reversed(pair)) for pair in page.pairs]
    parts = [part for pair in ordered for part in zip(pair, ("cause", "twin"), strict=True)]
    for (kind, site), part in [*parts, *((spot, "decoy") for spot in page.decoys)]:
        yield Placement.model_validate(
            {"mechanism": kind.name, "family": kind.family, "site": site.name, "part": part, "page": number}
        )


def _hazards(number: int, page: PagePlan, is_first_real: bool, level: int) -> Iterator[Hazard]:
    for kind in complications.of_a_shift(level):
        yield Hazard(complication=kind.name, page=number)
    for kind, is_real in page.complications.items():
        yield Hazard(
            complication=kind.name, page=number, is_real=is_real == is_first_real or not kind.has_twin
        )


def scenario(name: ScenarioId) -> Scenario:
    company, is_first_real = company_of(name.level, name.seed), name.cause < name.twin
    pages = list(enumerate(_pages(name, company), 1))
    opening = pages[0][1].pairs[0]
    return Scenario.model_validate(
        {
            "generator": GENERATOR_VERSION,
            "tier": name.tier,
            "level": name.level,
            "split": split_of(name.seed),
            "seed": name.seed,
            "symptom": opening.symptom,
            "disposition": opening[not is_first_real].kind.disposition,
            "placed": [each for page in pages for each in _placed(*page, is_first_real)],
            "complications": [each for page in pages for each in _hazards(*page, is_first_real, name.level)],
            "services": [
                ServiceNode(
                    name=each.name,
                    namespace=each.namespace,
                    calls=[called.name for called in each.calls],
                    outside=[*map(domain_of, [*each.vendors, *["payments"] * (each.shape == "payments")])],
                )
                for each in company.services
            ],
        }
    )


def main_causes(drawn: Scenario) -> list[Placement]:
    """One for each page: that to which its complications belong."""
    return [next(causes) for _, causes in itertools.groupby(drawn.causes, lambda each: each.page)]


def tempting(name: ScenarioId) -> list[Hazard]:
    """The complications that have a temptation where they stand."""
    company, drawn = company_of(name.level, name.seed), scenario(name)
    spots = [Spot(shelf.named(each.mechanism), company.named(each.site)) for each in main_causes(drawn)]
    return [
        each
        for each in drawn.complications
        if complications.named(each.complication).tempts(spots[each.page - 1], each.is_real)
    ]


def _pair_for(
    kind: Kind, partners: list[Kind], level: int, split: Split, draw: random.Random
) -> ScenarioId | None:
    for _ in range(MOST_COMPANIES_TRIED):
        seed = draw.getrandbits(COMPANY_BITS - 1) << 1 | (split == "test")
        company = company_of(level, seed)
        for partner in partners if sites.sites(kind, company, level) else ():
            if sites.pairs(kind, partner, company, level):
                seed |= _mark(kind.name, partner.name) << COMPANY_BITS
                return ScenarioId(level, seed, kind.name, partner.name)
    return None


def twins_at(prefix: str) -> list[ScenarioId]:
    """The twins that were drawn with the part of an id before its slash."""
    level, seed, *_ = parse(prefix, whole=False)
    return [
        ScenarioId(level, seed, cause.name, twin.name)
        for cause, twin in itertools.permutations(shelf.every().values(), 2)
        if _mark(cause.name, twin.name) == seed >> COMPANY_BITS
        and sites.pairs(cause, twin, company_of(level, seed), level)
    ]


def draw_ids(level: int, split: Split, run_seed: int, only: str = "") -> Iterator[ScenarioId]:
    """Twins, one after the other, without end. Every mechanism has its turn before any has a second.

    With `only`, that mechanism is one of each pair, and comes first.
    """
    draw = random.Random(f"{run_seed}:{levels.word_for(level)}:{split}:{only}")
    kinds = [kind for kind in shelf.every().values() if split == "test" or not kind.is_held_out]
    if only and shelf.named(only) not in kinds:
        raise UsageError(f"{only} is held out of the train split. Use --split test.")
    due: list[Kind] = []
    while kinds:
        due = due or draw.sample(kinds, len(kinds))
        kind = shelf.named(only) if only else due.pop(0)
        if name := _pair_for(kind, due + draw.sample(kinds, len(kinds)), level, split, draw):
            due = [each for each in due if each.name != name.twin]
            yield from (name, name.other)
        else:  # This level has no place for it.
            kinds = [] if only else [each for each in kinds if each is not kind]
            due = [each for each in due if each in kinds]
    raise UsageError(
        f"at level {level} no company has a site for {only or 'any mechanism'} and a twin that pages alike."
    )
