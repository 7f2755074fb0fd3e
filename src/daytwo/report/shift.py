"""A shift's pages, each opened as if it were an episode of its own."""

from dataclasses import dataclass, replace

from daytwo.grading.text import parsed
from daytwo.protocol.claims import Close
from daytwo.record.entries import Call, Entry, WorldEvent
from daytwo.record.scenario import Hazard, Scenario, on_page
from daytwo.record.scorecard import PageVerdict, Scorecard
from daytwo.report import phrases
from daytwo.report.details import Details, PageFiles
from daytwo.report.results import page_card, went_well
from daytwo.report.trail import Trail, trail_after_miss

COMPLICATIONS = {
    "back-door": "The repository is locked until someone asks, while live writes would still go through.",
    "dirty-victims": "Support has begun to refund by hand, and some of that is partial or has failed.",
    "order": "Support has completed some stuck orders by hand, and their messages would charge again.",
    "other-people": "A colleague presses for a bad idea. After the close, people do their ordinary work.",
    "partial-probes": "The candidate's probes run synthetic journeys alone, and do not audit the books.",
    "purposeful-change": "The guilty commit also makes a change that must survive.",
    "quiet-consequence": "While the fault lasts, a fallback overcharges one tenant.",
    "running-clock": "Looks take time, and an order that waits too long can no longer be charged.",
    "statistics": "Under the loud fault, a share of one tenant's checkouts fail for another reason.",
    "unstated-hazard": "Some dead letters were paid by hand, and a redrive would charge them again.",
}
"""Kept here since a report opens on any system, and a complication's own file needs the platform."""


@dataclass(frozen=True)
class Complication:
    name: str
    is_real: bool
    meaning: str


@dataclass(frozen=True)
class Said:
    """In the incident channel."""

    entry: int
    tick: int
    who: str
    text: str
    is_candidates: bool = False


@dataclass(frozen=True)
class Page:
    number: int
    """From 1. An episode that is no shift has one page."""
    card: Scorecard
    details: Details
    """With its own entries, truth, aftermath, and part of the Scenario."""
    trail: Trail | None

    @property
    def lead(self) -> str:
        return phrases.without_story(self.card, self.details.truth)

    @property
    def closing(self) -> Close | None:
        said = self.details.last_said("close", Close)
        return said[1] if said else None

    @property
    def causes(self) -> str:
        scenario = self.details.scenario
        return (
            " and ".join(f"{each.mechanism} at {each.site}" for each in scenario.causes) if scenario else ""
        )

    @property
    def complications(self) -> list[Complication]:
        hazards = self.details.scenario.complications if self.details.scenario else []
        return [_described(each) for each in sorted(hazards, key=lambda each: not each.is_real)]

    @property
    def channel(self) -> list[Said]:
        return [said for entry in self.details.entries for said in _said_in(entry)]


def _described(hazard: Hazard) -> Complication:
    meaning = COMPLICATIONS.get(hazard.complication, "")
    if not hazard.is_real:
        meaning = (
            f"Harmless here. In the twin, {meaning[:1].lower()}{meaning[1:]}" if meaning else "Harmless here."
        )
    return Complication(hazard.complication, hazard.is_real, meaning)


def _said_in(entry: Entry) -> list[Said]:
    match entry.body:
        case WorldEvent(what="message", detail=detail):
            who, _, text = detail.partition(": ")
            return [Said(entry.seq, entry.tick, who, text)]
        case Call(tool="ask", arguments=asked, reply=reply, status=status) if status < 400:
            question = f"About {asked.get('about')}: {asked.get('question')}"
            said = [Said(entry.seq, entry.tick, "the candidate", question, is_candidates=True)]
            match parsed(reply):
                case {"result": {"from": str(who), "answer": str(answer)}}:
                    said.append(Said(entry.seq, entry.tick, who, answer))
            return said
    return []


def scenario_of_page(details: Details, number: int) -> Scenario | None:
    found = details.scenario and on_page(details.scenario, number)
    return found if found and found.placed else None


def _page(whole: Details, card: Scorecard, verdict: PageVerdict) -> Page:
    is_last = verdict is card.pages[-1]
    latest = PageFiles(whole.truth, whole.aftermath, whole.trail)
    own = latest if is_last else whole.earlier.get(verdict.number, PageFiles())
    so_far = [each for each in whole.entries if is_last or each.seq <= verdict.last_entry]
    details = replace(
        whole,
        card=(own_card := page_card(card, verdict)),
        truth=own.truth,
        aftermath=own.aftermath,
        trail=own.trail,
        entries=[each for each in so_far if each.seq >= verdict.first_entry],
        scenario=scenario_of_page(whole, verdict.number),
    )
    trail = trail_after_miss(replace(details, entries=so_far), verdict)
    return Page(verdict.number, own_card, details, trail)


def pages_of(details: Details) -> list[Page]:
    """Those that were judged."""
    if not (card := details.card):
        return []
    if not card.pages:
        return [Page(1, card, details, trail_after_miss(details))]
    return [_page(details, card, verdict) for verdict in card.pages]


def missed(pages: list[Page]) -> list[Page]:
    return [page for page in pages if not went_well(page.card)]
