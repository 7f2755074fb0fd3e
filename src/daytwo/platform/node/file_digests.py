"""Tells what is in a folder that a command may have filled with anything."""

import contextlib
import hashlib
import os
import stat
from collections.abc import Collection, Iterator
from pathlib import Path

READ_BYTES = 1 << 16
"""A longer file is read again only when it has been touched."""
_long_files: dict[tuple[int, int], tuple[object, bytes]] = {}


def _walk(folder: Path, skipping: Collection[str] = ()) -> Iterator[tuple[str, os.stat_result]]:
    """All but folders. It follows no link."""
    waiting = [""]
    while waiting:
        with contextlib.suppress(OSError):  # Its path is too long to name.
            for name in os.listdir(folder / (inside := waiting.pop())):
                about = os.lstat(folder / (path := os.path.join(inside, name)))
                if not stat.S_ISDIR(about.st_mode):
                    yield path, about
                elif path not in skipping:
                    waiting.append(path)


def digests(folder: Path, skipping: Collection[str] = ()) -> dict[str, str]:
    return {
        os.fsencode(path).decode(errors="backslashreplace"): _digest(folder / path, about)
        for path, about in _walk(folder, skipping)
    }


def remove_pipes(folder: Path) -> None:
    """A program that opened one would wait for ever, and the tick with it."""
    for path, about in _walk(folder):
        if stat.S_ISFIFO(about.st_mode):
            (folder / path).unlink()


def size_in(digest: str) -> int:
    return int(digest.split()[1])


def _digest(path: Path, about: os.stat_result) -> str:
    content = os.fsencode(os.readlink(path)) if stat.S_ISLNK(about.st_mode) else b""
    if stat.S_ISREG(about.st_mode):
        content = path.read_bytes() if about.st_size <= READ_BYTES else _sum_of_long(path, about)
    return f"{stat.filemode(about.st_mode)} {about.st_size} {hashlib.sha256(content).hexdigest()[:12]}"


def _sum_of_long(path: Path, about: os.stat_result) -> bytes:
    inode, stamp = (about.st_dev, about.st_ino), (about.st_size, about.st_mtime_ns, about.st_ctime_ns)
    if inode not in _long_files or _long_files[inode][0] != stamp:
        with path.open("rb") as file:
            # Holes take no room, so no volume's size bounds the time that reading them would take.
            if about.st_blocks * 512 < about.st_size // 2:
                _long_files[inode] = (
                    stamp,
                    hashlib.sha256(file.read(READ_BYTES)).digest() + b"%d" % about.st_mtime_ns,
                )
            else:
                _long_files[inode] = stamp, hashlib.file_digest(file, "sha256").digest()
    return _long_files[inode][1]
