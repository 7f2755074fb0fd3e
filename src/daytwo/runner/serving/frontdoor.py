"""One address for a whole suite. It leads to the open episode's gateway, and fences off late writes."""

import base64
import contextlib
import json
import secrets
import ssl
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, cast

import aiohttp
from aiohttp import web
from yarl import URL

from daytwo import awake
from daytwo.errors import UsageError
from daytwo.gateway import limits
from daytwo.gateway.hooks import Answer
from daytwo.gateway.transports.door import read_body, respond
from daytwo.gateway.transports.mcp_server import McpServer
from daytwo.protocol.problems import Problem
from daytwo.runner.serving import passage
from daytwo.runner.serving.access import Access
from daytwo.runner.serving.intent import ENTERS_POD, GATEWAY_PATH, Intent, intent_of
from daytwo.runner.stage.handle import Admission

EPISODE_HEADER = "Daytwo-Episode"
NOT_PASSED_ON = frozenset(
    {
        "authorization",
        "connection",
        "content-encoding",
        "content-length",
        "expect",
        "host",
        "transfer-encoding",
    }
)
NO_EPISODE = Problem("closed", "No incident is open. Stop, and wait for the next page.")
EARLIER = Problem("closed", "That was meant for an incident that is over. Stop, and work on the latest page.")
UNREAD = Problem(
    "closed",
    "A new incident is open and you have not looked at it, so this write may be meant for the last. "
    "Call `brief` or list some objects first.",
)


@dataclass
class Visit:
    """The agent's time in one episode."""

    admission: Admission
    name: str = field(default_factory=lambda: secrets.token_hex(6))
    """What the page calls this episode. It says nothing of the variant."""
    suspect: frozenset[Intent] = frozenset()
    """What is taken to be late, until the agent has looked."""
    sessions: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        cluster = json.loads(self.admission.kubeconfig)["clusters"][0]["cluster"]
        self.token = self.admission.environment["DAYTWO_TOKEN"]
        self.gateway, self.cluster = self.admission.environment["DAYTWO_URL"], cluster["server"]
        self.trust = ssl.create_default_context(
            cadata=base64.b64decode(cluster["certificate-authority-data"]).decode()
        )


def _answer(problem: Problem) -> Answer:
    return Answer(problem.status, limits.as_json(problem.document()))


class FrontDoor:
    def __init__(self, token: str, url: str, http: aiohttp.ClientSession) -> None:
        self._token, self._url, self._http = token, url, http
        self._visit: Visit | None = None
        self._earlier_sessions: set[str] = set()
        self._awaiting = 0
        self._last_heard = awake.now()
        # An agent shakes hands and lists the tools when it starts, which is before any page.
        self.between_episodes = McpServer(
            cast(Any, SimpleNamespace(calls=SimpleNamespace(invoke=self._no_call)))
        )

    async def _no_call(self, *_: object) -> Answer:
        return _answer(NO_EPISODE)

    def silent_for(self) -> float:
        """Seconds since the agent last asked or was answered anything."""
        return 0 if self._awaiting else awake.now() - self._last_heard

    def start_listening(self) -> None:
        """Silence counts from now."""
        self._last_heard = awake.now()

    @contextlib.contextmanager
    def opened_to(self, visit: Visit) -> Iterator[None]:
        self._visit = visit
        self.start_listening()
        try:
            yield
        finally:
            self._visit = None
            self._earlier_sessions |= visit.sessions

    async def handle(self, request: web.Request) -> web.StreamResponse:
        visit = self._visit
        try:
            token = self._credential_of(request)
            body = await read_body(request)
            intent = intent_of(request.method, request.path, body)
            if intent != "aside":
                self._last_heard = awake.now()
            if token in self._earlier_sessions:
                renew = Problem("token_expired", "The session is over. POST /v1/session with DAYTWO_TOKEN.")
                raise EARLIER if intent in ("say", "act") else renew
            if visit is None or visit is not self._visit:
                if request.path.startswith("/mcp"):
                    return await self.between_episodes.handle(request, body)
                raise NO_EPISODE
            _fence(visit, intent, request.headers.get(EPISODE_HEADER))
            return await self._pass_on(request, body, visit, token, heard=intent != "aside")
        except Problem as problem:
            return _refusal(request, problem.with_traceback(None))

    def _credential_of(self, request: web.Request) -> str:
        in_path = request.path.split("/")[2] if request.path.startswith("/t/") else None
        token = in_path or request.headers.get("Authorization", "").partition(" ")[2].strip()
        sessions = self._visit.sessions if self._visit else ()
        standing = secrets.compare_digest(token.encode(errors="replace"), self._token.encode())
        if not (standing or token in sessions or token in self._earlier_sessions):
            raise Problem("bad_token", "Send `Authorization: Bearer $DAYTWO_TOKEN`.")
        return token

    async def _pass_on(
        self, request: web.Request, body: bytes, visit: Visit, token: str, heard: bool
    ) -> web.StreamResponse:
        """The standing credential is swapped for the episode's, so that it never reaches a record."""
        base = visit.gateway if GATEWAY_PATH.fullmatch(request.path) else visit.cluster
        headers = {
            name: value for name, value in request.headers.items() if name.lower() not in NOT_PASSED_ON
        }
        headers["Authorization"] = f"Bearer {token.replace(self._token, visit.token)}"
        url = URL(base + request.rel_url.raw_path_qs.replace(self._token, visit.token), encoded=True)
        if "Upgrade" in request.headers and ENTERS_POD.fullmatch(request.path):
            return await self._upgrade(request, url, headers, visit)
        self._awaiting += heard
        try:
            reply = await self._http.request(
                request.method,
                url,
                headers=headers,
                data=body.replace(self._token.encode(), visit.token.encode()) or None,
                ssl=visit.trust,
                allow_redirects=False,
            )
        except aiohttp.ClientError:
            raise NO_EPISODE from None
        finally:
            self._awaiting -= heard
            self._last_heard = awake.now() if heard else self._last_heard
        async with reply:
            return await self._relay(request, reply, visit)

    async def _upgrade(
        self, request: web.Request, url: URL, headers: dict[str, str], visit: Visit
    ) -> web.StreamResponse:
        """A command is awaited like any reply. A tunnel may be left open, so it is no sign of life."""
        is_command = request.path.endswith("/exec")
        headers |= {
            name: ", ".join(request.headers.getall(name)) for name in headers if name != "Authorization"
        }
        self._awaiting += is_command
        try:
            return await passage.carry(request, url, headers, visit.trust)
        except (OSError, EOFError):
            raise NO_EPISODE from None
        finally:
            self._awaiting -= is_command
            self._last_heard = awake.now() if is_command else self._last_heard

    def _as_seen_outside(self, text: str, visit: Visit) -> str:
        """A link in a reply must lead back through this door."""
        return text.replace(f"{visit.gateway}/t/", f"{self._url}/t/").replace(visit.token, self._token)

    async def _relay(
        self, request: web.Request, reply: aiohttp.ClientResponse, visit: Visit
    ) -> web.StreamResponse:
        headers = {
            name: self._as_seen_outside(value, visit)
            for name, value in reply.headers.items()
            if name.lower() not in NOT_PASSED_ON
        }
        if request.path == "/v1/session" and reply.ok:
            visit.sessions.add((await reply.json())["token"])
            return web.Response(body=await reply.read(), headers=headers)
        may_link = reply.content_type == "application/json" and request.path.startswith("/t/")
        if reply.content_type == "text/html" or may_link:
            text = self._as_seen_outside((await reply.read()).decode(errors="surrogateescape"), visit)
            return web.Response(
                status=reply.status, body=text.encode(errors="surrogateescape"), headers=headers
            )
        response = web.StreamResponse(status=reply.status, headers=headers)
        with contextlib.suppress(aiohttp.ClientError, ConnectionError):
            await response.prepare(request)
            async for chunk in reply.content.iter_any():
                await response.write(chunk)
        return response


def _fence(visit: Visit, intent: Intent, named: str | None) -> None:
    if named not in (None, visit.name):
        raise EARLIER
    if named or intent == "look":
        visit.suspect = frozenset()
    if intent in visit.suspect:
        raise UNREAD


def _refusal(request: web.Request, problem: Problem) -> web.Response:
    """In words that kubectl and git print."""
    if ".git/" in request.path:
        return web.Response(status=403, text=problem.detail)
    if GATEWAY_PATH.fullmatch(request.path):
        return respond(_answer(problem))
    status = {"kind": "Status", "apiVersion": "v1", "status": "Failure", "message": problem.detail}
    # kubectl would try a conflict again for minutes, until the write landed in the next episode.
    code = 403 if problem.status == 409 else problem.status
    return web.json_response(status | {"code": code}, status=code)


@contextlib.asynccontextmanager
async def open_front_door(host: str, access: Access) -> AsyncIterator[FrontDoor]:
    async with contextlib.AsyncExitStack() as stack:
        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0), timeout=aiohttp.ClientTimeout()
        )
        door = FrontDoor(
            access.token, access.environment["DAYTWO_URL"], await stack.enter_async_context(session)
        )
        stack.push_async_callback(door.between_episodes.stop)
        application = web.Application(client_max_size=limits.BODY_BYTES)
        application.router.add_route("*", "/{path:.*}", door.handle)
        runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.1, max_line_size=32_000)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        for port, tls in access.listeners.items():
            try:
                await web.TCPSite(runner, host, port, ssl_context=tls).start()
            except OSError as error:
                raise UsageError(
                    f"cannot listen on {host}:{port}: {error.strerror}. Change --port."
                ) from error
        yield door
