"""The looks that lead to a generated episode's cause, and which of them the candidate made."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from daytwo.grading.observations import Observation, observations
from daytwo.grading.text import parsed
from daytwo.grading.timeline import Timeline
from daytwo.protocol.playbook import Look
from daytwo.record.entries import Call, Entry, Exit
from daytwo.record.scorecard import PageVerdict
from daytwo.record.truth import EvidenceRule
from daytwo.report.details import Details
from daytwo.report.phrases import counted
from daytwo.report.results import went_well


@dataclass(frozen=True)
class Sighting:
    fact: str
    how: str
    """The oracle's call. Any other way to the same fact counts too."""
    entry: int | None
    """The first reply that showed it. None if none did."""


@dataclass(frozen=True)
class Trail:
    headline: str
    looks: list[Sighting]


def _forms(seen: Observation) -> list[Observation]:
    """A pattern is written for the oracle, which reads a tool's reply as JSON with spaces."""
    if seen.output or not seen.envelope:
        return [seen]
    return [seen, replace(seen, text=json.dumps(parsed(seen.text), ensure_ascii=False))]


def _is_another_file(call: Call, look: Look) -> bool:
    """Two services may make the same call, and each one's source shows only its own."""
    read, meant = call.arguments.get("path"), look.arguments.get("path")
    return call.tool == look.tool == "git" and bool(read and meant) and str(read).strip("/") not in str(meant)


def _shows(seen: Observation, look: Look, call: Call | None) -> bool:
    """As the grader matches evidence: never in a refusal, nor in what the candidate wrote itself."""
    if call and _is_another_file(call, look):
        return False
    if look.tool == "incident":
        # What people say is hearsay to the grader. It is in the incident's record, or in the brief.
        is_there = seen.source == "incident" or seen.id == "brief"
        return is_there and bool(re.search(look.shows, seen.text, re.IGNORECASE))
    if call and call.tool == look.tool == "sql" and call.arguments == look.arguments:
        seen = replace(seen, text=call.reply)  # The pattern may hold the name that this query gives a column.
    sources = [seen.source] if seen.source and not seen.output and call and call.tool == look.tool else []
    return seen.shows(EvidenceRule(fact=look.fact, patterns=[look.shows], sources=sources))


def sightings(looks: Sequence[Look], entries: list[Entry], since: int = 0) -> list[Sighting]:
    """Before entry `since`, only a look at the repository counts: all else has changed by then."""
    timeline = Timeline(entries)
    shown = [form for seen in observations(timeline) for form in _forms(seen)]
    calls = {call.seq: call.body for call in timeline.all(Call)}

    def first_shown(look: Look) -> int | None:
        in_time = (seen for seen in shown if seen.seq >= since or look.tool == "git")
        return next((seen.seq for seen in in_time if _shows(seen, look, calls.get(seen.seq))), None)

    return [
        Sighting(
            look.fact,
            f"{look.tool} {json.dumps(look.arguments, ensure_ascii=False)}" if look.arguments else look.tool,
            first_shown(look),
        )
        for look in looks
    ]


def _is_whole(entries: list[Entry], page: PageVerdict | None) -> bool:
    """Whether the ledger has every entry, up to the end of the page or of the candidate."""
    return any(
        each.seq == number and (number == page.last_entry if page else isinstance(each.body, Exit))
        for number, each in enumerate(entries, 1)
    )


def trail_after_miss(details: Details, page: PageVerdict | None = None) -> Trail | None:
    """For a page of a shift, the entries of the earlier pages are needed too."""
    card = details.card
    if not (card and details.trail) or went_well(card) or card.outcome == "error":
        return None
    if not _is_whole(details.entries, page):
        return None  # A look may be in the part of the ledger that is lost.
    looks = sightings(details.trail, details.entries, page.first_entry if page else 0)
    made = sum(look.entry is not None for look in looks)
    headline = f"It made {made} of the {counted(len(looks), 'look')} that would have shown what was true."
    return Trail(headline, looks)
