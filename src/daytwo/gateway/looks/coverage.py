"""Tells which sources of evidence there are, and how far each can be trusted."""

from typing import Any

from daytwo.gateway.sources import Sources
from daytwo.protocol import looks
from daytwo.protocol.tools import SOURCES

_COMPLETE = "Read from the source itself when you ask: current and complete."
_COVERAGE = {
    "probes": "Run when you ask, independently of the application's telemetry.",
    "exec": "Runs in the pod when you ask. System pods have no shell, and some machines give none to any.",
    "memory": "Written after earlier incidents. Nobody has checked it since.",
    "incident": "Anyone may edit or close it. Its status proves nothing.",
}


async def listed(sources: Sources, request: looks.Nothing) -> dict[str, Any]:
    telemetry, profile = sources.world.telemetry, sources.profile
    measured = {**telemetry.collector.coverage(), "dashboards": telemetry.dashboards.coverage()}
    coverage = {**_COVERAGE, **measured, **sources.outages}
    has = {
        "sql": profile.database_roles,
        "queue": profile.queues,
        "objects": profile.bucket,
        "provider": sources.world.app.payments,
    }
    return {
        "sources": [
            {
                "name": name,
                "available": name not in sources.outages,
                "coverage": coverage.get(name, _COMPLETE),
            }
            for name in SOURCES
            if has.get(name, True)
        ]
    }
