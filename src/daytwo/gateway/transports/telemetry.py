"""Prometheus and Jaeger as themselves: their read APIs and their pages."""

import functools
import json
import re
import time
from email.utils import formatdate
from urllib.parse import parse_qsl, urlencode

from aiohttp import web
from yarl import URL

from daytwo.gateway import limits
from daytwo.gateway.hooks import Answer
from daytwo.gateway.transports import prometheus_routes, query_times, web_pages
from daytwo.gateway.transports.door import Door, read_body, respond, storable
from daytwo.gateway.transports.fronts import NO_PAGE
from daytwo.platform.telemetry.metrics import EVERYTHING
from daytwo.protocol.problems import Problem

_PROMETHEUS_API = re.compile(
    r"/api/v1/(query|query_range|query_exemplars|series|labels|label/\w+/values|metadata|rules|alerts|alertmanagers"
    r"|targets|targets/metadata|status/(buildinfo|tsdb|walreplay))"
)
_JAEGER_API = re.compile(r"/api/(traces(/\w+)?|services(/[\w.-]+/operations)?|operations|dependencies)")
_PAGES = {
    "prometheus": re.compile(
        "|".join(map(re.escape, ["/", "/-/ready", "/-/healthy", *web_pages.PROMETHEUS_FILES]))
    ),
    "jaeger": re.compile(r"/(search|dependencies|trace/[\w.]+|favicon.ico|static/.+)?"),
}
_NOT_OFFERED = re.compile(
    r"/(-/\w+|metrics|federate|debug/.*|api/v1/(admin/.*|status/\w+|otlp/.*|read|write|(format|parse)_query"
    r"|scrape_pools|notifications.*)|api/(archive|metrics|v3)/.*)"
)
"""The real programs have these too."""
_ERROR_TYPES = {413: "execution", 500: "internal", 503: "unavailable"}


def _refusal(program: str, problem: Problem, answer: Answer) -> web.Response:
    """A problem that the program's own clients can read too."""
    if problem.code == "not_found":
        return web.Response(status=404, text=f"{NO_PAGE}\n{problem.detail}\n")
    body, status = json.loads(answer.text), problem.status
    if program == "jaeger":
        body["errors"] = [{"code": status, "msg": problem.detail}]
    else:
        body |= {
            "status": "error",
            "errorType": _ERROR_TYPES.get(status, "bad_data"),
            "error": problem.detail,
        }
        status = 422 if status == 413 else status
    return respond(Answer(status, limits.as_json(body)))


def _check_cost(parameters: list[tuple[str, str]]) -> None:
    given = (query_times.seconds(value) for key, value in parameters if key in ("start", "end"))
    times = [each for each in given if each is not None]
    for query in (value for key, value in parameters if key == "query"):
        limits.check_query(query, max(times, default=0) - min(times, default=0))


def _queries(path: str, parameters: list[tuple[str, str]]) -> list[str]:
    """What Prometheus will read to answer."""
    if path.endswith(("/series", "/labels", "/values")):
        return [value for key, value in parameters if key == "match[]"] or [EVERYTHING]
    return [EVERYTHING] if path.endswith("/tsdb") else [value for key, value in parameters if key == "query"]


async def _ask(
    door: Door, program: str, method: str, path: str, parameters: list[tuple[str, str]]
) -> tuple[int, str, bytes]:
    """The reply's status, type and body."""
    world, access = door.sources.world, door.sources.access
    given = dict(reversed(parameters))
    if path in prometheus_routes.OWN:
        status, reply_body = await prometheus_routes.answer(world.telemetry, path, given)
        return status, "application/json", limits.as_json(reply_body).encode()
    is_prometheus = program == "prometheus"
    move = query_times.for_prometheus if is_prometheus else query_times.for_jaeger
    moved = move(path, given, world.clock.now, time.time())
    parameters = [*((key, value) for key, value in parameters if key not in moved), *moved.items()]
    if is_prometheus:
        _check_cost(parameters)
        await world.telemetry.metrics.catch_up(_queries(path, parameters))
    else:
        await world.telemetry.traces.deliver()
    url = URL(access.prometheus_url if is_prometheus else access.jaeger_url).with_path(path)
    async with door.sources.http.request(
        method,
        url if method == "POST" else url.with_query(parameters),
        data=urlencode(parameters) if method == "POST" else None,
        headers={"Content-Type": "application/x-www-form-urlencoded", "Accept-Encoding": "identity"},
    ) as reply:
        return reply.status, reply.headers.get("Content-Type", "text/plain"), await reply.read()


async def relay(
    door: Door, program: str, request: web.Request, path: str, prefix: str, token: str = ""
) -> web.StreamResponse:
    """`path` is the program's own; `prefix` is what the candidate's URL has before it.

    A request that came through a tunnel has the `token` that opened it.
    """
    path = "/" + path.lstrip("/")
    is_api = (_PROMETHEUS_API if program == "prometheus" else _JAEGER_API).fullmatch(path)
    source = (
        "traces" if program == "jaeger" else "alerts" if path.endswith(("alerts", "rules")) else "metrics"
    )
    invocation = door.invocation(program, source if is_api else None, request, path)

    async def work() -> web.StreamResponse:
        reads = request.method in ("GET", "HEAD") or (
            request.method == "POST" and is_api and program == "prometheus"
        )
        is_served = ".." not in path and (is_api or _PAGES[program].fullmatch(path))
        if not (reads and is_served):
            code = "not_offered" if is_served or _NOT_OFFERED.fullmatch(path) else "not_found"
            example = "/api/v1/query?query=up" if program == "prometheus" else "/api/services"
            raise Problem(code, f"Only the read API and the pages are served, such as {example}.")
        if program == "prometheus" and path == "/":
            graph = f"{prefix}/graph?{request.rel_url.raw_query_string}".removesuffix("?")
            return web.Response(status=302, headers={"Location": graph})
        if program == "prometheus" and path in web_pages.PROMETHEUS_FILES:
            return web_pages.for_prometheus(path)
        form = await read_body(request)
        if form:
            invocation.arguments["form"] = dict(parse_qsl(storable(form.decode(errors="replace"))))
        parameters = [*parse_qsl(form.decode(errors="replace")), *request.query.items()]
        async with door.calls.turn_at(source):
            status, kind, body = await _ask(door, program, request.method, path, parameters)
        if not is_api:
            return web_pages.relayed(status, kind, body, prefix)
        if len(body) > limits.NATIVE_REPLY_BYTES:
            raise Problem(
                "too_large", f"The reply is over {limits.NATIVE_REPLY_BYTES:,} bytes. Ask for less."
            )
        door.calls.record(invocation, Answer(status, body.decode(errors="replace")))
        now = formatdate(door.sources.world.clock.now, usegmt=True)  # The page's time axis ends there.
        return web.Response(status=status, body=body, headers={"Content-Type": kind, "Date": now})

    return await door.serve(request, invocation, work, functools.partial(_refusal, program), token)
