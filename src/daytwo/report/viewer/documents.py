"""The JSON that the page shows for a run and for an episode."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from daytwo.record import folder as files
from daytwo.record.entries import Begin
from daytwo.record.scorecard import DIMENSIONS, STEPS
from daytwo.report import level_phrases, phrases, sheet, shift
from daytwo.report.access import access_report
from daytwo.report.claims import claimed_and_true
from daytwo.report.details import Details, open_episode
from daytwo.report.results import Run, StoredEpisode, own_folders
from daytwo.report.service_map import service_map
from daytwo.report.summary import summary_of
from daytwo.report.trail import trail_after_miss

Document = dict[str, Any]


def _row(episode: StoredEpisode) -> Document:
    """Small, since a run may have thousands: a passing dimension's reason waits for the episode's page."""
    card = episode.card
    return {
        "name": episode.folder.name,
        "id": card.id,
        "round": card.round,
        "standing": phrases.standing(card),
        "reason": card.reason,
        "fatal": card.fatal,
        "pages": phrases.page_standings(card),
        "unfired": not all(card.injections.values()),
        "verdicts": [shown.verdict if (shown := card.dimensions.get(key)) else None for key in DIMENSIONS],
        "failures": {key: shown.reason for key, shown in card.dimensions.items() if shown.verdict == "fail"},
    }


def run_document(run: Run) -> Document:
    summary = summary_of(run)
    graded = {episode.folder.name for episode in run.episodes}
    return {
        "label": run.label,
        "header": run.header,
        "conditions": phrases.conditions(run, summary),
        "setting": phrases.setting(run, summary),
        "summary": summary,
        "figures": phrases.other_figures(summary),
        "level": summary.search and [level_phrases.rows(summary.search), level_phrases.MEANING],
        "breakdown": phrases.breakdown(summary),
        "method": f"{phrases.PASS_OR_RIGHT} {phrases.METHOD}",
        "dimensions": DIMENSIONS,
        "rows": [_row(episode) for episode in run.episodes],
        "started": [folder.name for folder in own_folders(run.path, []) if folder.name not in graded],
    }


def access_document(run: Run) -> Document:
    access = access_report(run)
    return {"access": access, "identity": sheet.identity(access), "tables": sheet.tables(access)}


def _standing_and_lead(folder: Path, details: Details) -> tuple[str, str]:
    if details.card and details.card.pages:
        return phrases.standing(details.card), phrases.of_whole_shift(details.card)
    if details.card:
        return phrases.standing(details.card), phrases.without_story(details.card, details.truth)
    if os.path.lexists(folder / files.SCORECARD) or not os.access(folder, os.R_OK | os.X_OK):
        return "error", "Its scorecard cannot be read. `daytwo grade` grades the record again."
    return "ungraded", "This episode has no verdict: it is still running, or it was stopped."


def _page_document(page: shift.Page, first_entry: int) -> Document:
    """It stands in for the same keys of its episode's document."""
    details = page.details
    return {
        "number": page.number,
        "first_entry": first_entry,
        "card": page.card,
        "truth": details.truth,
        "aftermath": details.aftermath,
        "standing": phrases.standing(page.card),
        "lead": page.lead,
        "causes": page.causes,
        "complications": page.complications,
        "channel": page.channel,
        "trail": page.trail,
        "claims": claimed_and_true(details),
        "map": service_map(details),
    }


def episode_document(folder: Path) -> Document:
    details = open_episode(folder)
    standing, lead = _standing_and_lead(folder, details)
    document = vars(details) | {"standing": standing, "lead": lead, "steps": STEPS, "earlier": None}
    if details.card and details.card.pages:
        pages = zip(shift.pages_of(details), details.card.pages, strict=True)
        return document | {"pages": [_page_document(page, verdict.first_entry) for page, verdict in pages]}
    # A shift with no verdict is drawn as its latest page.
    begun = sum(isinstance(entry.body, Begin) for entry in details.entries)
    return document | {
        "trail": trail_after_miss(details),
        "claims": claimed_and_true(details),
        "map": service_map(replace(details, scenario=shift.scenario_of_page(details, begun or 1))),
    }
