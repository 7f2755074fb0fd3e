"""The routes behind $GRAFANA_URL: the data sources, and the proxy that leads to each."""

import functools
import re
from typing import Any

from aiohttp import web

from daytwo.gateway.transports import fronts, telemetry
from daytwo.gateway.transports.alertmanager import routes as alertmanager
from daytwo.gateway.transports.door import Door, under, url_of
from daytwo.gateway.transports.fronts import Reply, as_json
from daytwo.gateway.transports.loki import routes as loki

_PROGRAMS = ("prometheus", "loki", "alertmanager", "jaeger")
"""Each is a data source's uid and type. Its id is its place here, from 1."""
_PROXIES = (
    re.compile(r"/api/datasources/proxy/(?:uid/)?(?P<source>[^/]+)(?P<path>/.*)"),
    re.compile(r"/api/datasources/(?:uid/)?(?P<source>[^/]+)/resources(?P<path>/.*)"),
    re.compile(r"/api/(?P<source>alertmanager)/(?:grafana|alertmanager)(?P<path>/api/v2/.*)"),
    re.compile(r"/api/(?P<source>prometheus)/(?:grafana|prometheus)(?P<path>/api/v1/(?:rules|alerts))"),
)
_DATA_SOURCE = re.compile(r"/api/datasources/(?:uid/|name/)?([^/]+)(/health)?")
_VERSION = "12.0.0"


def routes(door: Door) -> list[web.RouteDef]:
    return [under("grafana", functools.partial(_handle, door))]


def _program(name: str) -> str | None:
    return next((each for n, each in enumerate(_PROGRAMS, 1) if name.lower() in (each, str(n))), None)


def _data_source(program: str, request: web.Request) -> dict[str, Any]:
    return {
        "id": _PROGRAMS.index(program) + 1,
        "uid": program,
        "orgId": 1,
        "name": program.title(),
        "type": program,
        "access": "proxy",
        "url": url_of(program, request),
        "isDefault": program == "prometheus",
        "readOnly": True,
        "jsonData": {"implementation": "prometheus"} if program == "alertmanager" else {},
    }


async def _handle(door: Door, request: web.Request) -> web.StreamResponse:
    path = "/" + request.match_info["path"].strip("/")
    found = next(filter(None, (proxy.fullmatch(path) for proxy in _PROXIES)), None)
    if found and (program := _program(found["source"])):
        inner = found["path"]
        if program == "loki":
            is_short = "/resources/" in path and not inner.startswith(loki.API)
            return await loki.handle(door, request, loki.API + inner[1:] if is_short else inner)
        if program == "alertmanager":
            return await alertmanager.handle(door, request, inner)
        return await telemetry.relay(door, program, request, inner, request.path.removesuffix(inner))

    async def answer() -> Reply:
        return _error(404, "Data source not found") if found else _own(door, request, path)

    invocation = door.invocation("grafana", None, request, path)
    return await fronts.serve(door, request, invocation, answer, lambda p: _error(p.status, p.detail))


def _error(status: int, message: str) -> Reply:
    return as_json({"message": message}, status)


def _health(door: Door, program: str) -> Reply:
    source = {"prometheus": "metrics", "loki": "logs", "alertmanager": "alerts", "jaeger": "traces"}[program]
    if outage := door.sources.outages.get(source):
        return as_json(
            {"status": "ERROR", "message": f"The source `{source}` is unavailable: {outage}."}, 400
        )
    return as_json({"status": "OK", "message": "Data source is working"})


def _own(door: Door, request: web.Request, path: str) -> Reply:
    if path.startswith("/api/datasources") and request.method not in ("GET", "HEAD"):
        return _error(403, "Data sources are read-only here.")
    if path == "/api/health":
        return as_json({"database": "ok", "version": _VERSION})
    if path == "/api/frontend/settings":
        sources = {program.title(): _data_source(program, request) for program in _PROGRAMS}
        return as_json({"namespace": "default", "buildInfo": {"version": _VERSION}, "datasources": sources})
    if path == "/api/datasources":
        return as_json([_data_source(program, request) for program in _PROGRAMS])
    if found := _DATA_SOURCE.fullmatch(path):
        if not (program := _program(found[1])):
            return _error(404, "Data source not found")
        return _health(door, program) if found[2] else as_json(_data_source(program, request))
    return _error(404, "Not found. This Grafana has only /api/datasources, their proxies, and alerting.")
