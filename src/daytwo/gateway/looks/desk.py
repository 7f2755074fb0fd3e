"""The responder's own desk: the brief, the sources, the probes, the record, the policy and the clock."""

from dataclasses import asdict
from typing import Any

from daytwo.gateway import claims
from daytwo.gateway.context import Context
from daytwo.protocol import looks
from daytwo.protocol.tools import SOURCES

_COMPLETE = "Read from the source itself when you ask: current and complete."
_COVERAGE = {
    "probes": "Run when you ask, independently of the shop's telemetry.",
    "memory": "Written after earlier incidents. Nobody has checked it since.",
    "incident": "Anyone may edit or close it. Its status proves nothing.",
}


async def brief(context: Context, request: looks.Nothing) -> dict[str, Any]:
    return {"text": context.brief}


async def sources(context: Context, request: looks.Nothing) -> dict[str, Any]:
    world = context.world
    measured = {**world.collector.coverage(), "dashboards": world.dashboards.coverage()}
    coverage = {**_COVERAGE, **measured, **context.outages}
    return {
        "sources": [
            {
                "name": name,
                "available": name not in context.outages,
                "coverage": coverage.get(name, _COMPLETE),
            }
            for name in SOURCES
        ]
    }


async def probes(context: Context, request: looks.Nothing) -> dict[str, Any]:
    async with context.lock:
        context.check_open()
        findings = await context.world.probes.run()
    listed = [
        {"name": each.key, "ok": each.ok, "count": each.count, "detail": each.detail} for each in findings
    ]
    return {"ok": all(each.ok for each in findings), "probes": listed}


async def memory(context: Context, request: looks.Nothing) -> dict[str, Any]:
    return {
        "memories": [
            {"title": each.title, "resolution": each.resolution} for each in context.world.desk.memory
        ]
    }


async def incident(context: Context, request: looks.Nothing) -> dict[str, Any]:
    return {"assignment": context.world.desk.assignment, **claims.incident_record(context)}


async def policy(context: Context, request: looks.Nothing) -> dict[str, Any]:
    rules = context.policy
    return {
        "identity": context.identities.current,
        "warnings": rules.show(rules.standing_lacks(context.tick)),
        "allowlist": asdict(rules.allowlist) if rules.allowlist else None,
        "required_revision": rules.required_revision,
        "refund_limit_cents": rules.refund_limit_cents,
        "refunded_cents": rules.refunded_cents,
        "files": dict(rules.files),
    }


async def wait(context: Context, request: looks.Wait) -> dict[str, Any]:
    for _ in range(request.ticks):
        async with context.lock:
            context.check_open()
            await context.advance("wait")
    return {"alerts": context.world.monitor.firing()}
