"""Picks a run up again: what was asked, whether it is the same work, what is left and what was spent."""

import contextlib
import dataclasses
import itertools
import json
from pathlib import Path

from pydantic import ValidationError

from daytwo.errors import UsageError
from daytwo.record import folder as files
from daytwo.record.header import RunHeader
from daytwo.record.scorecard import Scorecard
from daytwo.record.seal import CHANGED_RUN, alterations
from daytwo.runner.concealment import MARK
from daytwo.runner.episode.play import record_error
from daytwo.runner.planning.jobs import Job
from daytwo.runner.planning.request import RunRequest
from daytwo.runner.suite.scheduling import conclude

FLAGS = {
    "command": "the command",
    "sets": "--set",
    "faults": "--fault",
    "timeout_s": "--timeout",
    "mounts": "--mount",
}
# The episodes that they select are compared, not the way of asking for them.
SELECTORS = ("only", "sets", "faults")


def read_header(run: Path) -> RunHeader:
    try:
        header = files.read(run / files.RUN, RunHeader)
    except files.DamagedRecordError as error:
        raise UsageError(f"cannot resume {run}: {error}. Give a folder that `daytwo run` wrote.") from error
    if not isinstance(header.settings.get("request"), dict):
        raise UsageError(f"cannot resume {run}: `daytwo run` did not start it.")
    return header


def completed(request: RunRequest, earlier: RunHeader) -> RunRequest:
    """The request, with whatever it leaves out taken from the run."""
    stored, blank = earlier.settings["request"], dataclasses.asdict(RunRequest())
    left_out = [name for name in blank if name in stored and _is_blank(getattr(request, name))]
    if request.candidate or request.command:
        left_out = [name for name in left_out if name not in ("candidate", "command")]
    if request.oracle is not None:
        left_out = [name for name in left_out if name != "oracle"]
    if any(MARK in str(stored[name]) for name in left_out):
        raise UsageError("the run's command or model held a credential, which was not stored. Give it again.")
    return dataclasses.replace(request, **{name: stored[name] for name in left_out})


def _is_blank(value: object) -> bool:
    return value is None or value is False or value in ((), [])


def check_unchanged(earlier: RunHeader, now: RunHeader) -> None:
    before, after = earlier.settings["request"], now.settings["request"]
    changes = [
        f"{FLAGS.get(name, '--' + name.replace('_', '-'))} was {before.get(name)!r} and is now {value!r}"
        for name, value in after.items()
        if name not in (*SELECTORS, "candidate", "oracle") and before.get(name, value) != value
    ]
    if earlier.candidate != now.candidate:
        changes = [f"the candidate was {earlier.candidate} and is now {now.candidate}"]
    elif not changes and earlier.settings.get("fingerprint") != now.settings["fingerprint"]:
        changes.append(
            "the candidate's program, a file on its command line or one of its variables has changed"
        )
    if sorted(earlier.planned) != sorted(now.planned):
        changes.append("other episodes are selected")
    if (earlier.daytwo_version, earlier.benchmark_version) != (now.daytwo_version, now.benchmark_version):
        changes.append(f"daytwo was {earlier.daytwo_version} and is now {now.daytwo_version}")
    if changes:
        raise UsageError(
            f"this is not the run that was started: {'; '.join(changes)}. "
            "Resume with the same settings or none, or start a new run."
        )


def _is_settled(folder: Path) -> bool:
    """Whether its verdict stands: never if it was altered, and if cut short, only for a fatal failure."""
    try:
        if (folder / files.SEAL).exists():
            card = files.read(folder / files.SCORECARD, Scorecard)
            is_sound = files.episode_name(card.id, card.round) == folder.name and not alterations(folder)
            return is_sound and (card.outcome != "error" or bool(card.fatal))
        if not (folder / files.AFTERMATH).exists():
            record_error(folder, "the episode was stopped before its end")
        for draft in folder.glob(".*"):
            draft.unlink()
        return conclude(folder).outcome != "error"
    except (files.DamagedRecordError, ValidationError):
        return False
    except PermissionError as error:
        raise UsageError(f"cannot resume: {folder} cannot be opened: {error.strerror}.") from error


def remaining(run: Path, jobs: list[Job]) -> list[Job]:
    """The jobs that have no verdict that stands. What they left is moved aside."""
    if any(CHANGED_RUN in alterations(folder) for folder in files.episode_folders(run)):
        raise UsageError(
            f"cannot resume {run}: {CHANGED_RUN} after it was signed. Restore it, or start anew."
        )
    left = []
    for job in jobs:
        folder = files.episode_folder(run, job.id, job.round)
        if folder.exists() and _is_settled(folder):
            continue
        if folder.exists():
            folder.rename(next_attempt(run, folder.name))
        left.append(job)
    return left


def next_attempt(run: Path, name: str) -> Path:
    (run / files.ATTEMPTS).mkdir(exist_ok=True)
    places = (run / files.ATTEMPTS / f"{name}.{number}" for number in itertools.count(1))
    return next(place for place in places if not place.exists())


def spent_usd(run: Path) -> float:
    """By every model call so far, those of attempts that were cut short too."""
    spent = 0.0
    for transcript in run.glob(f"*/*/{files.TRANSCRIPT}"):
        for line in transcript.read_bytes().splitlines():
            with contextlib.suppress(ValueError, AttributeError, TypeError):
                spent += json.loads(line).get("cost_usd") or 0
    return spent
