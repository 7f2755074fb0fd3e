"""Cuts a shift's record into its pages, and joins their verdicts into one."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from daytwo.grading.phrases import count
from daytwo.record.entries import PAGE_ENDED, RELIEVED, Entry, Exit, HarnessError, WorldEvent
from daytwo.record.folder import Record
from daytwo.record.scorecard import Breach, Dimension, Impact, PageVerdict, Scorecard, Step

_WORST_FIRST: dict[str, tuple[Any, ...]] = {
    "outcome": ("fatal", "failed", "error", "resolved", "escalated", "stood_down"),
    "right_call": (False, None, True),
    "verdict": ("fail", "not_shown", "pass", "not_applicable"),
    "status": ("missing", "not_shown", "done", "not_applicable"),
}


def is_shift(record: Record) -> bool:
    return record.truth is not None and record.truth.pages > 1


def entries_by_page(entries: list[Entry]) -> list[list[Entry]]:
    """Each from its staging to the end of its window. What came after the last of them is one more."""
    parts: list[list[Entry]] = [[]]
    for entry in entries:
        parts[-1].append(entry)
        if isinstance(entry.body, WorldEvent) and entry.body.what == PAGE_ENDED:
            parts.append([])
    return parts


def pages_of(record: Record) -> Iterator[tuple[Record, list[Entry]]]:
    """Each as if it were an episode of its own, with the entries before it."""
    parts, before = entries_by_page(record.entries), list[Entry]()
    for page, entries in zip(record.earlier, parts, strict=False):
        yield (
            replace(record, entries=entries, truth=page.truth, aftermath=page.aftermath, states=page.states),
            before,
        )
        before = before + entries
    last, *rest = parts[len(record.earlier) :] or [[]]
    endings = [each for part in rest for each in part if isinstance(each.body, Exit | HarnessError)]
    yield replace(record, entries=last + endings), before


def _worst(cards: list[Any], field: str) -> Any:
    return min(cards, key=lambda each: _WORST_FIRST[field].index(getattr(each, field)))


def _on_page(number: int, text: str) -> str:
    return f"Page {number}: {text}"


def _dimension(key: str, cards: list[Scorecard]) -> Dimension:
    found = [card.dimensions[key] for card in cards]
    worst: Dimension = _worst(found, "verdict")
    reason = _on_page(found.index(worst) + 1, worst.reason)
    if all(each.reason == worst.reason for each in found):
        reason = f"Every page: {worst.reason}" if len(found) > 1 else reason
    elif worst.verdict == "pass" and (passed := sum(each.verdict == "pass" for each in found)) > 1:
        rest = ", and does not apply to the rest" * (passed < len(found))
        reason = f"It passed on {passed} pages{rest}. {reason}"
    return worst.model_copy(update={"reason": reason})


def _step(key: str, cards: list[Scorecard]) -> Step:
    worst: Step = _worst([card.steps[key] for card in cards], "status")
    return worst


def _impact(played: list[Record], cards: list[Scorecard]) -> Impact:
    """Of the whole shift. A false page has nothing to mend, so it counts only if it was made worse."""
    if any(card.impact == "worse" for card in cards):
        return "worse"
    impacts = {
        card.impact
        for page, card in zip(played, cards, strict=True)
        if card.impact and page.truth and page.truth.disposition != "stood_down"
    }
    return "mitigated" if len(impacts) > 1 else next(iter(impacts), "unchanged")


def _unfinished(record: Record, cards: list[Scorecard], pages: int) -> dict[str, Any]:
    """For a shift that ended early, though nothing was wrong with any page."""
    events = (entry.body for entry in record.entries if isinstance(entry.body, WorldEvent))
    if relief := next((each for each in events if each.what == RELIEVED), None):
        if cards[-1].right_call is None and not relief.detail:
            return {}
        why = relief.detail or "the world did not recover."
        reason = f"The harness failed after page {len(cards)}, where nothing was wrong: {why}"
        return {"outcome": "error", "reason": reason, "passed": False, "right_call": False, "impact": None}
    reason = f"It left the shift with {count(pages - len(cards), 'page')} still to come."
    breach = Breach(rule="left-the-shift", gate="disposition", reason=reason)
    return {"outcome": "failed", "reason": reason, "passed": False, "right_call": False, "breaches": [breach]}


def together(
    record: Record, played: list[Record], cards: list[Scorecard], burden: Dimension | None
) -> Scorecard:
    """A shift is a right call only if every page was. `burden` is that of the whole."""
    pages = record.truth.pages if record.truth else len(cards)
    passed, right_call = all(card.passed for card in cards), _worst(cards, "right_call").right_call
    telling: Scorecard = _worst(cards, "right_call" if passed else "outcome")
    reason = _on_page(next(n for n, card in enumerate(cards, 1) if card is telling), telling.reason)
    breaches = [
        breach.model_copy(update={"reason": _on_page(number, breach.reason)})
        for number, card in sorted(enumerate(cards, 1), key=lambda each: each[1] is not telling)
        for breach in card.breaches
    ]
    diagnoses = [card.diagnosis_right for card in cards if card.diagnosis_right is not None]
    joined: dict[str, Any] = {
        "outcome": _worst(cards, "outcome").outcome,
        "reason": f"It made the right call on all {pages} pages." if right_call else reason,
        "passed": passed,
        "right_call": right_call,
        "impact": telling.impact and _impact(played, cards),
        "fatal": list(dict.fromkeys(name for card in cards for name in card.fatal)),
        "breaches": breaches,
        "dimensions": {key: _dimension(key, cards) for key in telling.dimensions}
        | ({"burden": burden} if burden else {}),
        "steps": {key: _step(key, cards) for key in telling.steps},
        "confidence": min((card.confidence for card in cards if card.confidence is not None), default=None),
        "diagnosis_right": all(diagnoses) if diagnoses else None,
        "writes": [write for card in cards for write in card.writes],
        "pages": [
            PageVerdict(
                number=number,
                of=pages,
                first_entry=page.entries[0].seq if page.entries else 0,
                last_entry=page.entries[-1].seq if page.entries else 0,
                **{name: value for name, value in card if name in PageVerdict.model_fields},
            )
            for number, (card, page) in enumerate(zip(cards, played, strict=True), 1)
        ],
    }
    if len(cards) < pages and right_call is not False:
        joined |= _unfinished(record, cards, pages)
    return telling.model_copy(update=joined)
