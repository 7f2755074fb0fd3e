"""Finding log files, and opening them as text however they are packed."""

import glob
import os
import re
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from daytwo.errors import UsageError
from daytwo.rca.logs.archives import Unpacker
from daytwo.rca.logs.record import FileSummary
from daytwo.rca.logs.streams import NotText as NotText
from daytwo.rca.logs.streams import as_text, plain_spaces
from daytwo.rca.logs.streams import encoding_of as encoding_of

STANDARD_INPUT = "-"
LINE_LIMIT = 1 << 20
_SUFFIXES = re.compile(
    r"(?:\.(?:gz|bz2|xz|lzma|zstd?|lz4|log|logs|txt|out|err|json|jsonl|ndjson|csv|tsv|previous|\d+)|[-_.]\d{4}-?\d\d-?\d\d)+$",
    re.IGNORECASE,
)
_GENERIC = ("app", "application", "log", "logs", "out", "output", "stdout", "stderr", "server", "current")
_ROLE = re.compile(r"(?!ssl_)(.+)[._-](?:access|errors?|stdout|stderr)(?:_log)?")
_WEB_SERVERS = ("nginx", "openresty", "apache", "apache2", "httpd", "caddy", "traefik", "lighttpd")
WEB_LOGS = ("access", "error", "access_log", "error_log", "ssl_access_log", "ssl_error_log")
_POD_SUFFIX = re.compile(
    r"(?:-[bcdfghj-np-tv-z\d]{6,10}|-[\da-f]{8,10})?-[bcdfghj-np-tv-xz\d]{5}$|[-_]\d{1,3}$"
)


@dataclass(frozen=True)
class Text:
    """A file, or one of the files in an archive. It can be read until the next one is asked for."""

    member: str
    """Its path inside the archive; empty for a file that was in none."""
    summary: FileSummary
    stream: IO[str] | NotText
    modified: float | None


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


def name_of_file(file: str, files: Sequence[str], member: str = "") -> str:
    """What a file's name says it is the log of. Its folder speaks when the name tells nothing apart."""
    if file == STANDARD_INPUT and not member:
        return "stdin"
    path = Path(member) if member else Path(file).absolute()
    stem = _SUFFIXES.sub("", path.name) or path.name
    if kubelet := re.fullmatch(r"([^_]+)_[^_]+_.+-[\da-f]{64}", stem):
        return kubelet[1]
    if role := _ROLE.fullmatch(stem):
        return role[1]
    folder = path.parent
    if member:
        apart = folder.name not in ("", *_GENERIC)
    else:
        apart = stem in _GENERIC and len({os.path.dirname(other) for other in files}) > 1
    if folder.name and (stem.isdigit() or (stem in _GENERIC and apart)):
        return folder.name
    return folder.name if stem in WEB_LOGS and folder.name in _WEB_SERVERS else stem


def texts_in(file: str, name: str, newline: str | None = None) -> Generator[Text]:
    """The file, or each file that it holds: at least one. `name` is what the summaries call it."""
    try:
        source = nullcontext(sys.stdin.buffer) if file == STANDARD_INPUT else open(file, "rb")  # noqa: SIM115
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}.") from None
    modified = os.path.getmtime(file) if os.path.isfile(file) else None
    with source as stream:
        unpacker, summary = Unpacker(name, stream), None
        for member in unpacker.members():
            summary = FileSummary(f"{name}/{member.path}" if member.path else name)
            try:
                text = (
                    member.content
                    if isinstance(member.content, NotText)
                    else as_text(member.content, newline)
                )
            except NotText as problem:
                text = problem
            yield Text(member.path, summary, text, member.modified or modified)
            if unpacker.damage:
                summary.notes[unpacker.damage], unpacker.damage = 1, ""
        if summary is None:
            yield Text("", FileSummary(name), NotText(unpacker.damage or "it is an empty archive"), modified)
        elif unpacker.damage:
            summary.notes[unpacker.damage] = 1


@contextmanager
def open_text(file: str, summary: FileSummary, newline: str | None = None) -> Iterator[IO[str]]:
    """One file, which may be compressed but is no archive."""
    with closing(texts_in(file, summary.name, newline)) as texts:
        text = next(texts)
        if text.member:
            raise NotText("it is an archive; unpack it first")
        if isinstance(text.stream, NotText):
            raise text.stream
        yield text.stream
        next(texts, None)
        summary.notes.update(text.summary.notes)


def blocks_of_lines(stream: IO[str], head: str, summary: FileSummary) -> Iterator[list[str]]:
    """The lines of `head` and then of the stream, without their ends, each cut to the limit."""
    while True:
        more = stream.read(1 << 16)
        *lines, head = (head + plain_spaces(more)).split("\n")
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
