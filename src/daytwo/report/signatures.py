"""Whether the episodes that a report reads are still as they were signed."""

import functools
import os
from collections.abc import Iterator
from pathlib import Path

from daytwo.record import folder as files
from daytwo.record.seal import alterations, read_seal

REMOVED_RUN = f"{files.RUN} was removed"


def stamps(folder: Path | str) -> Iterator[tuple[str, int, int, bool]]:
    """For each file: its path, when it last changed, its size, and whether it is a link."""
    with os.scandir(folder) as entries:
        for entry in entries:
            found = entry.stat(follow_symlinks=False)
            yield entry.path, found.st_ctime_ns, found.st_size, entry.is_symlink()
            if entry.is_dir(follow_symlinks=False):
                yield from stamps(entry.path)


def _header_stamp(folder: Path) -> object:
    try:
        found = os.stat(folder.parent.parent / files.RUN)
    except OSError:
        return None
    return found.st_ino, found.st_ctime_ns, found.st_size


@functools.lru_cache(maxsize=1 << 16)
def _checked(folder: Path, stamp: int) -> tuple[str, ...]:
    """The viewer opens a growing run again at each verdict, and hashes only what has changed."""
    if found := alterations(folder):
        return tuple(found)
    # An episode verifies alone. In a report, only the header shows that no other was taken away.
    is_headless = not os.path.isfile(folder.parent.parent / files.RUN)
    return (REMOVED_RUN,) if is_headless and read_seal(folder).run else ()


def alterations_in(folder: Path) -> tuple[str, ...]:
    """A phrase for each thing that its signature does not cover. No link is followed."""
    try:
        found = tuple(stamps(folder))
    except OSError as error:
        return (f"the folder cannot be read: {error.strerror}",)
    if links := [os.path.basename(path) for path, *_, is_link in found if is_link]:
        return (f"{links[0]} is a link, and was not opened",)
    return _checked(folder, hash((found, _header_stamp(folder))))
