"""Writes a report where the user asked for it."""

import os
import sys
from pathlib import Path

from daytwo.errors import UsageError


def deliver(destination: str | Path, text: str) -> None:
    """`-` is standard output. A file is replaced whole or not at all."""
    if str(destination) == "-":
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()
        return
    path = Path(destination).expanduser()
    draft = path.parent / f".{path.name}.{os.getpid()}"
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


def uses_stdout(*destinations: str | None) -> bool:
    if destinations.count("-") > 1:
        raise UsageError("only one report can go to standard output. Give the others a file.")
    return "-" in destinations
