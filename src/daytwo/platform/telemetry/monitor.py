"""Turns the rules' alerts into events that page, and hears from customers."""

import random
import uuid
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from daytwo.platform.clock import Clock, Note, timestamp
from daytwo.platform.telemetry.matchers import Matcher
from daytwo.platform.telemetry.rule import Alert
from daytwo.platform.telemetry.silences import Silence
from daytwo.record.entries import WorldEvent

PATIENCE_TICKS = 5
"""How long customers suffer before one of them writes in."""
REPLAY_TICKS = 3
"""How long a replayed event stays open with no alert behind it."""
YEAR_S = 365 * 86_400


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


def _key(alert: Alert) -> str:
    return repr(sorted(alert.labels.items()))


class Monitor:
    def __init__(self, clock: Clock, note: Note, draw: random.Random) -> None:
        self._clock, self._note, self._draw = clock, note, draw
        self._events: list[Event] = []
        self._open: dict[str, Event] = {}
        """By alert and labels: while an event is open, the same alert is a duplicate of it."""
        self._alerts: dict[str, Alert] = {}
        """By event: its alert, as it last fired."""
        self.silences: dict[str, Silence] = {}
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

    def alerts(self) -> list[Alert]:
        """Those that fire, or whose event was replayed. Of two with the same labels, the live one."""
        events = [*(event for event in self._events if event.state == "firing"), *self._open.values()]
        found = {_key(self._alerts[event.id]): self._alerts[event.id] for event in events}
        return [found[key] for key in sorted(found)]

    def silenced_by(self, labels: Mapping[str, str]) -> list[str]:
        return [each.id for each in self.silences.values() if each.hides(labels, self._clock.now)]

    def next_silence_id(self) -> str:
        return str(uuid.UUID(int=random.Random(len(self.silences)).getrandbits(128), version=4))

    def silence(self, alert: str) -> None:
        """For good."""
        now, matchers = self._clock.now, (Matcher("alertname", "=", alert),)
        self.keep(Silence(self.next_silence_id(), matchers, now, now + YEAR_S, now))

    def keep(self, *silences: Silence) -> None:
        """Each takes the place of any with its id."""
        self.silences |= {each.id: each for each in silences}
        self._mark_silenced()

    def _mark_silenced(self) -> None:
        for event in self._events:
            event.silenced = bool(self.silenced_by(self._alerts[event.id].labels))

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
        alerts = {_key(alert): alert for alert in active if alert.state == "firing"}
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
                event_id, name, summary, labels, timestamp(alerts[key].active_at), tick, tick
            )
            self._events = [*self._events[:1], *self._events[1:][-50:], self._open[key]]
        earlier = {event.id: self._alerts[event.id] for event in self._events if event.id in self._alerts}
        self._alerts = earlier | {event.id: alerts[key] for key, event in self._open.items()}
        self._mark_silenced()

    def hear_customers(self, complaint: str | None) -> None:
        """Once a tick: what they would write, if they are hurt."""
        self._hurt_ticks = self._hurt_ticks + 1 if complaint else 0
        if complaint and self._hurt_ticks == PATIENCE_TICKS:
            self.user_reports.append(f"tick {self._clock.tick}: a customer writes: {complaint}")
            self._note(WorldEvent(what="user_report", detail=complaint))
