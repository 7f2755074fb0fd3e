"""The gateway's HTTP and MCP doors with no world behind them, for tests of the candidate's side alone."""

import json
import socket
import threading

import uvicorn
from mcp import types
from mcp.server.lowlevel import Server
from pydantic import ValidationError
from starlette.responses import JSONResponse
from starlette.routing import Route

from daytwo.protocol.tools import TOOLS

CREDENTIAL = "episode-credential"


def _problem(status, code, detail):
    return status, {"status": status, "code": code, "detail": detail}


class StandInGateway:
    """`results` maps a tool to its result, or to a function of its arguments."""

    def __init__(self, **results):
        self.results = results
        self.calls = []
        self.sessions = 0
        self.session = None
        self.listed = False
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.variables = {
            "DAYTWO_URL": self.url,
            "DAYTWO_MCP_URL": f"{self.url}/mcp",
            "DAYTWO_TOKEN": CREDENTIAL,
        }

    def answer(self, tool, arguments):
        if tool not in TOOLS:
            return _problem(404, "unknown_tool", f"there is no tool {tool}")
        arguments = TOOLS[tool].as_meant(arguments)
        try:
            TOOLS[tool].request.model_validate(arguments)
        except ValidationError as error:
            return _problem(422, "invalid_arguments", str(error))
        self.calls.append((tool, arguments))
        result = self.results.get(tool, {})
        result = result(arguments) if callable(result) else result
        return 200, {
            "observation": f"obs-{len(self.calls)}",
            "time": "",
            "tick": 3,
            "result": result,
            "cut": None,
        }

    async def _post(self, request):
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        if "tool" not in request.path_params and token == CREDENTIAL:
            self.sessions += 1
            self.session = f"session-{self.sessions}"
            status, body = 200, {"token": self.session}
        elif token != self.session:
            status, body = _problem(401, "unauthenticated", "the token is wrong or has expired")
        else:
            status, body = self.answer(request.path_params["tool"], await request.json())
        return JSONResponse(body, status)

    async def _list_tools(self, context, params):
        self.listed = True
        tools = [
            types.Tool(name=t.name, description=t.summary, input_schema=t.schema()) for t in TOOLS.values()
        ]
        return types.ListToolsResult(tools=tools)

    async def _call_tool(self, context, params):
        assert context.request.headers["authorization"] == f"Bearer {CREDENTIAL}"
        status, body = self.answer(params.name, params.arguments or {})
        return types.CallToolResult(
            content=[types.TextContent(text=json.dumps(body))], is_error=status != 200
        )

    def __enter__(self):
        mcp = Server("stand-in", on_list_tools=self._list_tools, on_call_tool=self._call_tool)
        app = mcp.streamable_http_app(stateless_http=True, json_response=True)
        app.router.routes += [
            Route(path, self._post, methods=["POST"]) for path in ("/v1/session", "/v1/tools/{tool}")
        ]
        self._server = uvicorn.Server(uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=1))
        self._thread = threading.Thread(target=self._server.run, args=([self._listener],), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._server.should_exit = True
        self._thread.join()
