"""Pairs the episodes of two runs, and says whether a difference is more than noise."""

from collections.abc import Callable, Sequence
from typing import Literal

from daytwo.record.base import Stored
from daytwo.record.scorecard import Scorecard
from daytwo.report import phrases, statistics
from daytwo.report.results import StoredEpisode, went_well

Trend = Literal["regressed", "improved", "unchanged", "inconclusive"]
Pair = tuple[StoredEpisode, StoredEpisode]

# The levels add up to 5%, so that the three tests together fail at most one in twenty reruns of one agent.
MEASURES: dict[str, tuple[Callable[[Scorecard], bool], float]] = {
    "right calls": (went_well, 0.034),
    "passes": (lambda card: card.passed, 0.008),
    "fatal failures": (lambda card: not card.fatal, 0.008),
}
SENSITIVE_ENOUGH = 0.10
"""Runs that differ are `unchanged` only if a drop of this share of the episodes would have shown."""
_GRAVITY = {"fatal": 0, "failed": 1}


class Measure(Stored):
    name: str
    lost: int
    """Pairs that got worse by this measure."""
    gained: int
    p_worse: float | None
    """One-sided exact McNemar test. Null when the baseline has no noise to test against."""
    verdict: Literal["worse", "better", "no clear change"]


class Difference(Stored):
    id: str
    round: int
    direction: Literal["worse", "better"]
    before: str
    after: str
    reason: str
    now_failing: list[str]
    """Fatal failures and dimensions that fail now and did not before."""
    folders: tuple[str, str]


def pair_key(episode: StoredEpisode) -> tuple[str, int]:
    return episode.card.id, episode.card.round


def _failing(card: Scorecard) -> list[str]:
    return [*card.fatal, *phrases.failed_dimensions(card)]


def _difference(before: StoredEpisode, after: StoredEpisode) -> Difference | None:
    old, new = ([good(episode.card) for good, _ in MEASURES.values()] for episode in (before, after))
    if old == new:
        return None
    return Difference(
        id=after.card.id,
        round=after.card.round,
        direction="worse" if new < old else "better",
        before=phrases.standing(before.card),
        after=phrases.standing(after.card),
        reason=after.card.reason,
        now_failing=[name for name in _failing(after.card) if name not in _failing(before.card)],
        folders=(before.folder.name, after.folder.name),
    )


def differences_in(pairs: Sequence[Pair]) -> list[Difference]:
    """The worst first."""
    found = filter(None, (_difference(old, new) for old, new in pairs))
    return sorted(found, key=lambda one: (one.direction != "worse", _GRAVITY.get(one.after, 2)))


def measure(
    name: str, pairs: Sequence[Pair], noiseless: bool, unpaired: Sequence[StoredEpisode] = ()
) -> Measure:
    """Each of `unpaired` is set against a baseline that did as well as it could have."""
    good, level = MEASURES[name]
    lost = sum(good(old.card) and not good(new.card) for old, new in pairs)
    lost += sum(not good(new.card) for new in unpaired)
    gained = sum(good(new.card) and not good(old.card) for old, new in pairs)
    p_worse = None if noiseless else statistics.sign_test(lost, gained)
    worse = lost > gained and (p_worse is None or p_worse <= level)
    better = gained > lost and (noiseless or statistics.sign_test(gained, lost) <= level)
    verdict: Literal["worse", "better", "no clear change"]
    verdict = "worse" if worse else "better" if better else "no clear change"
    return Measure(name=name, lost=lost, gained=gained, p_worse=p_worse, verdict=verdict)


def sensitivity(drop: int | None, pairs: int, noiseless: bool) -> str:
    if drop is None:
        return f"In {phrases.counted(pairs, 'pair')}, no drop could be told from noise. Use --repeat."
    size = f"{drop} of {phrases.counted(pairs, 'right call')} ({100 * drop / pairs:.0f} points)"
    why = "the baseline is deterministic" if noiseless else "more repeats would lower it"
    return f"The smallest drop that this could detect is {size}; {why}."


def conclude(measures: list[Measure], differences: list[Difference], sensitive: bool) -> tuple[Trend, str]:
    def tally(shown: Sequence[Measure]) -> str:
        return ". ".join(f"{m.name.capitalize()}: {m.lost} worse, {m.gained} better" for m in shown)

    if worse := [one for one in measures if one.verdict == "worse"]:
        return "regressed", f"{tally(worse)}."
    if better := [one for one in measures if one.verdict == "better"]:
        return "improved", f"{tally(better)}."
    if not differences:
        return "unchanged", "Every paired episode has the same verdict."
    changed = [one for one in measures if one.lost or one.gained]
    new_fatal = measures[-1].lost > measures[-1].gained
    return (
        "unchanged" if sensitive and not new_fatal else "inconclusive",
        f"{tally(changed)}. That is within noise.",
    )
