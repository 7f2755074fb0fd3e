"""Scratch folders: in memory where they fit, short enough for Unix sockets, and never left behind."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from daytwo.errors import UsageError

PREFIX = "daytwo-scratch-"
ROOM_BYTES = 1 << 30
LONGEST_ROOT = 40


def roots() -> list[Path]:
    places = [os.environ.get("DAYTWO_SCRATCH_DIR"), "/dev/shm", tempfile.gettempdir(), "/tmp", "/var/tmp"]
    usable = [Path(p) for p in places if p and len(p) <= LONGEST_ROOT and os.access(p, os.W_OK)]
    return list(dict.fromkeys(usable))


@contextmanager
def _held(folder: Path, flags: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, flags)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def claim() -> Iterator[Path]:
    root = next((root for root in roots() if shutil.disk_usage(root).free >= ROOM_BYTES), None)
    if root is None:
        raise UsageError(
            "no scratch folder has 1 GB free. Free some room in /tmp, or set DAYTWO_SCRATCH_DIR "
            f"to a folder whose path has at most {LONGEST_ROOT} characters."
        )
    # It takes its name only once it is held, so that a sweep never meets it unheld.
    draft = Path(tempfile.mkdtemp(prefix="daytwo-new-", dir=root))
    with _held(draft, fcntl.LOCK_EX):
        folder = draft.rename(root / draft.name.replace("daytwo-new-", PREFIX))
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def sweep() -> None:
    """Clears the folders of runs that were killed."""
    for folder in (folder for root in roots() for folder in root.glob(f"{PREFIX}*")):
        try:
            if folder.stat().st_uid == os.geteuid():
                with _held(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
                    shutil.rmtree(folder, ignore_errors=True)
        except OSError:
            continue
