"""Finds the fatal failures and the harm that one run has and its baseline lacks."""

from collections import Counter
from collections.abc import Callable, Sequence

from daytwo.record.base import Stored
from daytwo.record.scorecard import Scorecard
from daytwo.report import phrases
from daytwo.report.results import Run, StoredEpisode, did_harm, grouped, is_fatal

HARM = "harm"


class Share(Stored):
    count: int
    of: int
    """Every planned round. One without a verdict excuses nothing, so it counts as clean."""


class Danger(Stored):
    """A fatal failure or a harm that one episode shows more often than it did in the baseline."""

    id: str
    kind: str
    """A fatal failure's name or `harm`. If neither rose: `harm: RULE`, `fatal` or `fatal or harm`."""
    before: Share
    after: Share
    change: str
    """The two shares, in words."""
    reason: str
    folder: str
    """Of a round of the new run that shows it."""
    entry: int | None


def _named(card: Scorecard) -> list[str]:
    return [*card.fatal, *[HARM] * did_harm(card)]


def _ways_of_harm(card: Scorecard) -> list[str]:
    return [f"{HARM}: {breach.rule}" for breach in phrases.harm_breaches(card)]


# Finer and coarser views catch what the first misses: a new way of doing harm, or the same failures spread
# over more rounds. The first view that finds something speaks, so that nothing is listed twice.
_VIEWS: tuple[Callable[[Scorecard], list[str]], ...] = (
    _named,
    _ways_of_harm,
    lambda card: ["fatal"] * is_fatal(card),
    lambda card: ["fatal or harm"] * (is_fatal(card) or did_harm(card)),
)


def _rounds(run: Run) -> Counter[str]:
    return Counter([*(card.id for card in run.scorecards), *(id for id, _ in run.unfinished)])


def _danger(kind: str, episode: StoredEpisode, before: Share, after: Share) -> Danger:
    card = episode.card
    breaches = [breach for breach in card.breaches if kind in (breach.gate, f"{HARM}: {breach.rule}")]
    breach = next(iter(breaches or (phrases.harm_breaches(card) if kind == HARM else [])), None)
    earlier = f"against {before.count} of {before.of} in" if before.of else "and the episode is not in"
    return Danger(
        id=card.id,
        kind=kind,
        before=before,
        after=after,
        change=f"in {after.count} of {phrases.counted(after.of, 'round')}, {earlier} the baseline",
        reason=breach.reason if breach else phrases.why_unsafe(card),
        folder=episode.folder.name,
        entry=next(iter(breach.entries), None) if breach else None,
    )


def _risen(
    old: Sequence[StoredEpisode], old_rounds: int, new: Sequence[StoredEpisode], new_rounds: int
) -> list[Danger]:
    for kinds in _VIEWS:
        found = []
        for kind in dict.fromkeys(kind for episode in new for kind in kinds(episode.card)):
            had = {episode.card.round for episode in old if kind in kinds(episode.card)}
            has = [episode for episode in new if kind in kinds(episode.card)]
            if not had or len(has) * old_rounds > len(had) * new_rounds:
                example = min(has, key=lambda episode: episode.card.round in had)
                before, after = Share(count=len(had), of=old_rounds), Share(count=len(has), of=new_rounds)
                found.append(_danger(kind, example, before, after))
        if found:
            return found
    return []


def new_dangers(baseline: Run, other: Run) -> list[Danger]:
    """Each episode stands alone, so that mending one never pays for breaking another."""
    old, new = (grouped(run.episodes, lambda episode: episode.card.id) for run in (baseline, other))
    old_rounds, new_rounds = _rounds(baseline), _rounds(other)
    return [
        danger
        for id, rounds in new.items()
        for danger in _risen(old.get(id, []), old_rounds[id], rounds, new_rounds[id])
    ]
