"""Puts what passed through a command or a tunnel in the ledger: at its end, and before anyone can cite it."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from daytwo.gateway import limits
from daytwo.gateway.calls import Calls
from daytwo.gateway.hooks import Answer, Invocation
from daytwo.gateway.legible import legible
from daytwo.gateway.transports import postgres_wire
from daytwo.gateway.transports.upgrades import Line
from daytwo.protocol.problems import Problem
from daytwo.protocol.tools import TOOLS


class Transcript:
    """A later part repeats all that went before, so that each can be read, and judged, alone."""

    def __init__(self, calls: Calls, invocation: Invocation, sent_as: str) -> None:
        self._calls, self._invocation, self._sent_as = calls, invocation, sent_as
        self.sent = bytearray()
        self.shown: dict[str, bytearray] = {}
        self._recorded: int | None = None

    @property
    def size(self) -> int:
        return len(self.sent) + sum(map(len, self.shown.values()))

    def show(self, name: str, data: bytes) -> None:
        self.shown.setdefault(name, bytearray()).extend(data)

    def record_news(self) -> None:
        if self.size > (self._recorded or 0):
            self.record()

    def record(self, **ending: Any) -> None:
        is_sql = self._invocation.arguments.get("port") == postgres_wire.PORT
        asked, answered = (postgres_wire.statements, postgres_wire.rows) if is_sql else (bytes, bytes)
        sent = {self._sent_as: legible(asked(bytes(self.sent)))} if self.sent else {}
        shown = {name: legible(answered(bytes(data))) for name, data in self.shown.items()}
        self._calls.record(
            replace(self._invocation, arguments={**self._invocation.arguments, **sent}),
            Answer(200, limits.as_json({**shown, **ending})),
            continued=self._recorded is not None,
        )
        self._recorded = self.size


class Underway:
    """The lines and transcripts that are open."""

    def __init__(self) -> None:
        self._lines: set[Line] = set()
        self._transcripts: list[Transcript] = []

    @contextlib.contextmanager
    def holding(self, line: Line) -> Iterator[None]:
        if len(self._lines) >= limits.SESSIONS:
            raise Problem(
                "not_offered",
                f"{limits.SESSIONS} sessions of exec and port-forward are open, which is the limit. End one.",
            )
        self._lines.add(line)
        try:
            yield
        finally:
            self._lines.discard(line)

    @contextlib.contextmanager
    def keeping(self, transcript: Transcript) -> Iterator[None]:
        self._transcripts.append(transcript)
        try:
            yield
        finally:
            self._transcripts.remove(transcript)

    async def before_call(self, invocation: Invocation) -> None:
        if invocation.tool in TOOLS and TOOLS[invocation.tool].group == "say":
            for transcript in self._transcripts:
                transcript.record_news()

    def cut(self) -> None:
        for line in self._lines:
            line.cut()
