"""Where a run keeps its files, and how they are read back.

RUN/run.json
RUN/episodes/NAME/  episode.json, ledger.jsonl, truth.json, state.json, aftermath.json, scorecard.json,
                    seal.json, candidate.log, transcript.jsonl; if generated, scenario.json, playbook.json
                    and perhaps oracle/, the record of the oracle's play of the same episode.
                    In a shift the files are those of its last page, and pages/N/ has each earlier page's
"""

import codecs
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from daytwo.protocol import playbook
from daytwo.record.base import FORMAT_VERSION, Stored
from daytwo.record.entries import Begin, Effect, Entry
from daytwo.record.facts import Aftermath
from daytwo.record.header import EpisodeHeader
from daytwo.record.state import States
from daytwo.record.truth import Truth

RUN = "run.json"
EPISODES = "episodes"
ATTEMPTS = "attempts"
"""Where the records of episodes that were run again are kept."""
HEADER = "episode.json"
LEDGER = "ledger.jsonl"
TRUTH = "truth.json"
SCENARIO = "scenario.json"
PLAYBOOK = playbook.FILE
STATE = "state.json"
AFTERMATH = "aftermath.json"
SCORECARD = "scorecard.json"
SEAL = "seal.json"
CANDIDATE_LOG = "candidate.log"
TRANSCRIPT = "transcript.jsonl"
ORACLE = "oracle"
PAGES = "pages"

S = TypeVar("S", bound=Stored)


class DamagedRecordError(Exception):
    """A file of the record is missing or cannot be read."""


@dataclass(frozen=True)
class Page:
    truth: Truth | None
    aftermath: Aftermath | None
    states: States | None


@dataclass(frozen=True)
class Record:
    """All that the grader sees. Truth and aftermath are absent when the harness failed before them."""

    header: EpisodeHeader
    entries: list[Entry]
    truth: Truth | None = None
    aftermath: Aftermath | None = None
    problems: list[str] = field(default_factory=list)
    states: States | None = None
    """Format 1 did not record them."""
    oracle: "Record | None" = None
    """The oracle's play of the same episode."""
    earlier: list[Page] = field(default_factory=list)
    """The pages of a shift before its last."""


def episode_name(episode_id: str, round_number: int) -> str:
    return f"{episode_id.replace('/', '.').replace(':', '-')}.{round_number}"


def episode_folder(run: Path, episode_id: str, round_number: int) -> Path:
    return run / EPISODES / episode_name(episode_id, round_number)


def page_folder(episode: Path, number: int) -> Path:
    return episode / PAGES / str(number)


def episode_folders(run: Path) -> list[Path]:
    return sorted(path for path in (run / EPISODES).glob("*") if os.path.isdir(path))


def serialized(content: BaseModel) -> str:
    return content.model_dump_json(indent=1) + "\n"


def write(path: Path, content: BaseModel) -> None:
    """All or nothing, so that a crash leaves no half file."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_text(serialized(content), encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _content(path: Path) -> bytes:
    """An editor may have saved it with a byte order mark."""
    return path.read_bytes().removeprefix(codecs.BOM_UTF8)


def read(path: Path, model: type[S]) -> S:
    try:
        return model.model_validate_json(_content(path))
    except OSError as error:
        raise DamagedRecordError(f"{path.name} cannot be read: {error.strerror}") from error
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise DamagedRecordError(f"{path.name} is damaged: {where} {first['msg']}") from error


def read_ledger(path: Path) -> tuple[list[Entry], list[str]]:
    """Every entry that can be read, and a sentence for each that cannot."""
    try:
        lines = _content(path).rstrip().splitlines()
    except OSError as error:
        return [], [f"{path.name} cannot be read: {error.strerror}"]
    entries, problems = [], []
    for number, line in enumerate(lines, 1):
        try:
            entries.append(Entry.model_validate_json(line))
        except ValidationError:
            problems.append(f"{path.name} line {number} cannot be read")
    return entries, problems


def read_record(folder: Path) -> Record:
    """Opens as much as it can; only a missing header is an error."""
    record = _read_play(folder)
    try:
        return replace(record, oracle=_read_play(folder / ORACLE))
    except DamagedRecordError:
        return record


def _read_play(folder: Path) -> Record:
    header = read(folder / HEADER, EpisodeHeader)
    entries, problems = read_ledger(folder / LEDGER)
    if header.format_version > FORMAT_VERSION:
        problems.append(f"written by a newer daytwo (format {header.format_version}); upgrade to see it all")

    def optional(name: str, model: type[S]) -> S | None:
        try:
            return read(folder / name, model)
        except DamagedRecordError as error:
            problems.append(str(error))
            return None

    truth, aftermath = optional(TRUTH, Truth), optional(AFTERMATH, Aftermath)
    # Fields cannot be judged without the state. Format 1 has neither.
    has_fields = any(isinstance(entry.body, Effect) and entry.body.edits for entry in entries)
    states = optional(STATE, States) if has_fields or (folder / STATE).exists() else None
    pages = sum(isinstance(entry.body, Begin) for entry in entries)
    places = (f"{PAGES}/{number}/" for number in range(1, pages))
    earlier = [
        Page(optional(at + TRUTH, Truth), optional(at + AFTERMATH, Aftermath), optional(at + STATE, States))
        for at in places
    ]
    return Record(header, entries, truth, aftermath, problems, states, earlier=earlier)
