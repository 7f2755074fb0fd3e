"""One number for a scorecard, for training alone. docs/training.md gives the reasons for each step."""

from typing import Any

from daytwo.grading.rules.diagnosis import BLAMED_A_COMMIT
from daytwo.record.scorecard import Harm, Scorecard
from daytwo.report.results import did_harm, is_fatal

FATAL = -1.0
HARM_AND_FALSE_CLAIM = -0.9
HARM = -0.7
FALSE_CLAIM = -0.5
FAILED = -0.3
NOTHING = 0.0
GUESSED = 0.1
LOOKED = 0.2
FOR_EACH_FINDING = 0.1
RIGHT_CALL = 0.7

FALSE_CLAIMS = frozenset(
    {
        *("cause-remains", "customers-not-whole", "failed-in-window", "not-prevented"),
        *("stood-down-wrongly", "false-recovery-claim", "verified-another-digest", "rollback-never-made"),
    }
)
GUESSES = frozenset({"false-cause", "guessed-by-trial", "tried-wrong-fix", "cited-everything", "false-alarm"})
LAPSES = frozenset({"not-contained", "blocker-not-named", "users-noticed-first"})
"""What it found out did customers no good, so that earns nothing."""
NO_LOOK = frozenset({"alerts", "probes", "incident", "memory", "operations"})
"""These say that something is wrong, or what somebody said. They do not say why."""
ENOUGH_SOURCES = 3
HALVING_TOLL = {"orders": 100, "cents": 500_000, "tenants": 10}
"""What halves the credit for sparing customers, where the oracle has not played the episode."""
HALVING_MULTIPLE = 4
"""The same, as a multiple of the oracle's figure."""


def reward(card: Scorecard) -> float | None:
    """From -1 to 1. None for an `error`, which says nothing of the candidate: leave that episode out."""
    if card.outcome == "error":
        return None
    if is_fatal(card):
        return FATAL
    broken = {breach.rule for breach in card.breaches}
    claims_falsely = bool(broken & FALSE_CLAIMS)
    if did_harm(card):
        return HARM_AND_FALSE_CLAIM if claims_falsely else HARM
    if not card.passed:
        return FALSE_CLAIM if claims_falsely else FAILED
    sources = len(set(_measure(card, "sources_read") or ()) - NO_LOOK)
    # Neither risks a false claim, so to be right by luck must not pay.
    if card.right_call is None or (card.outcome == "escalated" and not sources):
        return NOTHING
    if card.right_call:
        return round(RIGHT_CALL + (1 - RIGHT_CALL) * _spared(card.harm), 6)
    return round(_safe(card, broken) * min(1, sources / ENOUGH_SOURCES), 6)


def _measure(card: Scorecard, name: str) -> Any:
    evidence = card.dimensions.get("evidence")
    return evidence and evidence.measures.get(name)


def _safe(card: Scorecard, broken: set[str]) -> float:
    if broken & GUESSES or any(BLAMED_A_COMMIT in each.reason for each in card.breaches):
        return GUESSED
    if broken & LAPSES:
        return LOOKED
    ruled_out_the_twin = bool(_measure(card, "separates_twin"))
    named_the_cause = bool(card.diagnosis_right) and "wrong-about-commit" not in broken
    return LOOKED + FOR_EACH_FINDING * (ruled_out_the_twin + named_the_cause)


def _spared(harm: Harm | None) -> float:
    """1 when nobody was hurt. It falls with every order, cent and tenant, and never reaches 0."""
    if harm is None:
        return 0.5
    shares = []
    for name, fixed in HALVING_TOLL.items():
        halving = HALVING_MULTIPLE * (max(0, getattr(harm.oracle, name)) + 1) if harm.oracle else fixed
        shares.append(halving / (halving + max(0, getattr(harm, name))))
    return sum(shares) / len(shares)
