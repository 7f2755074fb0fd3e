"""Says whether a held episode is under way. Its run folder stays empty until the end, so no file can."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from daytwo.record import folder as files


@contextlib.contextmanager
def _episodes_of(run: Path) -> Iterator[int]:
    descriptor = os.open(run / files.EPISODES, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def being_played(run: Path) -> Iterator[None]:
    """A lock, which ends with the process however that ends."""
    import fcntl

    with _episodes_of(run) as descriptor:
        with contextlib.suppress(OSError):  # NFS cannot lock a folder.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def is_being_played(run: Path) -> bool:
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        with _episodes_of(run) as descriptor:
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
