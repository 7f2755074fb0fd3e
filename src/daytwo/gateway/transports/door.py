"""What the ways in share: finding the token, reading a body, and ledgering a native request."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from daytwo.gateway import limits
from daytwo.gateway.authority.authority import Authority
from daytwo.gateway.calls import Calls
from daytwo.gateway.commands import Commands
from daytwo.gateway.effects import Effects
from daytwo.gateway.hooks import Answer, Invocation
from daytwo.gateway.session import Session
from daytwo.gateway.sources import Sources
from daytwo.protocol.problems import MEDIA_TYPE, Problem
from daytwo.record.header import Protocol

Refusal = Callable[[Problem, Answer], web.StreamResponse]


def token_of(request: web.Request) -> str:
    """Programs that cannot send a header get their token in the URL."""
    return (
        request.match_info.get("token") or request.headers.get("Authorization", "").partition(" ")[2].strip()
    )


def under(front: str, handle: Callable[[web.Request], Awaitable[web.StreamResponse]]) -> web.RouteDef:
    """Every request to a front's URL. What follows that URL is `match_info["path"]`."""
    return web.route("*", f"/t/{{token}}/{front}{{path:(/.*)?}}", handle)


def url_of(front: str, request: web.Request) -> str:
    """A front's URL as the caller reaches it, for the links in a reply."""
    return f"{request.scheme}://{request.host}/t/{token_of(request)}/{front}"


def storable(text: str) -> str:
    return text.encode(errors="replace").decode()[:20_000]


async def read_body(request: web.Request) -> bytes:
    try:
        return await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise Problem("too_large", limits.TOO_LARGE) from None
    except (web.RequestPayloadError, ConnectionError) as error:
        raise Problem("bad_json", f"The body could not be read: {error}. Send it again.") from None


def respond(answer: Answer) -> web.Response:
    kind = "application/json" if answer.status < 400 else MEDIA_TYPE
    headers = {"WWW-Authenticate": "Bearer"} if answer.status == 401 else None
    return web.Response(status=answer.status, body=answer.text.encode(), content_type=kind, headers=headers)


@dataclass(frozen=True)
class Door:
    protocol: Protocol
    session: Session
    authority: Authority
    sources: Sources
    calls: Calls
    effects: Effects
    commands: Commands

    def invocation(
        self, tool: str, source: str | None, request: web.Request, path: str, **more: Any
    ) -> Invocation:
        query = {storable(key): storable(value) for key, value in request.query.items()}
        arguments = {
            "method": request.method,
            "path": storable(path),
            **({"query": query} if query else {}),
            **more,
        }
        command = request.headers.get("Kubectl-Session", "")
        return Invocation(tool, tool, arguments, self.authority.identities.incarnation, source, command)

    async def serve(
        self,
        request: web.Request,
        invocation: Invocation,
        work: Callable[[], Awaitable[web.StreamResponse]],
        refusal: Refusal = lambda problem, answer: respond(answer),
        token: str = "",
    ) -> web.StreamResponse:
        """`work` records its own reply. A refusal is recorded here, and sent in the program's own dialect."""
        try:
            self.calls.authenticate(token or token_of(request))
            await self.calls.let_in(invocation)
            return await work()
        except Exception as error:
            problem = self.calls.as_problem(error)
            return refusal(problem, self.calls.refuse(invocation, problem))
