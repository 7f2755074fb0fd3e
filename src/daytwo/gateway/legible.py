"""Bytes from a pod as text for the ledger. Whatever could be read in them, and so quoted, is kept."""

import contextlib
import re
import zlib

from daytwo.gateway import limits

_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufffd]+")
_GZIP = b"\x1f\x8b\x08"
_SHORTEST_KEPT = 7
"""As long as a commit's short id. Chance makes shorter runs of letters in any binary data."""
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
    kept = [piece for piece in pieces if len(piece) >= _SHORTEST_KEPT]
    return "\n".join([f"[{len(data):,} bytes of binary data]", *kept])


def _unzipped(data: bytes) -> bytes:
    before, magic, rest = data.partition(_GZIP)
    if magic:
        inflater = zlib.decompressobj(wbits=31)
        with contextlib.suppress(zlib.error):
            inflated = inflater.decompress(magic + rest, limits.STREAM_BYTES)
            if inflater.eof:
                return before + inflated + inflater.unused_data
    return data
