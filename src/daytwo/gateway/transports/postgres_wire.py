"""What passes between PostgreSQL and a client, as psql would show it. Bytes that are neither's stay."""

import contextlib
import re
import struct
from collections.abc import Callable

PORT = 5432


def rows(data: bytes) -> bytes:
    """Of the server's side."""
    return _by_message(data, int(data[:2] == b"NR"), _answer)  # N declines TLS.


def statements(data: bytes) -> bytes:
    """Of the client's side, whose first messages have a length and no letter."""
    at = 0
    while data[at : at + 2] == b"\0\0" and (length := int.from_bytes(data[at : at + 4])) >= 8:
        at += length
    return data[:at] + b"\n" + _by_message(data, at, _question)


def _by_message(data: bytes, at: int, text_of: Callable[[bytes, bytes], bytes]) -> bytes:
    parts = []
    with contextlib.suppress(struct.error):
        while at < len(data):
            kind, length = struct.unpack_from("!cI", data, at)
            if not kind.isalnum() or not 4 <= length < len(data) - at:
                break
            parts.append(text_of(kind, data[at + 5 : at + 1 + length]))
            at += 1 + length
    return b"\n".join([*filter(None, parts), data[at:]])


def _answer(kind: bytes, body: bytes) -> bytes:
    if kind == b"D":
        return b" | ".join(_cells(body, 0))
    if kind == b"T":
        return b" | ".join(re.findall(rb"(?s)([^\0]{0,64})\0.{18}", body[2:]))
    if kind in b"EN":
        return b" ".join(field[1:] for field in body.split(b"\0") if field[:1] in (b"S", b"M", b"D", b"H"))
    return b"" if kind in b"RKZ" else body


def _question(kind: bytes, body: bytes) -> bytes:
    if kind == b"B":
        rest = body.split(b"\0", 2)[-1]
        values = _cells(rest, 2 + 2 * struct.unpack_from("!H", rest)[0])
        return b"\n".join(b"-- " + value.replace(b"\n", b" ") for value in values)
    return b"" if kind == b"p" else body  # A password is left out.


def _cells(body: bytes, at: int) -> list[bytes]:
    cells, count = [], struct.unpack_from("!H", body, at)[0]
    at += 2
    for _ in range(count):
        length = max(0, struct.unpack_from("!i", body, at)[0])
        cells.append(body[at + 4 : at + 4 + length])
        at += 4 + length
    return cells
