"""What a text may spell in another way."""

import base64
import binascii
import contextlib
import re
from collections.abc import Iterator

_BASE64 = re.compile(r"[\w+/-]++(?>(?:(?<=[\w+/-]{60})\n[\w+/-]++)*)", re.ASCII)
_HEX = re.compile(r"\b(?>(?:[0-9a-fA-F]{2} ?){3,})")
_ESCAPE = re.compile(
    r"\\+(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|0?([0-7]{2,3}))|%([0-9A-F]{2}|[2-7][0-9a-f])"
)
_BY_NUMBER = re.compile(r"chr|%c|char|bytes", re.IGNORECASE)
_BACKWARDS = re.compile(r"\brev|::-1", re.IGNORECASE)


def decoded(text: str) -> Iterator[str]:
    """The text that its runs of base64 and hexadecimal stand for."""
    found = [bytes.fromhex(run) for run in _HEX.findall(text)]
    for run in set(_BASE64.findall(text)):
        with contextlib.suppress(binascii.Error):
            found += [base64.urlsafe_b64decode(f"{run}==")] if len(run) >= 6 else []
    for data in found:
        plain = data.decode(errors="replace")
        if 20 * plain.count("\ufffd") <= len(plain):
            yield plain


def unescaped(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        return chr(int(found[3], 8) if found[3] else int(found[1] or found[2] or found[4], 16))

    return _ESCAPE.sub(character, text)


def disguised(text: str) -> Iterator[str]:
    """What a command may print that it holds in no plain form."""
    yield from decoded(text)
    if _BY_NUMBER.search(text):
        yield "".join(chr(int(code)) for code in re.findall(r"\b(?:3[2-9]|[4-9]\d|1[012]\d)\b", text))
    if _BACKWARDS.search(text):
        yield text[::-1]
