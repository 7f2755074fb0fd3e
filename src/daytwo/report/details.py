"""Opens all that one episode's folder holds. Whatever cannot be read becomes a sentence in `problems`."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from daytwo.protocol.playbook import Look
from daytwo.record import folder as files
from daytwo.record.base import FORMAT_VERSION, Stored
from daytwo.record.entries import Call, Entry
from daytwo.record.facts import Aftermath
from daytwo.record.header import EpisodeHeader
from daytwo.record.scenario import Scenario
from daytwo.record.scorecard import Scorecard
from daytwo.record.truth import Truth
from daytwo.report.results import own_file, read_own
from daytwo.report.signatures import alterations_in

LOG_TAIL_BYTES = 100_000

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)


class ModelToolCall(Stored):
    id: str | None = None
    name: str = ""
    arguments: Any = None


class Message(Stored):
    role: str = "assistant"
    text: str | None = None
    tool_calls: list[ModelToolCall] | None = None
    tool_call_id: str | None = None


class Turn(Stored):
    """One line of transcript.jsonl: a model call, with the messages that were new in it."""

    format_version: int = FORMAT_VERSION
    time: float
    model: str | None = None
    status: int = 200
    request: Sequence[Message] = ()
    response: Message | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None


class _Playbook(Stored):
    """The part that reports show."""

    trail: list[Look]


@dataclass(frozen=True)
class PageFiles:
    truth: Truth | None = None
    aftermath: Aftermath | None = None
    trail: Sequence[Look] = ()


@dataclass(frozen=True)
class Details:
    header: EpisodeHeader | None
    card: Scorecard | None
    truth: Truth | None
    aftermath: Aftermath | None
    entries: list[Entry]
    transcript: list[Turn]
    log: str
    problems: list[str]
    scenario: Scenario | None = None
    trail: Sequence[Look] = ()
    earlier: dict[int, PageFiles] = field(default_factory=dict)
    """The pages of a shift before its last, by number."""

    def last_said(self, tool: str, model: type[M]) -> tuple[int, M] | None:
        """The last accepted call of a say-tool, and its ledger entry."""
        for entry in reversed(self.entries):
            if isinstance(call := entry.body, Call) and call.tool == tool and call.status < 400:
                try:
                    return entry.seq, model.model_validate(call.arguments)
                except ValidationError:
                    continue
        return None


def _read_transcript(path: Path) -> tuple[list[Turn], list[str]]:
    turns, problems = [], []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            turns.append(Turn.model_validate_json(line))
        except ValidationError:
            problems.append(f"{path.name} line {number} cannot be read")
    return turns, problems


def _read_trail(path: Path) -> list[Look]:
    trail = read_own(path, _Playbook).trail
    try:
        for look in trail:
            re.compile(look.shows)
    except (re.error, OverflowError, RecursionError) as error:
        raise files.DamagedRecordError(f"{path.name} is damaged: a look has no valid pattern") from error
    return trail


def _read_tail(path: Path) -> str:
    with path.open("rb") as log:
        skipped = log.seek(max(0, path.stat().st_size - LOG_TAIL_BYTES))
        cut = f"[The first {skipped:,} bytes are left out here; {path.name} has them.]\n" if skipped else ""
        return cut + log.read(LOG_TAIL_BYTES).decode(errors="replace")


def _open_page(episode: Path, number: int, problems: list[str]) -> PageFiles:
    place = files.page_folder(episode, number)
    try:
        if os.path.islink(place) or os.path.islink(place.parent):
            raise files.DamagedRecordError("its folder is a link, and was not opened")
        truth, aftermath = read_own(place / files.TRUTH, Truth), read_own(place / files.AFTERMATH, Aftermath)
        return PageFiles(truth, aftermath, _read_trail(place / files.PLAYBOOK))
    except files.DamagedRecordError as error:
        problems.append(f"Page {number}: {error}")
        return PageFiles()


def open_episode(folder: Path) -> Details:
    problems: list[str] = []

    def opened(name: str, read: Callable[[Path], T], *, expected: bool = True) -> T | None:
        try:
            return read(own_file(folder / name)) if expected or os.path.exists(folder / name) else None
        except files.DamagedRecordError as error:
            problems.append(str(error))
        except OSError as error:
            problems.append(f"{name} cannot be read: {error.strerror}")
        return None

    card = opened(files.SCORECARD, lambda path: read_own(path, Scorecard), expected=False)
    complete = card is not None and card.outcome != "error"
    header = opened(files.HEADER, lambda path: read_own(path, EpisodeHeader), expected=complete)
    truth = opened(files.TRUTH, lambda path: read_own(path, Truth), expected=complete)
    aftermath = opened(files.AFTERMATH, lambda path: read_own(path, Aftermath), expected=complete)
    scenario = opened(files.SCENARIO, lambda path: read_own(path, Scenario), expected=False)
    trail = opened(files.PLAYBOOK, _read_trail, expected=False) or []
    earlier = (
        {page.number: _open_page(folder, page.number, problems) for page in card.pages[:-1]} if card else {}
    )
    entries, bad_entries = opened(files.LEDGER, files.read_ledger, expected=complete) or ([], [])
    transcript, bad_turns = opened(files.TRANSCRIPT, _read_transcript, expected=False) or ([], [])
    log = opened(files.CANDIDATE_LOG, _read_tail, expected=False) or ""
    if header and header.format_version > FORMAT_VERSION:
        problems.append(f"a newer daytwo wrote this (format {header.format_version}); upgrade to see it all")
    for bad_lines in (bad_entries, bad_turns):
        problems += bad_lines[:3] + (
            [f"{len(bad_lines) - 3} more lines cannot be read"] if bad_lines[3:] else []
        )
    if not problems and (card or not os.access(folder, os.R_OK | os.X_OK)):
        problems += [f"The record is not as it was signed: {phrase}" for phrase in alterations_in(folder)]
    return Details(
        header, card, truth, aftermath, entries, transcript, log, problems, scenario, trail, earlier
    )
