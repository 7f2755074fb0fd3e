"""The routes behind $LOKI_URL."""

import asyncio
import importlib
import re
import time
from urllib.parse import parse_qsl

from aiohttp import web

from daytwo.gateway.transports import fronts
from daytwo.gateway.transports.door import Door, read_body, storable, under
from daytwo.gateway.transports.fronts import Reply
from daytwo.protocol.problems import Problem

API = "/loki/api/v1/"
_READS = re.compile(rf"{API}(query|query_range|labels?|label/[^/]+/values|series|index/stats|patterns)")
_LACKING = re.compile(
    rf"{API}(push|tail|delete|rules|format_query|index/volume\w*|detected_\w+)(/.*)?|/(otlp/v1/logs|config|metrics)"
)
_FIXED = {
    "/ready": Reply(200, "ready\n"),
    f"{API}status/buildinfo": fronts.as_json({"version": "3.0.0", "branch": "stand-in"}),
}


def routes(door: Door) -> list[web.RouteDef]:
    async def serve(request: web.Request) -> web.StreamResponse:
        return await handle(door, request, request.match_info["path"])

    return [under("loki", serve)]


async def handle(door: Door, request: web.Request, path: str) -> web.StreamResponse:
    path, asked_at = "/" + path.lstrip("/"), time.time()
    invocation = door.invocation("loki", "logs" if _READS.fullmatch(path) else None, request, path)

    async def answer() -> Reply:
        if _LACKING.fullmatch(path):
            raise Problem("not_offered", f"{path} is not supported by this Loki. Use {API}query_range.")
        if not (invocation.source or path in _FIXED):
            return Reply(404, f"{fronts.NO_PAGE}\nQueries go to $LOKI_URL{API}query_range.\n")
        if request.method not in ("GET", "HEAD", "POST"):
            return Reply(405, "")
        if path in _FIXED:
            return _FIXED[path]
        form = (await read_body(request)).decode(errors="replace")
        if form:
            invocation.arguments["form"] = dict(parse_qsl(storable(form)))
        given = [(key, fronts.encodable(value)) for key, value in (*parse_qsl(form), *request.query.items())]
        # Only now, so that a world starts without the parser.
        replies = await asyncio.to_thread(importlib.import_module, f"{__package__}.replies")
        world = door.sources.world
        async with door.calls.turn_at("logql"):
            asked = replies.Parameters(given, world.telemetry.logs.lines(), world.clock.now, asked_at)
            reply: Reply = await asyncio.to_thread(replies.to, path.removeprefix(API), asked)
        return reply

    return await fronts.serve(door, request, invocation, answer, lambda p: Reply(p.status, f"{p.detail}\n"))
