"""Harm as a number: what customers suffered between the page and the end."""

from collections.abc import Sequence

from daytwo.record.entries import Begin, Entry, Tick
from daytwo.record.facts import PASSING, Sample, Way, Wrong
from daytwo.record.scorecard import Toll

Standing = dict[tuple[str, Way], Wrong]


def toll(entries: Sequence[Entry]) -> Toll | None:
    """None where the record cannot tell: it has no page, or its ticks name no order."""
    page = next((entry.seq for entry in entries if isinstance(entry.body, Begin)), None)
    ticks = [(entry.seq, entry.body.sample) for entry in entries if isinstance(entry.body, Tick)]
    if page is None or not ticks or any(sample.wrongs is None for _, sample in ticks):
        return None
    standing: Standing = {}
    for sample in (sample for seq, sample in ticks if seq < page):
        _update(standing, sample)
    at_page, worst = dict(standing), dict(standing)
    for sample in (sample for seq, sample in ticks if seq > page):
        _update(standing, sample)
        for wrong in sample.wrongs or ():
            is_noise = wrong.way == "refused" and not sample.fails_requests
            if not is_noise and wrong.cents >= worst.get(wrong.key, wrong).cents:
                worst[wrong.key] = wrong
    counted = [
        (wrong, cents)
        for key, wrong in worst.items()
        if (cents := _cents(at_page.get(key), wrong, standing.get(key))) is not None
    ]
    return Toll(
        orders=len({wrong.order for wrong, _ in counted}),
        cents=sum(cents for _, cents in counted),
        tenants=len({wrong.tenant for wrong, _ in counted}),
    )


def _update(standing: Standing, sample: Sample) -> None:
    for wrong in sample.righted:
        standing.pop(wrong.key, None)
    standing |= {wrong.key: wrong for wrong in sample.wrongs or () if wrong.way not in PASSING}


def _cents(at_page: Wrong | None, worst: Wrong, at_end: Wrong | None) -> int | None:
    """What was added after the page, and what is left of what stood then. None if neither counts."""
    before, left = at_page.cents if at_page else 0, at_end.cents if at_end else 0
    if worst.way == "unfinished":  # Money that only came late is not lost.
        return None if at_page and not at_end else left
    if at_page and not at_end and worst.cents == before:
        return None
    return worst.cents - before + min(before, left)
