"""Prometheus and Jaeger as themselves: their read APIs and their pages."""

import contextlib
import re
from datetime import datetime
from importlib import resources
from urllib.parse import parse_qsl

from aiohttp import web
from yarl import URL

from daytwo.gateway import limits
from daytwo.gateway.hooks import Answer
from daytwo.gateway.transports.door import Door, read_body, storable
from daytwo.protocol.problems import Problem

_PROMETHEUS_API = re.compile(
    r"/api/v1/(query|query_range|query_exemplars|series|labels|label/\w+/values|metadata|rules|alerts|alertmanagers"
    r"|targets|targets/metadata|status/(buildinfo|tsdb|walreplay))"
)
_JAEGER_API = re.compile(r"/api/(traces(/\w+)?|services(/[\w.-]+/operations)?|operations|dependencies)")
_PAGES = {
    "prometheus": re.compile(r"/(graph|-/ready|-/healthy)?"),
    "jaeger": re.compile(r"/(search|dependencies|trace/[\w.]+|favicon.ico|static/.+)?"),
}


def _check_cost(parameters: list[tuple[str, str]]) -> None:
    times = []
    for text in (value for key, value in parameters if key in ("start", "end")):
        try:
            times.append(float(text))
        except ValueError:
            with contextlib.suppress(ValueError):  # Prometheus says what is wrong with it.
                times.append(datetime.fromisoformat(text).timestamp())
    for query in (value for key, value in parameters if key == "query"):
        limits.check_query(query, max(times, default=0) - min(times, default=0))


async def relay(door: Door, program: str, request: web.Request, path: str, prefix: str) -> web.StreamResponse:
    """`path` is the program's own; `prefix` is what the candidate's URL has before it."""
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
        if not reads or ".." in path or not (is_api or _PAGES[program].fullmatch(path)):
            example = "/api/v1/query?query=up" if program == "prometheus" else "/api/services"
            raise Problem("not_offered", f"Only the read API and the pages are served, such as {example}.")
        if program == "prometheus" and path == "/":
            return web.Response(status=302, headers={"Location": f"{prefix}/graph"})
        if path == "/graph":
            # The packaged Prometheus is built without its own pages.
            page = resources.files(__package__).joinpath("prometheus_page.html")
            return web.Response(text=page.read_text("utf-8"), content_type="text/html")
        form = await read_body(request)
        if form:
            invocation.arguments["form"] = dict(parse_qsl(storable(form.decode(errors="replace"))))
        if program == "prometheus":
            _check_cost([*request.query.items(), *parse_qsl(form.decode(errors="replace"))])
        access = door.context.world.access
        url = URL(access.prometheus_url if program == "prometheus" else access.jaeger_url)
        headers = {"Content-Type": "application/x-www-form-urlencoded", "Accept-Encoding": "identity"}
        target = url.with_path(path).with_query(request.query)
        async with (
            door.context.turn_at(source),
            door.context.http.request(request.method, target, data=form, headers=headers) as reply,
        ):
            body = await reply.read()
        if is_api:
            if len(body) > limits.NATIVE_REPLY_BYTES:
                raise Problem(
                    "too_large", f"The reply is over {limits.NATIVE_REPLY_BYTES:,} bytes. Ask for less."
                )
            door.calls.record(invocation, Answer(reply.status, body.decode(errors="replace")))
        elif reply.content_type == "text/html":
            body = body.replace(b'<base href="/"', f'<base href="{prefix}/"'.encode())
        kind = reply.headers.get("Content-Type", "text/plain")
        return web.Response(status=reply.status, body=body, headers={"Content-Type": kind})

    return await door.serve(request, invocation, work)
