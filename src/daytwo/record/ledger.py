"""Writes the ledger: append-only JSON Lines, each chained to the one before by its hash."""

import hashlib
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from daytwo.record.entries import Body, Command, Entry, Intent

GENESIS = "0" * 64


def line_hash(line: bytes) -> str:
    return hashlib.sha256(line.rstrip(b"\n")).hexdigest()


class Ledger:
    def __init__(self, path: Path, current_tick: Callable[[], int], mode: Literal["xb", "ab"] = "xb") -> None:
        self._file = path.open(mode, buffering=0)
        self._current_tick = current_tick
        self._secrets: set[str] = set()
        self.head = GENESIS
        self.count = 0

    @classmethod
    def reopen(cls, path: Path) -> "Ledger":
        """Goes on where a writer that died left off. A line that it did not finish is dropped."""
        written = path.read_bytes() if path.exists() else b""
        whole = written[: written.rfind(b"\n") + 1]
        lines = whole.splitlines()
        tick = Entry.model_validate_json(lines[-1]).tick if lines else 0
        ledger = cls(path, lambda: tick, "ab")
        ledger._file.truncate(len(whole))
        ledger.head, ledger.count = line_hash(lines[-1]) if lines else GENESIS, len(lines)
        return ledger

    def conceal(self, *secrets: str) -> None:
        """Keeps these values out of every later entry."""
        self._secrets.update(secret for secret in secrets if secret)

    def scrub(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return text

    def append(self, actor: str, body: Body) -> Entry:
        entry = Entry(
            seq=self.count + 1,
            time=round(time.time(), 4),
            tick=self._current_tick(),
            actor=actor,
            previous=self.head,
            body=body,
        )
        line = self.scrub(entry.model_dump_json()).encode()
        unwritten = memoryview(line + b"\n")
        while unwritten:
            unwritten = unwritten[self._file.write(unwritten) :]
        if isinstance(body, Intent | Command):
            os.fsync(self._file.fileno())
        self.head, self.count = line_hash(line), entry.seq
        return entry

    def close(self) -> None:
        self._file.close()
