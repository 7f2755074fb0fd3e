"""One alerting or recording rule, and its state from one evaluation to the next."""

from dataclasses import dataclass, field
from typing import Any

from daytwo.platform.clock import timestamp
from daytwo.platform.telemetry.prometheus import Series, series
from daytwo.platform.telemetry.templates import expand

Vector = list[tuple[dict[str, str], float]]


@dataclass
class Alert:
    labels: dict[str, str]
    annotations: dict[str, str]
    value: float
    active_at: int
    state: str = "pending"
    query: str = ""

    def as_prometheus_has_it(self) -> dict[str, Any]:
        return {
            "labels": self.labels,
            "annotations": self.annotations,
            "state": self.state,
            "activeAt": timestamp(self.active_at),
            "value": f"{self.value:e}",
        }


@dataclass
class Rule:
    written: dict[str, Any]
    """As Prometheus' own API gives it."""
    alerts: dict[Series, Alert] = field(default_factory=dict)
    stored: set[Series] = field(default_factory=set)
    """Its series that have not ended."""
    error: str = ""
    evaluated_at: int = 0

    def evaluate(self, found: Vector, at: int, limit: int) -> dict[Series, float]:
        """Takes what its query gave at that time, and returns the series to store."""
        self.error, self.evaluated_at = "", at
        rule, is_alerting = self.written, self.written["type"] == "alerting"
        labelled = {}
        for own, value in found:
            own = {key: text for key, text in own.items() if key != "__name__"}
            given = rule.get("labels") or {}
            added = {key: expand(text, own, value) if is_alerting else text for key, text in given.items()}
            labelled[series(rule["name"], **own | added)] = own, value
        if len(labelled) < len(found):
            self.error = "vector contains metrics with the same labelset after applying rule labels"
            return {}
        if 0 < limit < len(found):
            self.error, self.alerts = f"exceeded limit of {limit} with {len(found)} results", {}
            return {}
        if not is_alerting:
            return {labels: value for labels, (_, value) in labelled.items()}
        self.alerts = {key: self._alert(key, *labelled[key], at) for key in sorted(labelled)}
        return {
            series("ALERTS", **alert.labels | {"alertstate": alert.state}): 1
            for alert in self.alerts.values()
        }

    def _alert(self, key: Series, own: dict[str, str], value: float, at: int) -> Alert:
        rule, labels = self.written, dict(key)
        labels["alertname"] = labels.pop("__name__")
        since = self.alerts[key].active_at if key in self.alerts else at
        notes = {name: expand(text, own, value) for name, text in (rule.get("annotations") or {}).items()}
        state = "firing" if at - since >= rule["duration"] else "pending"
        return Alert(labels, notes, value, since, state, rule["query"])

    def as_prometheus_has_it(self) -> dict[str, Any]:
        shown = self.written | {"health": "err" if self.error else "ok" if self.evaluated_at else "unknown"}
        if self.evaluated_at:
            shown["lastEvaluation"] = timestamp(self.evaluated_at)
        if self.error:
            shown["lastError"] = self.error
        if shown["type"] == "alerting":
            states = [alert.state for alert in self.alerts.values()]
            shown["state"] = min(states, default="inactive")
            shown["alerts"] = [alert.as_prometheus_has_it() for alert in self.alerts.values()]
        return shown
