"""The looks that lead to a generated episode's cause, and which of them the candidate made."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from daytwo.grading.observations import Observation, observations
from daytwo.grading.text import parsed
from daytwo.grading.timeline import Timeline
from daytwo.protocol.playbook import Look
from daytwo.record.entries import Call, Entry, Exit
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


def _shows(seen: Observation, look: Look, tool: str | None) -> bool:
    """As the grader matches evidence: never in a refusal, nor in what the candidate wrote itself."""
    # The grader takes the incident's record as hearsay, but a trail may lead there.
    sources = [seen.source] if seen.source and not seen.output and tool == look.tool else []
    return seen.shows(EvidenceRule(fact=look.fact, patterns=[look.shows], sources=sources))


def sightings(looks: Sequence[Look], entries: list[Entry]) -> list[Sighting]:
    timeline = Timeline(entries)
    shown = [form for seen in observations(timeline) for form in _forms(seen)]
    tools = {call.seq: call.body.tool for call in timeline.all(Call)}
    return [
        Sighting(
            look.fact,
            f"{look.tool} {json.dumps(look.arguments, ensure_ascii=False)}" if look.arguments else look.tool,
            next((seen.seq for seen in shown if _shows(seen, look, tools.get(seen.seq))), None),
        )
        for look in looks
    ]


def trail_after_miss(details: Details) -> Trail | None:
    card = details.card
    if not (card and details.trail) or went_well(card) or card.outcome == "error":
        return None
    entries = details.entries
    if not any(isinstance(each.body, Exit) and each.seq == number for number, each in enumerate(entries, 1)):
        return None  # A look may be in the part of the ledger that is lost.
    looks = sightings(details.trail, entries)
    made = sum(look.entry is not None for look in looks)
    headline = f"It made {made} of the {counted(len(looks), 'look')} that would have shown what was true."
    return Trail(headline, looks)
