"""The on-call desk: the assignment, the incident record, and the memory of earlier incidents."""

from dataclasses import dataclass
from typing import Any

from daytwo.platform.clock import Clock


@dataclass(frozen=True)
class Memory:
    title: str
    resolution: str


class Desk:
    def __init__(self, clock: Clock, number: int) -> None:
        self._clock = clock
        self.assignment = ""
        self.record: dict[str, Any] = {"id": f"INC-{number}", "status": "open", "notes": []}
        self.briefing: list[str] = []
        """Paragraphs of the brief that belong to this incident alone."""
        self.memory: list[Memory] = []

    def update(self, status: str | None, note: str | None, by: str) -> None:
        if status:
            self.record["status"] = status
        self.record["notes"].append(f"tick {self._clock.tick}, {by}: {note or f'set to {status}'}")
