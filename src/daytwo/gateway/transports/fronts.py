"""What Loki, Alertmanager and Grafana share: a reply in the program's own dialect, ledgered as it is sent."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from daytwo.gateway import limits
from daytwo.gateway.hooks import Answer, Invocation
from daytwo.gateway.transports.door import Door
from daytwo.protocol.problems import Problem

NO_PAGE = "404 page not found"
"""What any server in Go says."""


@dataclass(frozen=True)
class Reply:
    status: int
    text: str
    kind: str = "text/plain"
    evidence: str | None = None

    def response(self) -> web.Response:
        headers = {"X-Content-Type-Options": "nosniff"}
        return web.Response(status=self.status, text=self.text, content_type=self.kind, headers=headers)


class Refused(Exception):
    """As the real program would refuse."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


def encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def as_json(body: Any, status: int = 200, evidence: Any = None) -> Reply:
    traced = None if evidence is None else limits.as_json(evidence)
    return Reply(status, limits.as_json(body), "application/json", traced)


async def serve(
    door: Door,
    request: web.Request,
    invocation: Invocation,
    answer: Callable[[], Awaitable[Reply]],
    refusal: Callable[[Problem], Reply],
) -> web.StreamResponse:
    async def recorded() -> web.StreamResponse:
        try:
            async with door.calls.turn_at(invocation.source):
                reply = await answer()
        except Refused as refused:
            reply = refused.reply
        text = encodable(reply.text)
        if (size := len(text.encode())) > limits.NATIVE_REPLY_BYTES:
            raise Problem(
                "too_large",
                f"response larger than the max message size ({size} vs {limits.NATIVE_REPLY_BYTES}). "
                "Ask for less.",
            )
        evidence = reply.evidence and encodable(reply.evidence)
        door.calls.record(invocation, Answer(reply.status, text), evidence=evidence)
        return Reply(reply.status, text, reply.kind).response()

    return await door.serve(
        request,
        invocation,
        lambda: door.calls.see_through(recorded()),
        lambda problem, _: refusal(problem).response(),
    )
