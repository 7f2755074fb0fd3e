"""The routes behind $GITHUB_API_URL: each request is let in, answered and ledgered."""

from functools import cached_property
from typing import Any

from aiohttp import web

from daytwo.gateway import limits
from daytwo.gateway.hooks import Answer
from daytwo.gateway.transports.door import Door, read_body, storable, under
from daytwo.gateway.transports.github.asking import Ask, Reply, refused
from daytwo.gateway.transports.github.store import Store
from daytwo.gateway.transports.github.table import Route, table
from daytwo.platform.delivery.repository import GitError, GitLimitError
from daytwo.protocol.problems import Problem

_ONLY_REST = "GraphQL is not served here. Use the REST routes, which `gh api` can call."
_MESSAGES = {"bad_token": "Bad credentials", "bad_json": "Problems parsing JSON"}
"""Clients know these by their words, so the cause goes into `errors`."""


def routes(door: Door) -> list[web.RouteDef]:
    return [under("github", GitHubServer(door).handle)]


class GitHubServer:
    def __init__(self, door: Door) -> None:
        self._door, self._store = door, Store(door.sources)

    @cached_property
    def _table(self) -> list[Route]:
        return table(self._door, self._store)

    def _find(self, method: str, path: str) -> tuple[Route | None, dict[str, str]]:
        for route in self._table:
            if route.method == method and (found := route.path.fullmatch(path)):
                return route, found.groupdict()
        return None, {}

    async def handle(self, request: web.Request) -> web.StreamResponse:
        door = self._door
        # Clients of GitHub Enterprise add this prefix by themselves.
        path = storable(request.match_info["path"]).removeprefix("/api/v3").removesuffix("/")
        route, named = self._find(request.method, path)
        invocation = door.invocation("github", route.source if route else None, request, path)
        ask = Ask(door, self._store, request, invocation, named)

        async def work() -> web.StreamResponse:
            if route is None:
                raise Problem("not_found", _ONLY_REST if path.endswith("/graphql") else "Not Found")
            if route.method == "GET":
                return await self._answer(route, ask)
            body = await read_body(request)
            invocation.arguments["body"] = storable(body.decode(errors="replace"))
            sent = limits.parse_body(body)
            ask.body = {"labels": sent} if isinstance(sent, list) and path.endswith("/labels") else sent
            limits.check_arguments(ask.body)
            return await door.calls.see_through(self._write(route, ask))

        return await door.serve(request, invocation, work, _refusal)

    async def _write(self, route: Route, ask: Ask) -> web.Response:
        async with self._door.session.lock:
            self._door.session.check_open()
            self._door.authority.identities.fence(ask.invocation.incarnation)
            return await self._answer(route, ask)

    async def _answer(self, route: Route, ask: Ask) -> web.Response:
        try:
            found = await route.handler(ask)
        except GitLimitError as error:
            raise _too_large(ask, str(error)) from None
        except GitError as error:
            said = str(error).replace(str(self._store.repository.git_dir), "")[:500]
            raise Problem("cannot_apply", f"git: {said}. Mend it and send it again.") from None
        reply = found if isinstance(found, Reply) else Reply(found)

        def written(body: Any) -> str:
            return body if isinstance(body, str) else limits.as_json(body)

        if len(sent := written(reply.body).encode()) > limits.NATIVE_REPLY_BYTES:
            raise _too_large(ask, f"it is over {limits.NATIVE_REPLY_BYTES:,} bytes")
        kept = written(reply.ledgered or reply.body).replace(ask.root, "")
        evidence = None if reply.evidence is None else written(reply.evidence).replace(ask.root, "")
        self._door.calls.record(ask.invocation, Answer(reply.status, kept), evidence=evidence)
        kind = "text/plain" if isinstance(reply.body, str) else "application/json"
        return web.Response(
            status=reply.status, body=sent, content_type=kind, charset="utf-8", headers=ask.headers
        )


def _too_large(ask: Ask, why: str) -> Problem:
    status = 406 if ask.accepts("diff", "patch") else 422
    return refused(status, f"Sorry, the reply is too large: {why}. Ask for less.", "too_large")


def _refusal(problem: Problem, answer: Answer) -> web.Response:
    status = 422 if problem.code == "bad_path" else problem.status
    body = {
        "message": _MESSAGES.get(problem.code, problem.detail),
        "errors": [{"code": problem.code, "message": problem.detail}],
        "documentation_url": "https://docs.github.com/rest",
        "status": str(status),
    }
    return web.json_response(body, status=status)
