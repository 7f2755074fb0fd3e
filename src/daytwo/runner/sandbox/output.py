"""Keeps the start and the end of what a candidate prints, with no secret in it."""

import asyncio
from collections.abc import Collection
from pathlib import Path

from daytwo.runner.concealment import MARK, conceal

KEPT_START = 4 << 20
KEPT_END = 256 << 10
FLOOD_BYTES = 64 << 20
"""A candidate that prints more than this is stopped."""


class OutputLog:
    def __init__(self, path: Path, secrets: Collection[str]) -> None:
        """`secrets` may grow while the log is open."""
        self.flooded = asyncio.Event()
        self._file = path.open("ab", buffering=0)
        self._secrets = secrets
        self._unfinished = self._end = b""
        self._printed = self._written = self._skipped = 0
        self._recent = b""

    async def follow(self, stream: asyncio.StreamReader) -> None:
        while data := await stream.read(1 << 16):
            self.add(data)

    def add(self, data: bytes) -> None:
        self._printed += len(data)
        self._recent = (self._recent + data)[-8000:]
        if self._printed > FLOOD_BYTES:
            self.flooded.set()
        text = self._unfinished + data
        secrets = sorted((secret.encode(errors="replace") for secret in self._secrets), key=len, reverse=True)
        for secret in secrets:
            text = text.replace(secret, MARK.encode())
        # A secret may be split between two reads, so the end of an unfinished line waits for the next.
        longest = len(secrets[0]) if secrets else 0
        ready = max(text.rfind(b"\n") + 1, len(text) - longest, 0)
        self._unfinished = text[ready:]
        self._keep(text[:ready])

    def _keep(self, text: bytes) -> None:
        start = text[: KEPT_START - self._written]
        self._written += len(start)
        self._file.write(start)
        end = self._end + text[len(start) :]
        self._skipped += max(0, len(end) - KEPT_END)
        self._end = end[-KEPT_END:]

    def last_line(self) -> str:
        return conceal(self._recent.decode(errors="replace"), self._secrets).strip().rpartition("\n")[2]

    def close(self) -> None:
        with self._file:
            self._keep(self._unfinished)
            if self._skipped:
                self._file.write(f"\n[{self._skipped:,} bytes left out]\n".encode())
            self._file.write(self._end)
