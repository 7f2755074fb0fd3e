"""Finding log files, and opening them as text whatever their compression and encoding."""

import bz2
import codecs
import glob
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from daytwo.errors import UsageError
from daytwo.rca.logs.record import FileSummary

STANDARD_INPUT = "-"
LINE_LIMIT = 1 << 20
_COMPRESSIONS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh9": bz2.open, b"\xfd7zXZ": lzma.open}
_ARCHIVES = (b"PK\x03\x04", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf")
_SUFFIXES = re.compile(
    r"(?:\.(?:gz|bz2|xz|log|logs|txt|out|err|json|jsonl|ndjson|csv|tsv|previous|\d+)|[-_.]\d{4}-?\d\d-?\d\d)+$",
    re.IGNORECASE,
)
_POD_SUFFIX = re.compile(
    r"(?:-[bcdfghj-np-tv-z\d]{6,10}|-[\da-f]{8,10})?-[bcdfghj-np-tv-xz\d]{5}$|[-_]\d{1,3}$"
)


class NotText(Exception):
    """A file holds no text. The message says what it holds."""


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


# Byte by byte, since one file can mix UTF-8 with Latin-1.
codecs.register_error("daytwo-latin", _as_windows_1252)


def expand(names: Sequence[str]) -> list[str]:
    """The files that these files, folders and globs name, each once."""
    files: dict[str, str] = {}
    for name in names:
        if name == STANDARD_INPUT:
            files[name] = name
            continue
        matches = [name] if os.path.exists(name) else sorted(glob.glob(name, recursive=True))
        found = [file for match in matches for file in _files_under(match)]
        if not found:
            problem = "holds no files" if matches else "does not exist"
            raise UsageError(f"{name} {problem}. Name a log file, a folder, a glob, or - for standard input.")
        for file in found:
            files.setdefault(os.path.realpath(file), file)
    return list(files.values())


def _files_under(name: str) -> list[str]:
    if not os.path.isdir(name):
        return [name]
    return [
        str(path)
        for path in sorted(Path(name).rglob("*"))
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(name).parts)
    ]


def workload(name: str) -> str:
    """`api` from the pod `api-7d9f8c6b5-x2k4q` or the container `api-1`."""
    return _POD_SUFFIX.sub("", name) or name


def name_of_file(file: str, files: Sequence[str]) -> str:
    """What a file's name says it is the log of. Its folder speaks when the name tells nothing apart."""
    if file == STANDARD_INPUT:
        return "stdin"
    path = Path(file).absolute()
    stem = _SUFFIXES.sub("", path.name) or path.name
    if kubelet := re.fullmatch(r"([^_]+)_[^_]+_.+-[\da-f]{64}", stem):
        return kubelet[1]
    generic = stem in ("app", "application", "log", "logs", "out", "output", "stdout", "stderr", "server")
    several_folders = generic and len({os.path.dirname(other) for other in files}) > 1
    return path.parent.name if stem.isdigit() or several_folders else stem


class _Bytes(io.RawIOBase):
    """A stream that can be looked into first, and that ends where its compression is damaged."""

    def __init__(self, stream: IO[bytes], summary: FileSummary) -> None:
        self._stream, self._summary = stream, summary
        self.head = b""
        # A whole line is enough to tell the encoding, and a live pipe may be slow to give more.
        while len(self.head) < 512 and b"\n" not in self.head[6:] and (more := self._more(4096)):
            self.head += more

    def _more(self, size: int) -> bytes:
        try:
            data: bytes = getattr(self._stream, "read1", self._stream.read)(size)
        except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
            self._summary.notes[f"the file is damaged or cut short, and was read up to there ({error})"] = 1
            self._stream = io.BytesIO()
            return b""
        return data

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.head[: len(buffer)] or self._more(len(buffer))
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


@contextmanager
def open_text(file: str, summary: FileSummary, newline: str | None = None) -> Iterator[IO[str]]:
    with ExitStack() as stack:
        try:
            stream = sys.stdin.buffer if file == STANDARD_INPUT else stack.enter_context(open(file, "rb"))
        except OSError as error:
            raise UsageError(f"cannot read {file}: {error.strerror}.") from None
        raw = _Bytes(stream, summary)
        for magic, decompress in _COMPRESSIONS.items():
            if raw.head.startswith(magic):
                raw = _Bytes(stack.enter_context(decompress(io.BufferedReader(raw))), summary)
        if raw.head.startswith(_ARCHIVES) or raw.head[257:262] == b"ustar":
            raise NotText("it is an archive; unpack it first")
        encoding = encoding_of(raw.head)
        utf8 = encoding == "utf-8-sig"
        # Rotation by copy and truncate leaves a real log with NULs in front.
        head = raw.head.lstrip(b"\0")
        if utf8 and len(re.findall(rb"[\x00-\x06\x0e-\x19]", head)) > max(4, len(head) // 25):
            raise NotText("it is binary, not a text log")
        errors = "daytwo-latin" if utf8 else "replace"
        yield io.TextIOWrapper(io.BufferedReader(raw, 1 << 16), encoding, errors, newline)


def blocks_of_lines(stream: IO[str], head: str, summary: FileSummary) -> Iterator[list[str]]:
    """The lines of `head` and then of the stream, without their ends, each cut to the limit."""
    while True:
        more = stream.read(1 << 16)
        *lines, head = (head + more).split("\n")
        yield lines
        if len(head) > LINE_LIMIT:
            summary.notes["a line longer than 1 MiB was cut to that"] += 1
            yield [head[:LINE_LIMIT]]
            while (rest := stream.readline(LINE_LIMIT)) and not rest.endswith("\n"):
                pass
            head = ""
        elif not more:
            if head:
                yield [head]
            return
