"""The monitor's alerts, as Alertmanager shows them."""

import hashlib
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

from aiohttp import web

from daytwo.gateway.transports.alertmanager import filters
from daytwo.gateway.transports.door import Door, url_of
from daytwo.gateway.transports.fronts import Reply, as_json
from daytwo.platform.telemetry.matchers import all_hold
from daytwo.platform.telemetry.rule import Alert

RECEIVER = {"name": "on-call"}
_VALID_S = 240
"""Prometheus says that an alert ends four evaluations after the last."""


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _shown(door: Door, alert: Alert, generator: str) -> dict[str, Any]:
    now = door.session.now
    silenced_by = door.sources.world.telemetry.monitor.silenced_by(alert.labels)
    return {
        "labels": alert.labels,
        "annotations": alert.annotations,
        "fingerprint": hashlib.sha256(repr(sorted(alert.labels.items())).encode()).hexdigest()[:16],
        "startsAt": timestamp(alert.active_at),
        "updatedAt": timestamp(now),
        "endsAt": timestamp(now + _VALID_S),
        "generatorURL": generator,
        "receivers": [RECEIVER],
        "status": {
            "state": "suppressed" if silenced_by else "active",
            "silencedBy": silenced_by,
            "inhibitedBy": [],
            "mutedBy": [],
        },
    }


def _chosen(door: Door, request: web.Request) -> list[Alert]:
    matchers, monitor = filters.of(request), door.sources.world.telemetry.monitor
    receiver = filters.matcher("name", "=~", request.query.get("receiver") or ".*")

    def is_wanted(alert: Alert) -> bool:
        state = "silenced" if monitor.silenced_by(alert.labels) else "active"
        return (request.query.get(state) or "true").lower() in ("true", "t", "1", "yes", "y", "on")

    found = monitor.alerts() if receiver.holds(RECEIVER) else []
    return [alert for alert in found if all_hold(matchers, alert.labels) and is_wanted(alert)]


def _views(door: Door, request: web.Request) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The alerts, and the same as evidence: there a rule's query is plain, to be known if it was planted."""
    found, page = _chosen(door, request), f"{url_of('prometheus', request)}/graph"
    linked = [
        _shown(door, each, f"{page}?{urlencode({'g0.expr': each.query, 'g0.tab': 1})}") for each in found
    ]
    return linked, [_shown(door, each, each.query) for each in found]


def listed(door: Door, request: web.Request) -> Reply:
    shown, evidence = _views(door, request)
    return as_json(shown, evidence=evidence)


def _by_name(alerts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        {
            "labels": {"alertname": name},
            "receiver": RECEIVER,
            "alerts": [alert for alert in alerts if alert["labels"]["alertname"] == name],
        }
        for name in sorted({alert["labels"]["alertname"] for alert in alerts})
    ]


def grouped(door: Door, request: web.Request) -> Reply:
    shown, evidence = _views(door, request)
    return as_json(_by_name(shown), evidence=_by_name(evidence))
