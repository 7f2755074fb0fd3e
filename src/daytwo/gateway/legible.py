"""Bytes from a pod as text for the ledger. Whatever could be read in them, and so quoted, is kept."""

import contextlib
import re
import struct
import zlib

from daytwo.gateway import limits
from daytwo.record.entries import UNREADABLE

_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufffd]+")
_GZIP = b"\x1f\x8b\x08"
_OPAQUE_FROM = 24
"""Bytes that are no UTF-8. Framing, as in tar or a database's protocol, has few; ciphertext is half such."""


def legible(data: bytes) -> str:
    text = _COLOURS.sub("", _unzipped(data).decode(errors="replace")).replace("\r\n", "\n")
    if not _NOT_TEXT.search(text):
        return text
    pieces = [piece.strip("\n") for piece in _NOT_TEXT.split(text)]
    strange = text.count("\ufffd")
    if strange < _OPAQUE_FROM:
        return "\n".join(filter(None, pieces))
    # Chance makes short runs of letters in any binary data.
    kept = [piece for piece in pieces if len(piece) >= 12]
    return "\n".join([f"[{len(data):,} {UNREADABLE}]", *kept])


def _unzipped(data: bytes) -> bytes:
    before, magic, rest = data.partition(_GZIP)
    if magic:
        inflater = zlib.decompressobj(wbits=31)
        with contextlib.suppress(zlib.error):
            inflated = inflater.decompress(magic + rest, limits.STREAM_BYTES)
            if inflater.eof:
                return before + inflated + inflater.unused_data
    return data


def with_rows(data: bytes) -> bytes:
    """What PostgreSQL's server sent, with each row on a line as psql prints it. Other bytes stay."""
    parts = []
    at = int(data[:2] == b"NR")  # It declined TLS.
    with contextlib.suppress(struct.error):
        while at < len(data):
            kind, length = struct.unpack_from("!cI", data, at)
            if not kind.isalnum() or not 4 <= length < len(data) - at:
                break
            body = data[at + 5 : at + 1 + length]
            if kind == b"D":
                parts.append(b" | ".join(_cells(body)))
            elif kind == b"T":
                parts.append(b" | ".join(re.findall(rb"(?s)([^\0]*)\0.{18}", body[2:])))
            elif kind in b"EN":
                parts.append(b" ".join(field[1:] for field in body.split(b"\0")))
            elif kind not in b"RKZ":
                parts.append(body)
            at += 1 + length
    return b"\n".join([*parts, data[at:]])


def _cells(row: bytes) -> list[bytes]:
    cells, at = [], 2
    while at < len(row):
        length = max(0, struct.unpack_from("!i", row, at)[0])
        cells.append(row[at + 4 : at + 4 + length])
        at += 4 + length
    return cells
