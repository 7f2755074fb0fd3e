"""The routes behind $GITHUB_API_URL."""

from aiohttp import web

from daytwo.gateway.transports.door import Door, under
from daytwo.protocol.problems import Problem


def routes(door: Door) -> list[web.RouteDef]:
    async def handle(request: web.Request) -> web.StreamResponse:
        async def work() -> web.StreamResponse:
            raise Problem("not_found", "There is no such route.")

        return await door.serve(
            request, door.invocation("github", None, request, request.match_info["path"]), work
        )

    return [under("github", handle)]
