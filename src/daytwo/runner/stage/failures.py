"""How a failure of the harness is put into words for the ledger."""

import traceback
from pathlib import Path

from daytwo.platform.errors import WorldError

FRAMES = 5


class StageError(Exception):
    """The stage failed. Unless `recorded`, it died before it could say so in the ledger."""

    def __init__(self, message: str, recorded: bool = False) -> None:
        super().__init__(message)
        self.recorded = recorded


def described(error: BaseException) -> str:
    """A failure that we foresaw speaks for itself. Any other is a bug, and says where it was raised."""
    if isinstance(error, WorldError | StageError):
        return str(error).strip()
    frames = traceback.extract_tb(error.__traceback__)[::-1][:FRAMES]
    where = ", from ".join(f"{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno}" for frame in frames)
    return f"{type(error).__name__}: {error} (at {where})"
