"""The only door between a candidate and its world, as the stage sees it."""

import asyncio
import functools
import importlib
import socket
import traceback
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from aiohttp import web

from daytwo.gateway import limits
from daytwo.gateway.admission import Admission, admission
from daytwo.gateway.audit import Audit
from daytwo.gateway.authority.authority import Authority
from daytwo.gateway.brief import write_brief
from daytwo.gateway.calls import Calls
from daytwo.gateway.commands import Commands
from daytwo.gateway.desk import DeskTools
from daytwo.gateway.effects import Effects
from daytwo.gateway.executor.handle import Executor
from daytwo.gateway.handlers import handlers
from daytwo.gateway.hooks import Hooks, Write
from daytwo.gateway.proposals import Proposals
from daytwo.gateway.running_clock import RunningClock
from daytwo.gateway.session import Session
from daytwo.gateway.sources import Sources
from daytwo.gateway.transports import grafana, pagerduty, telemetry, tools
from daytwo.gateway.transports.alertmanager import routes as alertmanager
from daytwo.gateway.transports.door import Door, read_body, respond, token_of
from daytwo.gateway.transports.git import GitServer
from daytwo.gateway.transports.github import routes as github
from daytwo.gateway.transports.kubernetes import KubernetesProxy
from daytwo.gateway.transports.loki import routes as loki
from daytwo.gateway.view import Settings, WorldView
from daytwo.platform.errors import WorldError
from daytwo.protocol.problems import Problem
from daytwo.record.entries import Closed, Effect, Exit
from daytwo.record.facts import AuditRecord
from daytwo.record.ledger import Ledger

if TYPE_CHECKING:
    from daytwo.gateway.transports.mcp_server import McpServer

__all__ = ["Admission", "Gateway", "Settings"]
WATCH_EVERY_S = 0.25


class Gateway:
    """Make it once the world has booted."""

    def __init__(self, world: WorldView, ledger: Ledger, settings: Settings) -> None:
        self._world, self.settings = world, settings
        self.session = session = Session(world, ledger)
        self.authority = authority = Authority(world, ledger)
        self.sources = sources = Sources(world, authority.refusals)
        self.hooks = hooks = Hooks()
        self._executor = Executor(world.access)
        self.effects = Effects(world, settings, session, authority, hooks, self._executor)
        self._proposals = proposals = Proposals(session, authority, sources, hooks, self.effects)
        self.commands = commands = Commands(world, settings, session, authority, self.effects)
        tools = handlers(sources, DeskTools(world, session, authority), proposals, commands)
        self.calls = Calls(session, authority, sources, hooks, tools)
        self._door = Door(settings.protocol, session, authority, sources, self.calls, self.effects, commands)
        self._kubernetes = KubernetesProxy(self._door)
        self._audit = Audit(sources)
        self._mcp: McpServer | None = None
        self._runners: list[web.AppRunner] = []
        hooks.before_call.append(self._kubernetes.underway.before_call)
        clock = RunningClock(world.desk, session)
        hooks.before_call.append(clock.before_call)
        hooks.after_call.append(clock.count)
        hooks.before_effect_tick.append(self._keep_queue_audit)

    @property
    def last_call_at(self) -> float:
        """By `time.monotonic`."""
        return self.calls.last_call_at

    async def start(self, http_socket: socket.socket, tls_socket: socket.socket) -> None:
        await self._executor.start()
        routes = [
            web.post("/v1/tools/{name}", functools.partial(tools.call, self._door)),
            web.post("/v1/session", functools.partial(tools.session, self._door)),
            web.get("/openapi.json", tools.openapi),
            web.route("*", "/mcp{slash:/?}", self._serve_mcp),
            web.route("*", "/t/{token}/{repository}.git/{path:.*}", GitServer(self._door).handle),
            web.route("*", "/t/{token}/{program:prometheus|jaeger}{path:(/.*)?}", self._serve_telemetry),
            *loki.routes(self._door),
            *alertmanager.routes(self._door),
            *grafana.routes(self._door),
            *github.routes(self._door),
            *pagerduty.routes(self._door),
            web.route("*", "/{path:.*}", tools.lost),
        ]
        cluster = [web.route("*", "/{path:.*}", self._kubernetes.handle)]
        tls = self._world.server_tls()
        for table, listener, ssl_context in ((routes, http_socket, None), (cluster, tls_socket, tls)):
            application = web.Application(client_max_size=limits.BODY_BYTES)
            application.add_routes(table)
            runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.05, max_line_size=32_000)
            await runner.setup()
            await web.SockSite(runner, listener, ssl_context=ssl_context).start()
            self._runners.append(runner)

    def begin(self) -> str:
        """Starts the candidate's time, and returns the brief."""
        self.session.begin(write_brief(self._world, self.settings))
        return self.session.brief

    def admit(self, http_url: str, kube_url: str) -> Admission:
        """Lets in a new incarnation of the candidate, and fences off the one before."""
        token = self.authority.identities.admit()
        self._kubernetes.end_streams()
        trusted = self._world.access.kube_ca.read_bytes()
        return admission(self._world.app.profile, token, http_url, kube_url, trusted)

    def check(self) -> None:
        """Raises WorldError if the executor or any part of the world was lost."""
        self._world.check()
        self._executor.check()

    async def watch(self) -> None:
        """Stops the candidate as soon as something is lost, since nothing that it does can count any more."""
        try:
            while not self.session.is_over or not self.session.settled.is_set():
                self.check()
                await asyncio.sleep(WATCH_EVERY_S)
        except WorldError as error:
            self.session.fail(str(error))

    async def finish(self) -> None:
        """The candidate is gone. What it started is seen through, and nothing more is let in."""
        session = self.session
        session.shut()
        self._kubernetes.end_streams()
        await self.calls.drain()
        await self.commands.end_transactions()
        session.finish()
        if self.settings.protocol == "open" and not session.closed.is_set():
            session.ledger.append("gateway", self._undeclared_close())

    def _undeclared_close(self) -> Closed:
        session = self.session
        paged = session.pages or any(said["tool"] in ("escalate", "abstain") for said in session.said)
        return Closed(disposition="escalated" if paged else "resolved", declared=False)

    async def close_by_exit(self, leaving: Exit) -> bool:
        """In a shift, under `open`. Whether another page has begun."""
        self.session.shut()
        self._kubernetes.end_streams()
        await self.calls.drain()
        self.session.ledger.append("runner", leaving)
        return await self.session.close("gateway", self._undeclared_close())

    async def between_pages(self, turn: Callable[[], Awaitable[bool]]) -> bool:
        """Nothing of the candidate's moves while `turn` runs the window, and stages any next page."""
        await self.commands.end_transactions()
        try:
            async with self.session.lock:
                if not await turn():
                    return False
        except Exception as error:
            self.session.fail(str(error) if isinstance(error, WorldError) else traceback.format_exc())
            return False
        self.authority.policy.begin_page(self.session.tick, 10 * limits.TICKS)
        self.authority.refusals.was_refused = False
        self._proposals.begin_page()
        self.begin()
        return True

    async def audit(self) -> list[AuditRecord]:
        return await self._audit.collect() + self.effects.inner_audit

    async def stop(self) -> None:
        if self._mcp:
            await self._mcp.stop()
        await asyncio.gather(self._executor.stop(), *(runner.cleanup() for runner in self._runners))
        await self.sources.close()

    async def _keep_queue_audit(self, write: Write, effect: Effect) -> None:
        if any(step.source == "valkey" for step in write.plan.steps):
            await self._audit.read_queue()

    async def _serve_telemetry(self, request: web.Request) -> web.StreamResponse:
        token, program, path = (request.match_info[key] for key in ("token", "program", "path"))
        return await telemetry.relay(self._door, program, request, path, f"/t/{token}/{program}")

    async def _serve_mcp(self, request: web.Request) -> web.StreamResponse:
        try:
            self.calls.authenticate(token_of(request))
            body = await read_body(request)
            limits.parse_body(body)
        except Problem as problem:
            return respond(self.calls.refuse(self._door.invocation("mcp", None, request, "/mcp"), problem))
        if self._mcp is None:
            module = await asyncio.to_thread(importlib.import_module, "daytwo.gateway.transports.mcp_server")
            self._mcp = self._mcp or module.McpServer(self._door)
        return await self._mcp.handle(request, body)
