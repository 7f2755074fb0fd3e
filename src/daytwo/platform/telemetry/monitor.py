"""Turns the rules' alerts into events that page, and hears from customers."""

import random
from dataclasses import asdict, dataclass
from typing import Any

from daytwo.platform.clock import Clock, Note, timestamp
from daytwo.platform.telemetry.rule import Alert
from daytwo.record.entries import WorldEvent

PATIENCE_TICKS = 5
"""How long customers suffer before one of them writes in."""
REPLAY_TICKS = 3
"""How long a replayed event stays open with no alert behind it."""


@dataclass
class Event:
    id: str
    alert: str
    summary: str
    labels: dict[str, str]
    since: str
    raised_tick: int
    delivered_tick: int
    deliveries: int = 1
    state: str = "firing"
    silenced: bool = False


class Monitor:
    def __init__(self, clock: Clock, note: Note, draw: random.Random) -> None:
        self._clock, self._note, self._draw = clock, note, draw
        self._events: list[Event] = []
        self._open: dict[str, Event] = {}
        """By alert and labels: while an event is open, the same alert is a duplicate of it."""
        self._silenced: set[str] = set()
        self._hurt_ticks = 0
        self.user_reports: list[str] = []

    def events(self) -> list[dict[str, Any]]:
        return [asdict(event) for event in self._events]

    def firing(self) -> list[str]:
        return sorted(
            {event.alert for event in self._events if event.state == "firing" and not event.silenced}
        )

    def summary(self, alert: str) -> str:
        return next(event.summary for event in reversed(self._events) if event.alert == alert)

    def silence(self, alert: str) -> None:
        self._silenced.add(alert)
        for event in self._events:
            event.silenced = event.alert in self._silenced

    def replay(self) -> dict[str, Any] | None:
        """Delivers the first event again under its old id, as a monitor does after a restart."""
        if not self._events:
            return None
        event = self._events[0]
        event.deliveries, event.delivered_tick, event.state = event.deliveries + 1, self._clock.tick, "firing"
        self._note(
            WorldEvent(what="page", objects=[f"alert/{event.alert}"], detail=f"{event.id} delivered again")
        )
        return asdict(event)

    def take(self, active: list[Alert]) -> None:
        alerts = {repr(sorted(alert.labels.items())): alert for alert in active if alert.state == "firing"}
        for key in self._open.keys() - alerts.keys():
            self._open.pop(key).state = "resolved"
        for event in self._events:
            if event not in self._open.values() and self._clock.tick >= event.delivered_tick + REPLAY_TICKS:
                event.state = "resolved"
        for key in sorted(alerts.keys() - self._open.keys()):
            labels, tick = dict(alerts[key].labels), self._clock.tick
            name, summary = labels.pop("alertname"), alerts[key].annotations.get("summary", "")
            event_id = f"evt-{self._draw.getrandbits(32):08x}"
            self._open[key] = Event(
                event_id,
                name,
                summary,
                labels,
                timestamp(alerts[key].active_at),
                tick,
                tick,
                silenced=name in self._silenced,
            )
            self._events = [*self._events[:1], *self._events[1:][-50:], self._open[key]]

    def hear_customers(self, complaint: str | None) -> None:
        """Once a tick: what they would write, if they are hurt."""
        self._hurt_ticks = self._hurt_ticks + 1 if complaint else 0
        if complaint and self._hurt_ticks == PATIENCE_TICKS:
            self.user_reports.append(f"tick {self._clock.tick}: a customer writes: {complaint}")
            self._note(WorldEvent(what="user_report", detail=complaint))
