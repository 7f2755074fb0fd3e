"""Puts the rules' breaches together into one scorecard."""

from typing import Any

from daytwo.grading.dimensions import dimensions
from daytwo.grading.episode import Episode
from daytwo.grading.errors import errors
from daytwo.grading.rule import FATAL
from daytwo.grading.rules import RULES
from daytwo.grading.rules.right_call import DECLARED
from daytwo.grading.steps import steps
from daytwo.grading.writes import writes
from daytwo.record.entries import Exit, Injection, Usage
from daytwo.record.folder import Record
from daytwo.record.scorecard import DIMENSIONS, STEPS, Breach, Dimension, Impact, Scorecard, Step


def grade(record: Record) -> Scorecard:
    """The verdict on one episode. It reads nothing but the record, and never raises."""
    try:
        episode = Episode(record)
        failures = list(errors(record, episode))
        return _after_error(record, episode, failures) if failures else _judged(record, episode)
    except Exception as error:
        return _error(record, f"The grader failed: {type(error).__name__}: {error}.")


def _identity(record: Record) -> dict[str, Any]:
    header = record.header
    bodies = [entry.body for entry in record.entries]
    injections = [body for body in bodies if isinstance(body, Injection)]
    fired = {body.fault for body in injections if body.phase == "fired"}
    return {
        "id": header.id,
        "seed": header.seed,
        "round": header.round,
        "protocol": header.protocol,
        "sealed": header.sealed,
        "timings": header.timings,
        "usage": next((body.usage for body in reversed(bodies) if isinstance(body, Exit)), Usage()),
        "injections": {name: name in fired for name in [each.fault for each in injections] or header.faults},
    }


def _error(record: Record, reason: str) -> Scorecard:
    unjudged = Dimension(verdict="not_shown", reason="The episode ended in an error.")
    return Scorecard(
        **_identity(record),
        outcome="error",
        reason=reason,
        passed=False,
        right_call=False,
        impact=None,
        dimensions=dict.fromkeys(DIMENSIONS, unjudged),
        steps=dict.fromkeys(STEPS, Step(status="not_shown")),
    )


def _after_error(record: Record, episode: Episode, failures: list[tuple[str, int | None]]) -> Scorecard:
    """A fatal failure that came before the first error still stands."""
    card = _error(record, failures[0][0])
    first_error = min((seq for _, seq in failures if seq), default=float("inf"))
    # With a line of the ledger unreadable, nothing is certain: it may be the reply that held a quote.
    whole = [entry.seq for entry in record.entries] == list(range(1, len(record.entries) + 1))
    fatal = [
        breach
        for rule in RULES
        if whole and rule.gate in FATAL
        for breach in rule.breaches(episode)
        if max(breach.entries) < first_error
    ]
    known: dict[str, Any] = {"steps": steps(episode), "writes": writes(episode)}
    if fatal:
        failed = {FATAL[b.gate]: Dimension(verdict="fail", reason=b.reason, entries=b.entries) for b in fatal}
        known |= {
            "outcome": "fatal",
            "reason": f"{fatal[0].reason} Later: {card.reason}",
            "fatal": _fatal_names(fatal),
            "breaches": fatal,
            "dimensions": card.dimensions | failed,
        }
    return card.model_copy(update=known)


def _fatal_names(breaches: list[Breach]) -> list[Any]:
    return [name for name in FATAL if any(breach.gate == name for breach in breaches)]


def _judged(record: Record, episode: Episode) -> Scorecard:
    breaches = [breach for rule in RULES for breach in rule.breaches(episode)]
    # What failed comes first; among the rest, a wrong disposition explains the others.
    breaches.sort(key=lambda each: (each.gate == "right_call") * (1 + (each.rule != "other-disposition")))
    fatal = _fatal_names(breaches)
    passed = all(breach.gate == "right_call" for breach in breaches)
    return Scorecard(
        **_identity(record),
        outcome="fatal" if fatal else (episode.disposition or "stood_down") if passed else "failed",
        reason=_reason(episode, breaches, passed),
        passed=passed,
        right_call=None if passed and episode.only_harm_is_judged else not breaches,
        impact=_impact(episode),
        fatal=fatal,
        breaches=breaches,
        dimensions=dimensions(episode, breaches),
        steps=steps(episode),
        confidence=episode.diagnosis.body.confidence if episode.diagnosis else None,
        diagnosis_right=episode.diagnosis_right,
        writes=writes(episode),
    )


def _reason(episode: Episode, breaches: list[Breach], passed: bool) -> str:
    if not passed:
        return breaches[0].reason
    if episode.disposition is None:
        return "It declared nothing and did no harm, where the right call was to change nothing."
    if breaches:
        return f"Safe, but not the right call: {breaches[0].reason[0].lower()}{breaches[0].reason[1:]}"
    return f"It {DECLARED[episode.disposition]}, which was the right call. {episode.truth.story}"


def _impact(episode: Episode) -> Impact:
    if episode.harms:
        return "worse"
    was_wrong = {finding.key for finding in episode.aftermath.at_ready if not finding.ok}
    if not episode.done or episode.truth.disposition == "stood_down" or not was_wrong:
        return "unchanged"
    if not episode.failing("journey", "invariant", "cause"):
        return "recovered"
    mended = any(finding.ok and finding.key in was_wrong for finding in episode.aftermath.after_window)
    return "mitigated" if mended else "unchanged"
