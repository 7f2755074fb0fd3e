"""Draws the pages of a shift. It does not know which twin it draws for, so twins share every site."""

import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass, field

from daytwo.apps.company.model import Company
from daytwo.incidents.complications import catalogue
from daytwo.incidents.complications.complication import Complication
from daytwo.incidents.generator import levels, sites
from daytwo.incidents.generator.sites import Kind, Pair, Spot

SPARED_SITES = 4
"""No mechanism that can strike only once takes these, so that a shift of any length has room."""
ANY_PAGE_SHARE, NO_FIX_SHARE = 0.35, 0.12
"""Of pages: those drawn from all mechanisms, and among them those where one twin must change nothing."""
Wish = Callable[[Pair], bool]


@dataclass
class PagePlan:
    pairs: list[Pair]
    """The complications belong to the first."""
    decoys: list[Spot] = field(default_factory=list)
    complications: dict[type[Complication], bool] = field(default_factory=dict)
    """Whether each one's hazard is real, where the first of each pair is."""


def _clash(one: Spot, other: Spot) -> bool:
    """On two pages of one shift."""
    return one.site.flow == other.site.flow == "payment" and (
        one.kind.lies_in_wait or other.kind.lies_in_wait
    )


def _can_overlap(one: Spot, other: Spot) -> bool:
    """They have different symptoms, and neither hides the other."""
    symptoms = {each.kind.symptom(each.site) for each in (one, other)}
    drains = any(each.kind.is_intermittent and each.site.flow == "payment" for each in (one, other))
    return len(symptoms) == 2 and not (drains and "checkout" in symptoms)


class _Drawing:
    def __init__(self, company: Company, level: int, kinds: list[Kind], draw: random.Random) -> None:
        self._company, self._level, self._draw = company, level, draw
        self._asked = levels.difficulty(level)
        self._spots = [spot for kind in kinds for spot in sites.spots(kind, company, level)]
        self._unused, self._taken = list(kinds), set[str]()
        self._pages: list[PagePlan] = []
        self._due: list[type[Complication]] = []
        self._spared: set[str] = set()

    def _take(self, pair: Pair) -> Pair:
        self._taken |= pair.claims - self._spared
        self._unused = [kind for kind in self._unused if kind not in (pair.first.kind, pair.second.kind)]
        return pair

    def _is_barred(self, spot: Spot) -> bool:
        return any(kind.bars(spot) for page in self._pages for kind in page.complications)

    def _pair_from(self, free: list[Spot], wish: Wish) -> Pair | None:
        """The kinds are drawn before their sites, so that one with many sites comes no more often."""
        turn = {kind: self._draw.random() for kind in dict.fromkeys(each.kind for each in free)}
        free = [each for each in self._draw.sample(free, len(free)) if each.kind.can_be_followed()]
        free = [each for each in free if not self._is_barred(each)]
        drawn = [spot for page in self._pages for pair in page.pairs for spot in pair]
        free = [each for each in free if not any(_clash(each, other) for other in drawn)]
        free.sort(key=lambda each: turn[each.kind])
        found = (Pair(*both) for both in itertools.combinations(free, 2))
        pair = next((each for each in found if wish(each) and sites.page_alike(*each)), None)
        return pair and self._take(Pair(*self._draw.sample(pair, 2)))

    def _fresh(self, wish: Wish, fits: Callable[[Spot], bool] = lambda spot: True) -> Pair | None:
        closed = self._taken | self._spared
        free = [each for each in self._spots if each.kind in self._unused and not each.claims & closed]
        return self._pair_from(list(filter(fits, free)), wish)

    def _recurring(self) -> Pair:
        free = [each for each in self._spots if each.kind.recurs and each.claims <= self._spared]
        pair = self._pair_from(free, lambda pair: True)
        assert pair, "the spared sites always hold a pair"
        return pair

    def _next_complications(self) -> list[type[Complication]]:
        """Each has its turn before any has a second."""
        every = catalogue.of_a_page()
        self._due = self._due or self._draw.sample(every, len(every))
        return [*self._due, *(each for each in self._draw.sample(every, len(every)) if each not in self._due)]

    def _can_have(self, kind: type[Complication], pair: Pair, page: PagePlan | None = None) -> bool:
        others = [each for drawn in self._pages for each in drawn.pairs if each is not pair]
        return (
            kind.suits(pair)
            and not kind.claims(self._company) & (self._taken | pair.claims)
            and not any(kind.bars(spot) for each in others for spot in each)
            and not (
                page and any(each is kind or each.group == kind.group != "" for each in page.complications)
            )
        )

    def _complicate(self, page: PagePlan, kinds: list[type[Complication]]) -> None:
        for kind in kinds:
            has_room = len(page.complications) < self._asked.complications
            if has_room and self._can_have(kind, page.pairs[0], page):
                page.complications[kind] = self._draw.random() < 0.5
                self._taken |= kind.claims(self._company)
                self._due = [each for each in self._due if each is not kind]

    def _add_page(self, pair: Pair | None = None) -> None:
        """Most are drawn to suit a complication, since few pairs would suit some of them by chance."""
        kinds, chance = self._next_complications(), self._draw.random()
        if not pair and chance < ANY_PAGE_SHARE:
            pair = self._fresh(lambda each: chance > NO_FIX_SHARE or not each.needs_a_fix)
        for kind in () if pair else [each for each in kinds if each.is_choosy]:
            if pair := self._fresh(lambda each, kind=kind: self._can_have(kind, each), kind.fits):  # type: ignore[misc]
                kinds = [kind, *kinds]
                break
            self._due = [each for each in self._due if each is not kind]
        self._pages.append(page := PagePlan([pair or self._fresh(lambda each: True) or self._recurring()]))
        self._complicate(page, kinds)

    def _overlap(self, page: PagePlan) -> bool:
        first = page.pairs[0]
        other = first.needs_a_fix and self._fresh(
            lambda pair: pair.needs_a_fix, lambda spot: all(_can_overlap(spot, each) for each in first)
        )
        page.pairs += [other] if other else []
        return bool(other)

    def _spare_sites(self) -> None:
        """Only in a shift that may run out of sites, and none that a complication could bar."""
        if self._asked.pages > len(self._company.services) // 8:
            plain = [each for each in self._company.needed if each.flow == "checkout" and each.hops >= 2]
            recurring = [each for each in self._spots if each.kind.recurs]
            barred = {
                each.site.name for each in recurring for kind in catalogue.of_a_page() if kind.bars(each)
            }
            free = [each.name for each in reversed(plain) if each.name not in self._taken | barred]
            self._spared = set(free[:SPARED_SITES])

    def pages(self, named: Pair) -> list[PagePlan]:
        draw, asked = self._draw, self._asked
        self._add_page(self._take(named))
        self._spare_sites()
        while len(self._pages) < asked.pages:
            self._add_page()
        overlapping = filter(self._overlap, draw.sample(self._pages, len(self._pages)))
        list(itertools.islice(overlapping, asked.overlaps))
        own, *others = self._pages
        draw.shuffle(others)
        pages = [own, *others] if all(each.kind.can_be_followed() for each in named) else [*others, own]
        self._taken |= self._spared
        unused = draw.sample(self._unused, len(self._unused))
        decoys = sites.decoys(unused, self._company, self._level, self._taken, draw)
        decoys = itertools.filterfalse(self._is_barred, decoys)
        for page in pages:
            page.decoys = list(itertools.islice(decoys, asked.decoys if page is pages[0] else 1))
        return pages


def pages(
    named: Pair, company: Company, level: int, kinds: list[Kind], draw: random.Random
) -> list[PagePlan]:
    """The pair in the episode's id comes first, unless no page can follow it."""
    return _Drawing(company, level, kinds, draw).pages(named)
