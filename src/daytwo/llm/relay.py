"""Carries one call to the provider and its reply back, event by event, keeping a copy for the meter."""

import contextlib
import json
import re
from collections.abc import AsyncIterator

import aiohttp
from aiohttp import web

from daytwo.llm.dialects.reading import Json
from daytwo.llm.upstreams import Upstream

# Not every header: some choose the account that pays, or tell a gateway where to send the key.
_PASSED_ON = (
    "content-type",
    "accept",
    "user-agent",
    "anthropic-",
    "openai-beta",
    "x-app",
    "x-goog-api-client",
    "x-claude-code-",
    "x-openai-",
    "x-codex-",
    "originator",
    "session-id",
    "thread-id",
    "x-client-request-id",
)
_HELD_BACK = ("accept-encoding", "x-codex-exclude")  # the meter must be able to read the whole reply
_PASSED_BACK = (
    "content-type",
    "retry-after",
    "request-id",
    "x-request-id",
    "x-should-retry",
    "x-ratelimit-",
    "anthropic-ratelimit-",
    "x-codex-",
    "x-reasoning-included",
    "openai-model",
)
_EVENT_END = re.compile(rb"\r\n\r\n|\n\n|\r\r")


def upstream_headers(request: web.Request, upstream: Upstream) -> dict[str, str]:
    headers = {name.lower(): value for name, value in request.headers.items()}
    return {
        name: value
        for name, value in headers.items()
        if name.startswith(_PASSED_ON) and not name.startswith(_HELD_BACK)
    } | upstream.key_headers()


async def relay_reply(
    request: web.Request,
    reply: aiohttp.ClientResponse,
    upstream: Upstream,
    events: list[Json],
    hide_usage: bool,
) -> web.StreamResponse:
    """`hide_usage` drops a chat stream's last chunk, which the proxy asked for and the client did not."""
    headers = {name: value for name, value in reply.headers.items() if name.lower().startswith(_PASSED_BACK)}
    if reply.content_type != "text/event-stream":
        body = upstream.conceal(await reply.read())
        events += _objects(body)
        return web.Response(status=reply.status, body=body, headers=headers)
    response = web.StreamResponse(status=reply.status, headers=headers)
    # When the candidate hangs up, read on: the provider bills the call, and the count comes last.
    with contextlib.suppress(ConnectionError):
        await response.prepare(request)
    async for raw in _server_sent_events(reply.content):
        event = upstream.conceal(raw)
        parsed = _objects(b"\n".join(line[5:] for line in event.splitlines() if line.startswith(b"data:")))
        events += parsed
        if not (hide_usage and parsed and parsed[0].get("usage") and not parsed[0].get("choices")):
            with contextlib.suppress(ConnectionError, RuntimeError):
                await response.write(event)
    return response


async def _server_sent_events(stream: aiohttp.StreamReader) -> AsyncIterator[bytes]:
    pending = b""
    async for chunk in stream.iter_any():
        pending += chunk
        while end := _EVENT_END.search(pending):
            yield pending[: end.end()]
            pending = pending[end.end() :]
    if pending:
        yield pending


def _objects(payload: bytes) -> list[Json]:
    try:
        value = json.loads(payload)
    except ValueError:
        return []
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]
