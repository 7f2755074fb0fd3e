"""Makes a run's folder, and holds it so that no second run writes there."""

import contextlib
import fcntl
import itertools
import os
import time
from collections.abc import Iterator
from pathlib import Path

from daytwo.errors import UsageError
from daytwo.record import folder as files
from daytwo.record import places

RUNS = Path("runs")
LATEST = "latest"


def check_new(out: Path | None) -> None:
    """Call it before anything slow."""
    if out is not None and os.path.exists(out):
        _check_unused(out)
    places.refuse_a_record(out or RUNS)
    if reason := places.obstacle(out or RUNS, is_folder=True):
        raise UsageError(f"cannot make the run folder {out or RUNS}: {reason}. Name another with --out.")


def _check_unused(out: Path) -> None:
    if (out / files.RUN).exists():
        raise UsageError(
            f"{out} already holds a run. Finish it with --resume {out}, or choose another --out."
        )
    if not out.is_dir() or any(out.iterdir()):
        raise UsageError(f"{out} is in use. --out is the run's own folder, so give a new or empty one.")


def _new_under(parent: Path) -> Path:
    parent.mkdir(exist_ok=True)
    stamp = time.strftime("%Y%m%d-%H%M%S")
    for number in itertools.count(1):
        folder = parent / (stamp if number == 1 else f"{stamp}-{number}")
        with contextlib.suppress(FileExistsError):
            folder.mkdir()
            break
    draft = parent / f".{LATEST}.{folder.name}"
    with contextlib.suppress(OSError):  # Not every file system has links, and the run does not need one.
        draft.symlink_to(folder.name)
        draft.replace(parent / LATEST)
    draft.unlink(missing_ok=True)
    return folder


def create(out: Path | None) -> Path:
    """With no `out`, a new folder under runs/, which runs/latest then points to."""
    check_new(out)
    try:
        folder = out or _new_under(RUNS)
        (folder / files.EPISODES).mkdir(parents=True)
    except OSError as error:
        raise UsageError(
            f"cannot make the run folder {out or RUNS}: {error.strerror}. Name another with --out."
        ) from error
    return folder


@contextlib.contextmanager
def held(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"another daytwo is running in {folder}. Let it finish, or stop it.") from None
        except OSError:
            pass  # NFS cannot lock a folder.
        yield
    finally:
        os.close(descriptor)
