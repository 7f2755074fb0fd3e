"""Finds the first place where a ledger is not what was written."""

import hashlib
import json
from pathlib import Path

from daytwo.record.ledger import GENESIS, line_hash


def ledger_lines(path: Path) -> list[bytes]:
    """Each line with its ending, since that is a byte like any other."""
    if not path.is_file():
        return []
    with path.open("rb") as file:
        return file.readlines()


def fingerprint(line: bytes) -> str:
    """Short, since it only locates a change. The whole file's digest is what detects one."""
    return hashlib.sha256(line).hexdigest()[:12]


def first_difference(lines: list[bytes], sealed: list[str]) -> str | None:
    found = [fingerprint(line) for line in lines]
    pairs = enumerate(zip(found, sealed, strict=False))
    index = next((index for index, (now, was) in pairs if now != was), min(len(found), len(sealed)))
    entry = index + 1
    if index == len(sealed):
        return f"a line was added after entry {index}, the last" if len(found) > index else None
    if index == len(found):
        return f"cut off before entry {entry} of {len(sealed)}"
    if fingerprint(lines[index].replace(b"\r\n", b"\n")) == sealed[index]:
        return f"entry {entry} was changed: its line ending is now CRLF, so copy the folder as binary"
    belongs_later, comes_later = found[index] in sealed[entry:], sealed[index] in found[entry:]
    if belongs_later and comes_later:
        return f"entry {entry} was reordered: entry {sealed.index(found[index]) + 1} stands in its place"
    if belongs_later:
        return f"entry {entry} was removed"
    if comes_later:
        return f"a line was added before entry {entry}"
    if entry == len(found) and not lines[index].endswith(b"\n"):
        return f"cut off or changed in entry {entry} of {len(sealed)}"
    return f"entry {entry} was changed"


def broken_link(lines: list[bytes]) -> str | None:
    previous = GENESIS
    for seq, line in enumerate(lines, 1):
        try:
            entry = json.loads(line)
            linked = (entry["seq"], entry["previous"]) == (seq, previous)
        except (ValueError, KeyError, TypeError):
            return f"entry {seq} cannot be read"
        if not linked:
            return f"the hash chain breaks at entry {seq}"
        previous = line_hash(line)
    return None
