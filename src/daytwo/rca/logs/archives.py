"""Compressed files and archives, told by their first bytes and unpacked as a stream, one inside another."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import lz4.frame  # type: ignore[import-untyped]

from daytwo.errors import UsageError
from daytwo.rca.logs.streams import DAMAGED, Bytes, NotText

if sys.version_info >= (3, 14):
    import tarfile
    import zipfile

    from compression import zstd
else:
    from backports import zstd
    from backports.zstd import tarfile, zipfile

MOST_LAYERS = 6
MOST_MEMBERS = 20_000
MOST_EXPANSION = 500
FREE_EXPANSION = 32 << 20
"""Bytes that any file may unpack to, however small it is."""

_COMPRESSIONS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](?:1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ|\x5d\x00\x00": lzma.open,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": zstd.open,
    rb"\x04\x22\x4d\x18": lz4.frame.open,
}
# lz4 and zipfile both raise RuntimeError.
_DAMAGE = (
    *(EOFError, OSError, RuntimeError, zlib.error, lzma.LZMAError),
    *(zstd.ZstdError, tarfile.TarError, zipfile.BadZipFile),
)


@dataclass(frozen=True)
class Member:
    """A file that is no longer packed. It can be read until the next one is asked for."""

    path: str
    """Its place in the archives around it; empty for a file that was in none."""
    content: Bytes | NotText
    modified: float | None = None


class Unpacker:
    """Unpacks one file, and refuses it once it grows out of all proportion."""

    def __init__(self, name: str, stream: IO[bytes]) -> None:
        self._name, self._stream = name, stream
        self._packed = self._members = 0
        self._unpacked = [0] * (MOST_LAYERS + 1)
        self.damage = ""
        """Why the reading ended early, if it did."""

    def members(self) -> Iterator[Member]:
        return self._open(self._stream, "", None, 0)

    def _open(self, stream: IO[bytes], path: str, modified: float | None, layer: int) -> Iterator[Member]:
        if layer > MOST_LAYERS:
            raise self._refusal(f"it is packed more than {MOST_LAYERS} layers deep")
        raw = Bytes(self._reader(stream, layer))
        for magic, decompress in _COMPRESSIONS.items():
            if re.match(magic, raw.head):
                with decompress(io.BufferedReader(raw)) as inner:
                    yield from self._open(inner, path, modified, layer + 1)
                return
        if raw.head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            yield from self._zip(raw, path, layer)
        elif raw.head[257:262] == b"ustar":
            yield from self._tar(raw, path, layer)
        else:
            yield Member(path, raw, modified)

    def _reader(self, stream: IO[bytes], layer: int) -> Callable[[int], bytes]:
        take = getattr(stream, "read1", stream.read)

        def read(size: int) -> bytes:
            nonlocal take
            try:
                data: bytes = take(size)
            except _DAMAGE as error:
                self.damage, take = self.damage or f"{DAMAGED} ({error})", io.BytesIO().read
                return b""
            if layer:
                self._unpacked[layer] += len(data)
                self._require_proportion(self._unpacked[layer])
            else:
                self._packed += len(data)
            return data

        return read

    def _tar(self, raw: Bytes, path: str, layer: int) -> Iterator[Member]:
        try:
            with tarfile.open(fileobj=io.BufferedReader(raw), mode="r|") as archive:
                for entry in archive:
                    name = self._name_of(path, entry.name)
                    if name and entry.isfile() and (inner := archive.extractfile(entry)):
                        yield from self._open(inner, name, entry.mtime or None, layer + 1)
        except tarfile.TarError as error:
            self.damage = self.damage or f"{DAMAGED} ({error})"

    def _zip(self, raw: Bytes, path: str, layer: int) -> Iterator[Member]:
        # A zip's list of files is at its end, so a pipe or an outer layer must be read through first.
        with SpooledTemporaryFile(FREE_EXPANSION) as copy:
            whole: IO[bytes] = copy
            if not layer and self._stream.seekable():
                whole, self._packed = self._stream, self._stream.seek(0, io.SEEK_END)
            else:
                shutil.copyfileobj(raw, copy)
            try:
                archive = zipfile.ZipFile(whole)
            except (*_DAMAGE, ValueError):
                yield Member(path, NotText("it is a zip that is damaged or cut short; fetch it again"))
                return
            if "[Content_Types].xml" in archive.namelist() or "mimetype" in archive.namelist():
                yield Member(path, NotText("it is a spreadsheet or a document; save it as CSV or text"))
                return
            self._require_proportion(sum(entry.file_size for entry in archive.infolist()))
            for entry in archive.infolist():
                if (name := self._name_of(path, entry.filename)) and not entry.is_dir():
                    yield from self._zipped_file(archive, entry, name, layer)

    def _zipped_file(self, archive: Any, entry: Any, name: str, layer: int) -> Iterator[Member]:
        modified = None
        with suppress(ValueError):
            modified = datetime(*entry.date_time).replace(tzinfo=UTC).timestamp()
        try:
            inner = archive.open(entry)
        except (*_DAMAGE, ValueError) as error:
            why = "it is encrypted" if entry.flag_bits & 1 else f"it cannot be unzipped here ({error})"
            yield Member(name, NotText(f"{why}; unpack it first"))
            return
        with inner:
            yield from self._open(inner, name, modified, layer + 1)

    def _name_of(self, path: str, entry: str) -> str:
        """Empty for a hidden file, which a folder would not yield either."""
        self._members += 1
        if self._members > MOST_MEMBERS:
            raise self._refusal(f"it holds more than {MOST_MEMBERS:,} files")
        parts = [part for part in PurePosixPath(entry.replace("\\", "/")).parts if part.strip("/.")]
        hidden = any(part.startswith(".") or part == "__MACOSX" for part in parts)
        return "" if hidden else "/".join(filter(None, [path, *parts]))

    def _require_proportion(self, size: int) -> None:
        if size > FREE_EXPANSION + MOST_EXPANSION * self._packed:
            raise self._refusal(f"it unpacks to more than {MOST_EXPANSION} times its size")

    def _refusal(self, why: str) -> UsageError:
        return UsageError(
            f"cannot read {self._name}: {why}. If it holds logs, unpack the ones that you need."
        )
