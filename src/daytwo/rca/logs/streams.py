"""Bytes as text, whatever their encoding; and a name for what is not text."""

import codecs
import io
import re
from collections.abc import Callable
from typing import IO, Any

DAMAGED = "the file is damaged or cut short, and was read up to there"
_ODD_SPACE = re.compile("[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u2060\ufeff]")
_NOT_LOGS = {
    b"7z\xbc\xaf": "it is a 7-Zip archive; unpack it first",
    b"Rar!\x1a": "it is a RAR archive; unpack it first",
    b"\x1f\x9d": "it was packed by compress; unpack it first",
    b"\xff\x06\x00\x00sNaPpY": "it was packed by Snappy; unpack it first",
    b"LPKSHHRH": "it is a binary journal; export it with journalctl --file FILE -o json",
    b"ElfFile\0": "it is a Windows event log; export it with Get-WinEvent -Path FILE | ConvertTo-Json",
    b"PAR1\x15": "it is Parquet; export it as CSV or JSON",
    b"SQLite format 3\0": "it is an SQLite database; export the table as CSV or JSON",
    b"%PDF-": "it is a PDF; save the log as text",
    b"{\\rtf": "it is rich text; save the log as plain text",
}


class NotText(Exception):
    """A file holds no text. The message says what it holds."""


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


# Byte by byte, since one file can mix UTF-8 with Latin-1.
codecs.register_error("daytwo-latin", _as_windows_1252)


class Bytes(io.RawIOBase):
    """A stream that can be looked into first. `read` gives nothing once the stream has ended."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read
        self.head = b""
        # A whole line is enough to tell the encoding, and a live pipe may be slow to give more.
        while len(self.head) < 512 and b"\n" not in self.head[6:] and (more := read(4096)):
            self.head += more

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.head[: len(buffer)] or self._read(len(buffer))
        self.head = self.head[len(data) :]
        buffer[: len(data)] = data
        return len(data)


def encoding_of(head: bytes) -> str:
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even, odd = head[0:200:2], head[1:200:2]
    for encoding, high, low in (("utf-16-le", odd, even), ("utf-16-be", even, odd)):
        if high.count(0) > 0.7 * len(high) and 0 not in low:
            return encoding
    return "utf-8-sig"


def as_text(raw: Bytes, newline: str | None = None) -> IO[str]:
    for magic, problem in _NOT_LOGS.items():
        if raw.head.startswith(magic):
            raise NotText(problem)
    encoding = encoding_of(raw.head)
    utf8 = encoding == "utf-8-sig"
    # Rotation by copy and truncate leaves a real log with NULs in front.
    head = raw.head.lstrip(b"\0")
    if utf8 and len(re.findall(rb"[\x00-\x06\x0e-\x19]", head)) > max(4, len(head) // 25):
        raise NotText("it is binary, not a text log")
    errors = "daytwo-latin" if utf8 else "replace"
    return io.TextIOWrapper(io.BufferedReader(raw, 1 << 16), encoding, errors, newline)


def plain_spaces(text: str) -> str:
    """Without the no-break and zero-width spaces of text that was copied from a browser or a chat."""
    return text if text.isascii() else _INVISIBLE.sub("", _ODD_SPACE.sub(" ", text))


def margin_of(head: str) -> str:
    """What stands before every line of a log that was pasted as an indented block or a quotation."""
    lines = [line for line in head[:8192].split("\n")[:-1] if line.strip(" >")]
    margin = min((line[: len(line) - len(line.lstrip(" \t>"))] for line in lines), key=len, default="")
    return margin if len(lines) > 1 and all(line.startswith(margin) for line in lines) else ""
