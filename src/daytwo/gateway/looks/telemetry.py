"""Looks at alerts, metrics, traces and dashboards."""

import math
from typing import Any
from urllib.parse import quote

from daytwo.errors import near_matches
from daytwo.gateway import limits
from daytwo.gateway.sources import Sources
from daytwo.platform.telemetry.metrics import EVERYTHING
from daytwo.protocol import looks
from daytwo.protocol.problems import Problem

POINTS = 20
_UNINTERESTING_TAGS = ("internal.span.format", "otel.", "span.kind", "telemetry.sdk")


async def _prometheus(sources: Sources, path: str, **params: Any) -> Any:
    await sources.world.telemetry.metrics.catch_up([params.get("query", EVERYTHING)])
    async with sources.http.get(f"{sources.access.prometheus_url}/api/v1/{path}", params=params) as reply:
        body = (
            await reply.json() if reply.content_type == "application/json" else {"error": await reply.text()}
        )
    if reply.status >= 400:
        raise Problem("bad_query", f"Prometheus: {body['error']}. Mend the query.")
    return body["data"]


async def _jaeger(sources: Sources, path: str, **params: Any) -> list[Any]:
    async with sources.http.get(f"{sources.access.jaeger_url}/api/{path}", params=params) as reply:
        return list((await reply.json()).get("data") or []) if reply.status == 200 else []


async def alerts(sources: Sources, request: looks.Nothing) -> dict[str, Any]:
    monitor = sources.world.telemetry.monitor
    events = monitor.events()
    firing = [
        {key: event[key] for key in ("alert", "labels", "summary")}
        for event in events
        if event["state"] == "firing" and not event["silenced"]
    ]
    return {"firing": firing, "events": events, "user_reports": list(monitor.user_reports)}


def _series(labels: dict[str, str]) -> str:
    pairs = ",".join(f"{key}={value}" for key, value in labels.items() if key != "__name__")
    return f"{labels.get('__name__', '')}{{{pairs}}}"


def _number(text: str) -> float | None:
    value = float(text)
    if not math.isfinite(value):
        return None
    return int(value) if value.is_integer() else round(value, 4)


async def metrics(sources: Sources, request: looks.Metrics) -> dict[str, Any]:
    if request.query is None:
        return {"names": await _prometheus(sources, "label/__name__/values")}
    limits.check_query(request.query, (request.minutes or 0) * 60)
    if request.minutes:
        step = max(1, round(request.minutes * 60 / POINTS))
        end = sources.world.clock.now
        start = end - step * (POINTS - 1)
        data = await _prometheus(sources, "query_range", query=request.query, start=start, end=end, step=step)
        series = []
        for each in data["result"]:
            points = {round((when - start) / step): _number(value) for when, value in each["values"]}
            series.append(
                {"series": _series(each["metric"]), "values": [points.get(n) for n in range(POINTS)]}
            )
        return {"step_s": step, "series": series}
    data = await _prometheus(sources, "query", query=request.query, time=sources.world.clock.now)
    if data["resultType"] == "string":
        raise Problem("bad_query", "That is a string, and no query. Name a metric.")
    found = [{"metric": {}, "value": data["result"]}] if data["resultType"] == "scalar" else data["result"]
    return {
        "series": [
            {"series": _series(each["metric"]), "value": _number(each["value"][1])}
            if "value" in each
            else {
                "series": _series(each["metric"]),
                "values": [_number(value) for _, value in each["values"]],
            }
            for each in found
        ]
    }


def _span_lines(trace: dict[str, Any]) -> list[str]:
    lines = []
    for span in sorted(trace["spans"], key=lambda each: each["startTime"]):
        service = trace["processes"][span["processID"]]["serviceName"]
        tags = [
            f"{tag['key']}={tag['value']}"
            for tag in span["tags"]
            if not tag["key"].startswith(_UNINTERESTING_TAGS)
        ]
        lines.append(
            " ".join(
                [trace["traceID"], service, span["operationName"], f"{span['duration'] // 1000}ms", *tags]
            )
        )
    return lines


async def traces(sources: Sources, request: looks.Traces) -> dict[str, Any]:
    await sources.world.telemetry.traces.deliver()
    services = sorted(await _jaeger(sources, "services"))
    if request.trace:
        found = (
            await _jaeger(sources, f"traces/{quote(request.trace, safe='')}")
            if request.trace.isalnum()
            else []
        )
        if not found:
            raise Problem(
                "not_found", f"There is no trace {request.trace!r}. Traces are sampled; search instead."
            )
    elif request.service and request.service not in services:
        raise Problem(
            "not_found", f"No trace is from {request.service!r}. {near_matches(request.service, services)}"
        )
    else:
        query: dict[str, Any] = {
            "limit": request.limit,
            "start": 1,
            "end": round(sources.world.clock.now * 1e6),
            **({"tag": "error:true"} if request.errors_only else {}),
        }
        by_id = {
            trace["traceID"]: trace
            for service in ([request.service] if request.service else services)
            for trace in await _jaeger(sources, "traces", service=service, **query)
        }
        found = sorted(by_id.values(), key=lambda trace: -min(span["startTime"] for span in trace["spans"]))[
            : request.limit
        ]
    return {"services": services, "lines": [line for trace in found for line in _span_lines(trace)]}


async def dashboards(sources: Sources, request: looks.Dashboards) -> dict[str, Any]:
    names = list(sources.world.telemetry.dashboards.names())
    if request.name is None:
        return {"names": names}
    if request.name not in names:
        raise Problem(
            "not_found", f"There is no dashboard {request.name!r}. {near_matches(request.name, names)}"
        )
    return await sources.world.telemetry.dashboards.show(request.name)
