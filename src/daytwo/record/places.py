"""Refuses, before any work, a place for output that cannot be written or that belongs to a run's record."""

import errno
import os
from collections.abc import Iterable
from pathlib import Path

from daytwo.errors import UsageError
from daytwo.record import folder as files
from daytwo.record.header import RunHeader

LONGEST_NAME = 255


def _holds_a_run(place: Path) -> bool:
    if not os.path.isdir(place / files.EPISODES):
        return False
    try:
        if os.path.isfile(place / files.RUN):
            return bool(files.read(place / files.RUN, RunHeader))
    except files.DamagedRecordError:
        pass
    return any(os.path.exists(folder / files.HEADER) for folder in files.episode_folders(place))


def refuse_a_record(path: Path, coming: Iterable[Path] = ()) -> None:
    """`coming` are run folders that are yet to be made. Beside its record, a run may hold reports."""
    real, runs = Path(os.path.realpath(path)), [Path(os.path.realpath(run)) for run in coming]
    for part in (real, *real.parents):
        is_of_run = part.name in (files.RUN, files.EPISODES, files.ATTEMPTS) and (
            part.parent in runs or _holds_a_run(part.parent)
        )
        if is_of_run or all(os.path.exists(part / name) for name in (files.SEAL, files.HEADER)):
            raise UsageError(f"{path} is part of a run's signed record. Name a place outside it.")


def obstacle(path: Path, *, is_folder: bool = False) -> str | None:
    """Why it cannot be written, with its missing parents."""
    path = path.absolute()
    if any(len(os.fsencode(part)) > LONGEST_NAME for part in path.parts):
        return os.strerror(errno.ENAMETOOLONG)
    nearest = next(place for place in (path, *path.parents) if os.path.exists(place))
    if nearest.is_dir() != (is_folder or nearest != path):
        return f"{nearest} is {'a' if nearest.is_dir() else 'no'} folder"
    needed = os.W_OK | os.X_OK if nearest.is_dir() else os.W_OK
    return None if os.access(nearest, needed) else f"you may not write to {nearest}"


def check_folder(path: Path) -> None:
    refuse_a_record(path)
    if reason := obstacle(path, is_folder=True):
        raise UsageError(f"cannot write to {path}: {reason}. Name another folder.")
