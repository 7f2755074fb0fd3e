"""What a run leaves unknown. Nothing may be cleared on a verdict that is absent or cannot be trusted."""

from pathlib import Path
from typing import Literal

from daytwo.record import folder as files
from daytwo.record.base import Stored
from daytwo.record.facts import Aftermath
from daytwo.record.header import EpisodeHeader
from daytwo.record.scorecard import Scorecard
from daytwo.record.truth import Truth
from daytwo.report.results import Run, StoredEpisode, own_file, read_own

_PARTS: dict[str, type[Stored]] = {
    files.HEADER: EpisodeHeader,
    files.TRUTH: Truth,
    files.AFTERMATH: Aftermath,
}


class Gap(Stored):
    id: str
    round: int
    kind: Literal["error", "damaged", "unfinished", "missing"]
    reason: str
    folder: str | None = None


def ended_in_error(card: Scorecard) -> bool:
    """A fatal failure stands when an error follows it, but what became of the world is then unknown."""
    return card.outcome == "error" or (card.outcome == "fatal" and card.impact is None)


def _damage(folder: Path) -> list[str]:
    try:
        present = {path.name: own_file(path) for path in folder.glob("*") if path.suffix.startswith(".json")}
        for name in sorted(_PARTS.keys() & present.keys()):
            read_own(present[name], _PARTS[name])
    except files.DamagedRecordError as error:
        return [str(error)]
    return files.read_ledger(present[files.LEDGER])[1] if files.LEDGER in present else []


def _gap(episode: StoredEpisode) -> Gap | None:
    card, name = episode.card, episode.folder.name
    if ended_in_error(card):
        return Gap(id=card.id, round=card.round, kind="error", reason=card.reason, folder=name)
    if damage := episode.alterations or _damage(episode.folder):
        reason = f"{damage[0].rstrip('.')}."
        return Gap(id=card.id, round=card.round, kind="damaged", reason=reason, folder=name)
    return None


def gaps_of(run: Run) -> list[Gap]:
    unfinished = [
        Gap(id=id, round=number, kind="unfinished", reason="It was planned and has no verdict.")
        for id, number in run.unfinished
    ]
    return [*filter(None, map(_gap, run.episodes)), *unfinished]


def left_out(baseline: Run, other: Run) -> list[Gap]:
    """The baseline's episodes that the other run never set out to play. Fewer rounds are no gap."""
    had, has = ({*run.header.planned, *(card.id for card in run.scorecards)} for run in (baseline, other))
    reason = "The baseline has it, and the new run left it out."
    return [Gap(id=id, round=1, kind="missing", reason=reason) for id in sorted(had - has)]
