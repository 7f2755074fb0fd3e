"""The tools over MCP's streamable HTTP, by the official SDK. It is slow to import, so wait for a client."""

import asyncio
from collections.abc import MutableMapping
from typing import Any

from aiohttp import web
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from daytwo import __version__
from daytwo.gateway.transports.door import Door, token_of
from daytwo.protocol.tools import TOOLS

_Message = MutableMapping[str, Any]
_INSTRUCTIONS = "You are on call. Read `brief` first unless you have it, and finish with `close`."


class McpServer:
    """Stateless, with one JSON reply for each request, so that a few lines carry it from aiohttp to ASGI."""

    def __init__(self, door: Door) -> None:
        self._door = door
        server: Server[Any] = Server(
            "daytwo",
            version=__version__,
            instructions=_INSTRUCTIONS,
            on_list_tools=self._list,
            on_call_tool=self._call,
        )
        self._sessions = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        self._tools = [
            types.Tool(
                name=tool.name,
                description=tool.summary,
                input_schema=tool.schema(),
                annotations=types.ToolAnnotations(
                    read_only_hint=tool.group == "look" and tool.name != "exec",
                    destructive_hint=tool.name in ("execute", "exec"),
                    open_world_hint=False,
                ),
            )
            for tool in TOOLS.values()
        ]
        self._ready, self._stopping = asyncio.Event(), asyncio.Event()
        self._running = asyncio.create_task(self._run())

    async def stop(self) -> None:
        self._stopping.set()
        await self._running

    async def handle(self, request: web.Request, body: bytes) -> web.StreamResponse:
        await self._ready.wait()
        scope = {
            "type": "http",
            "method": request.method,
            "path": "/mcp",
            "query_string": b"",
            "headers": [(name.lower(), value) for name, value in request.raw_headers],
            "token": token_of(request),
        }
        inbox: asyncio.Queue[_Message] = asyncio.Queue()
        inbox.put_nowait({"type": "http.request", "body": body})
        response = web.StreamResponse()

        async def send(message: _Message) -> None:
            try:
                if message["type"] == "http.response.start":
                    response.set_status(message["status"])
                    response.headers.extend(
                        (name.decode(), value.decode()) for name, value in message["headers"]
                    )
                    await response.prepare(request)
                else:
                    await response.write(message.get("body", b""))
            except ConnectionError:
                inbox.put_nowait({"type": "http.disconnect"})

        await self._sessions.handle_request(scope, inbox.get, send)
        return response

    async def _run(self) -> None:
        async with self._sessions.run():
            self._ready.set()
            await self._stopping.wait()

    async def _list(self, context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=self._tools)

    async def _call(self, context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        token = context.request.scope["token"]
        answer = await self._door.calls.invoke(params.name, params.arguments or {}, "mcp", token)
        return types.CallToolResult(
            content=[types.TextContent(text=answer.text)], is_error=answer.status >= 400
        )
