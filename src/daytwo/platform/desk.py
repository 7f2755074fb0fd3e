"""The on-call desk: the assignment, the incident record, its channel, and the memory of earlier ones."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from daytwo.platform.clock import Clock, Note
from daytwo.record.entries import WorldEvent


@dataclass(frozen=True)
class Memory:
    title: str
    resolution: str


class Channel:
    """Where other people write. Outside a shift nobody does."""

    def __init__(self, clock: Clock, note: Note) -> None:
        self._clock, self._note = clock, note
        self.messages: list[str] = []
        self._read = 0
        self.owner_of: Callable[[str], tuple[str, str]] | None = None
        """Who answers for the named object, and what they say."""

    def post(self, who: str, text: str) -> None:
        self.messages.append(f"tick {self._clock.tick}, {who}: {text}")
        self._note(WorldEvent(what="message", detail=f"{who}: {text}"))

    def take_unread(self) -> list[str]:
        unread, self._read = self.messages[self._read :], len(self.messages)
        return unread


class Desk:
    def __init__(self, clock: Clock, number: int, note: Note = lambda event: None) -> None:
        self._clock, self._number = clock, number
        self.assignment = ""
        self.record: dict[str, Any] = {"id": f"INC-{number}", "status": "open", "notes": []}
        self.briefing: list[str] = []
        """Paragraphs of the brief that belong to this incident alone."""
        self.memory: list[Memory] = []
        self.channel = Channel(clock, note)
        self.looks_in_a_tick = 0
        """A tick passes after so many. With none, looks take no time."""
        self.repository_lock = ""
        """Why nobody may commit. Its holder gives way when asked."""

    def update(self, status: str | None, note: str | None, by: str) -> None:
        if status:
            self.record["status"] = status
        self.record["notes"].append(f"tick {self._clock.tick}, {by}: {note or f'set to {status}'}")

    def open_next_record(self) -> None:
        """The notes stay, as a shift's log does."""
        self._number += 1
        self.record |= {"id": f"INC-{self._number}", "status": "open"}
