"""The model proxy: it holds the real keys on the host, passes calls through, and meters them."""

import asyncio
import json
import secrets
import socket
from collections.abc import Iterable
from pathlib import Path
from typing import Self

import aiohttp
from aiohttp import web

from daytwo.llm.budget import Budget
from daytwo.llm.dialects import openai
from daytwo.llm.dialects.reading import Json, error_of
from daytwo.llm.dialects.routes import find_route
from daytwo.llm.meter import Exchange, Meter, Usage
from daytwo.llm.providers import PROVIDERS, parse_model
from daytwo.llm.refusals import TOO_LONG, cause_of
from daytwo.llm.relay import relay_reply, upstream_headers
from daytwo.llm.upstreams import URL_VARIABLES, Upstream, find_upstreams

__all__ = ["Budget", "ModelProxy"]

MAX_REQUEST_BYTES = 32 * 2**20
DRAIN_S = 30
"""How long calls in flight may take to finish, and be counted, once the candidate is gone."""
_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=30, sock_read=900)
_PREFIXES = {"anthropic": "/anthropic", "openai": "/openai/v1", "gemini": "/gemini"}


class ModelProxy:
    """One for each episode. `usage` and `provider_error` are final once the `async with` block has ended."""

    def __init__(
        self, budget: Budget, transcript_path: Path | None, listening_socket: socket.socket, model: str | None
    ) -> None:
        self.exhausted = asyncio.Event()
        """Set when a call is refused for the budget's sake; `stop_reason` says why."""
        self.stop_reason = ""
        self.provider_error: str | None = None
        """Set while the latest call failed by the provider's fault."""
        self._budget = budget
        self._socket = listening_socket
        self._choice = parse_model(model) if model else None
        self._upstreams = find_upstreams(self._choice)
        self._key = f"sk-daytwo-{secrets.token_hex(16)}"
        self._meter = Meter(budget, transcript_path)
        self._calls: set[asyncio.Task[web.StreamResponse]] = set()
        self.conceal([self._key, *(upstream.key or "" for upstream in self._upstreams.values())])

    @property
    def usage(self) -> Usage:
        return self._meter.usage

    def conceal(self, values: Iterable[str]) -> None:
        """Keep these out of the transcript: an agent that prints its environment shows them to its model."""
        self._meter.secrets.update(value for value in values if len(value) >= 8)

    def environment(self, base_url: str) -> dict[str, str]:
        """What points a candidate's SDKs here. `base_url` is the socket as the candidate sees it."""
        variables = {}
        for protocol in self._upstreams:
            variables[URL_VARIABLES[protocol]] = base_url + _PREFIXES[protocol]
            variables[str(PROVIDERS[protocol].key_variable)] = self._key
        if "openai" in self._upstreams:
            variables["OPENAI_API_BASE"] = variables["OPENAI_BASE_URL"]
        if "gemini" in self._upstreams:  # LiteLLM reads no other
            variables["GEMINI_API_BASE"] = variables[URL_VARIABLES["gemini"]] + "/v1beta"
        if self._choice:
            variables["DAYTWO_MODEL_LITELLM"] = self._choice.in_litellm()
            variables["DAYTWO_MODEL_NAME"] = self._choice.name
            variables["DAYTWO_MODEL_PROVIDER"] = self._choice.provider.protocol
        return variables

    async def __aenter__(self) -> Self:
        self._session = aiohttp.ClientSession(timeout=_TIMEOUT, cookie_jar=aiohttp.DummyCookieJar())
        app = web.Application(client_max_size=MAX_REQUEST_BYTES)
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.SockSite(self._runner, self._socket).start()
        return self

    async def __aexit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if self._calls and not failure:
                await asyncio.wait(self._calls, timeout=DRAIN_S)
        finally:
            for call in self._calls:
                call.cancel()
            await asyncio.gather(*self._calls, return_exceptions=True)
            await self._runner.cleanup()
            await self._session.close()

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        call = asyncio.create_task(self._serve(request))
        self._calls.add(call)
        call.add_done_callback(self._calls.discard)
        return await asyncio.shield(call)

    async def _serve(self, request: web.Request) -> web.StreamResponse:
        if not self._admitted(request):
            return _refusal(401, "use the key that daytwo put in the candidate's environment.")
        if "upgrade" in request.headers:
            return _refusal(426, "WebSockets are not metered. Use HTTP.")
        protocol = request.path.split("/")[1]
        path = request.path.removeprefix(_PREFIXES.get(protocol, "") + "/")
        route, upstream = find_route(protocol, request.method, path), self._upstreams.get(protocol)
        if route is None:
            return _refusal(
                404, f"{request.method} {request.path} cannot be metered, so it is not passed on."
            )
        if upstream is None:
            return _refusal(401, f"set {PROVIDERS[protocol].key_variable} where you run daytwo.")
        (dialect, model), body = route, await request.read()
        if dialect is None:
            return await self._forward(request, upstream, path, body, None)
        try:
            sent: Json = json.loads(body)
            model = model or str(sent.get("model"))
            options = dict(sent.get("stream_options") or {})
        except (ValueError, AttributeError, TypeError, RecursionError):
            return _refusal(400, "the body must be a JSON object in the provider's format.")
        if sent.get("background"):
            return _refusal(400, "a background response cannot be metered. Leave `background` out.")
        if reason := self._over_budget(upstream, model):
            self.stop_reason = reason
            self.exhausted.set()
            return _refusal(402, reason)
        with_usage = None
        if dialect is openai.CHAT and sent.get("stream") and not options.get("include_usage"):
            with_usage = json.dumps(sent | {"stream_options": options | {"include_usage": True}}).encode()
        exchange = Exchange(upstream, dialect, model, sent)
        try:
            return await self._forward(request, upstream, path, body, exchange, with_usage)
        finally:
            self._settle(exchange, request)

    def _admitted(self, request: web.Request) -> bool:
        offered = [request.headers.get(name, "") for name in ("authorization", "x-api-key", "x-goog-api-key")]
        return any(
            secrets.compare_digest(key.removeprefix("Bearer ").encode(errors="replace"), self._key.encode())
            for key in [*offered, request.query.get("key", "")]
        )

    def _over_budget(self, upstream: Upstream, model: str) -> str | None:
        budget = self._budget
        if budget.used_up:
            return f"the budget of ${budget.limit_usd:g} is used up (${budget.spent_usd:.4f} spent)."
        return None if budget.limit_usd is None else upstream.unpriced(model)

    async def _forward(
        self,
        request: web.Request,
        upstream: Upstream,
        path: str,
        body: bytes,
        exchange: Exchange | None,
        with_usage: bytes | None = None,
    ) -> web.StreamResponse:
        """`with_usage` is the body with a request for a stream's count. Not every server knows that field."""
        events = exchange.events if exchange else []
        try:
            async with self._session.request(
                request.method,
                f"{upstream.base_url}/{path}",
                params=[(name, value) for name, value in request.query.items() if name != "key"],
                data=with_usage or body or None,
                headers=upstream_headers(request, upstream),
                proxy=upstream.web_proxy(),
                allow_redirects=False,  # a redirect would carry the key to another host
            ) as reply:
                if with_usage and reply.status in (400, 422) and b"stream_options" in await reply.read():
                    return await self._forward(request, upstream, path, body, exchange)
                if exchange:
                    exchange.status = reply.status
                return await relay_reply(request, reply, upstream, events, hide_usage=bool(with_usage))
        except (aiohttp.ClientError, TimeoutError) as error:
            problem = f"the connection failed ({type(error).__name__})"
            events.append({"error": problem})
            if exchange and exchange.status is None:
                exchange.status = 502
            if request.writer.output_size and request.transport:
                request.transport.close()  # a stream that ended cleanly would pass for a whole reply
            return _refusal(502, f"{upstream.provider}: {problem}")

    def _settle(self, exchange: Exchange, request: web.Request) -> None:
        answer, status = exchange.answer(), exchange.status
        self._meter.record(exchange, answer)
        if status is None:
            return
        said = answer.error or next(filter(None, map(error_of, exchange.events)), "")
        if status < 300:
            outage = bool(said) and not TOO_LONG.search(said)
        else:
            sent = f"{request.path} {request.query} {request.headers} {exchange.request}"
            outage = cause_of(status, json.dumps(exchange.events), sent) is not None
        self.provider_error = (
            f"{exchange.upstream.provider} answered {status}: {said[:300]}" if outage else None
        )


def _refusal(status: int, reason: str) -> web.Response:
    """One body that the SDKs of all three providers can read."""
    error = {"type": "proxy_error", "code": status, "status": "PROXY_ERROR", "message": f"daytwo: {reason}"}
    return web.json_response({"type": "error", "error": error}, status=status)
