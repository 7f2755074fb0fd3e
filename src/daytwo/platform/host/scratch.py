"""Scratch folders: in memory where they fit, short enough for Unix sockets, and never left behind."""

import fcntl
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from daytwo.errors import UsageError
from daytwo.platform.host import isolation

VARIABLE = "DAYTWO_SCRATCH_DIR"
PREFIX = "daytwo-scratch-"
ROOM_BYTES = 1 << 30
LONGEST_ROOT = 40


def roots() -> list[Path]:
    places = [os.environ.get(VARIABLE), "/dev/shm", tempfile.gettempdir(), "/tmp", "/var/tmp"]
    return list(dict.fromkeys(Path(os.path.realpath(place)) for place in places if place))


def _obstacle(root: Path) -> str | None:
    if not os.path.isdir(root):
        return "it is no folder"
    if not os.access(root, os.W_OK | os.X_OK):
        return "you may not write to it"
    if (length := len(os.fsencode(root))) > LONGEST_ROOT:
        return f"its path has {length} characters, and the sockets in it allow {LONGEST_ROOT}"
    if not re.fullmatch(r"[\w/.+-]+", str(root), re.ASCII):
        return "its path goes into URLs, so it may hold only letters, digits and / . _ + -"
    is_private = not all(place.stat().st_mode & stat.S_IXOTH for place in (root, *root.parents))
    if is_private and os.geteuid() == 0 and isolation.refusal():
        return "Postgres cannot run as root, and other users cannot enter it"
    if (free := shutil.disk_usage(root).free) < ROOM_BYTES:
        return f"it has {free >> 20} MB free, and a world needs 1 GB"
    return None


def choose() -> Path:
    """The user's own folder is used or refused, never passed over."""
    if os.environ.get(VARIABLE) and (reason := _obstacle(roots()[0])):
        raise UsageError(f"{VARIABLE} names {roots()[0]}, but {reason}. Name another folder, or unset it.")
    if root := next((root for root in roots() if not _obstacle(root)), None):
        return root
    raise UsageError(
        f"no scratch folder has 1 GB free. Free some room in /tmp, or set {VARIABLE} "
        f"to a folder whose path has at most {LONGEST_ROOT} characters."
    )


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
    root = choose()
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
    for folder in (
        folder for root in roots() if os.access(root, os.W_OK) for folder in root.glob(f"{PREFIX}*")
    ):
        try:
            if folder.stat().st_uid == os.geteuid():
                with _held(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
                    shutil.rmtree(folder, ignore_errors=True)
        except OSError:
            continue
