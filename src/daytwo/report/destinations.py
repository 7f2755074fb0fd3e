"""Writes a report where the user asked for it."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from daytwo.errors import UsageError
from daytwo.record import places


def deliver(destination: str | Path, text: str) -> None:
    """`-` is standard output. A file is replaced whole or not at all."""
    if str(destination) == "-":
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()
        return
    path = Path(os.path.expanduser(destination))
    places.refuse_a_record(path)
    draft = path.parent / f".{path.name[:40]}.{os.getpid()}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_symlink() or (path.exists() and not path.is_file()):
            path.write_text(text, encoding="utf-8")
            return
        try:
            draft.write_text(text, encoding="utf-8")
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}. Name another file.") from error


def check(*destinations: str | None, coming: Sequence[Path] = ()) -> list[Path]:
    """Refuses before any is written. Returns the files. `coming` are run folders that are yet to be made."""
    if destinations.count("-") > 1:
        raise UsageError("only one report can go to standard output. Give the others a file.")
    paths = [Path(os.path.expanduser(each)).absolute() for each in destinations if each and each != "-"]
    real = [os.path.realpath(path) for path in paths if os.path.isfile(path) or not os.path.exists(path)]
    if len(set(real)) < len(real):
        raise UsageError("two reports go to the same place. Give each a file of its own.")
    for path in paths:
        places.refuse_a_record(path, coming)
        is_in_the_way = any(run.absolute().is_relative_to(path) for run in coming)
        if reason := "the run goes there" if is_in_the_way else places.obstacle(path):
            raise UsageError(f"cannot write a report to {path}: {reason}. Name another file.")
    return paths


def uses_stdout(*destinations: str | None) -> bool:
    """It also checks them."""
    check(*destinations)
    return "-" in destinations
