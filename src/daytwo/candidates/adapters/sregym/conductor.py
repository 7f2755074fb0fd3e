"""The stages of a problem, and the routes and MCP servers through which an agent moves along them."""

import asyncio
import functools
import os
from collections.abc import Callable

from mcp.server.mcpserver import MCPServer
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Mount, Route

from daytwo.candidates.adapters import shell, telemetry
from daytwo.candidates.adapters.sregym import loki, observability
from daytwo.candidates.adapters.sregym.kubectl import Kubectl
from daytwo.protocol.client import Client, Refused, Unreachable


class Conductor:
    def __init__(self, gateway: Client, brief: str) -> None:
        self.stage = "diagnosis"
        self.done = asyncio.Event()
        self._gateway = gateway
        self._brief = brief

    async def submit(self, ans: str) -> dict[str, str]:
        """Submit your diagnosis in prose. Then apply your fix, and submit an empty string."""
        stage = self.stage
        if stage == "done":
            return {"status": "done", "text": "Both stages are over. Nothing more is needed."}
        self.stage = "mitigation" if stage == "diagnosis" else "done"
        try:
            await asyncio.to_thread(telemetry.keep_answer, self._gateway, stage.capitalize(), ans.strip())
        except (Refused, Unreachable) as error:
            print(f"{stage}: {ans}\n(not put on the incident record: {error})", flush=True)
        if stage == "mitigation":
            self.done.set()
        return {"status": "200", "text": "Submission received"}

    async def _post_submit(self, request: Request) -> JSONResponse:
        try:
            solution = (await request.json())["solution"]
        except (ValueError, LookupError, TypeError):
            solution = None
        if not isinstance(solution, str):
            return JSONResponse({"detail": 'Send JSON as {"solution": "TEXT"}.'}, 422)
        answer = await self.submit(solution)
        return JSONResponse({"status": answer["status"], "message": answer["text"]})

    async def _get_status(self, request: Request) -> JSONResponse:
        return JSONResponse({"stage": self.stage})

    async def _get_app(self, request: Request) -> JSONResponse:
        name, namespace = telemetry.APPLICATION, telemetry.NAMESPACE
        return JSONResponse(
            {"app_name": name, "namespace": namespace, "namespaces": [namespace], "descriptions": self._brief}
        )

    async def _get_problem(self, request: Request) -> JSONResponse:
        """Older clients ask for it. It says nothing of the incident."""
        return JSONResponse({"problem_id": os.environ.get("SREGYM_ARTIFACT_ID", "episode")})

    def application(self) -> Starlette:
        kubectl, seen = Kubectl(), observability
        readers: dict[str, list[Callable[..., str]]] = {
            "kubectl": [
                kubectl.exec_kubectl_cmd_safely,
                kubectl.rollback_command,
                kubectl.get_previous_rollbackable_cmd,
            ],
            "prometheus": [seen.get_metrics, seen.get_alerts],
            "jaeger": [seen.get_services, seen.get_operations, seen.get_traces, seen.get_dependency_graph],
            "loki": [loki.get_logs, loki.get_labels, loki.get_label_values],
        }
        servers = {name: MCPServer(name, log_level="WARNING") for name in (*readers, "submit", "submit_mcp")}
        for name, server in servers.items():
            for tool in readers.get(name, []):
                server.add_tool(_answering_in_text(tool))
            if name not in readers:
                server.add_tool(self.submit)
        return Starlette(
            routes=[
                Route("/status", self._get_status),
                Route("/get_app", self._get_app),
                Route("/get_problem", self._get_problem),
                Route("/submit", self._post_submit, methods=["POST"]),
                *(Mount(f"/{name}", server.sse_app()) for name, server in servers.items()),
            ]
        )


def _answering_in_text(tool: Callable[..., str]) -> Callable[..., str]:
    """These agents expect a failure as a tool's ordinary text."""

    @functools.wraps(tool)
    def answer(**arguments: object) -> str:
        try:
            return shell.bounded(tool(**arguments))
        except (telemetry.QueryError, Refused, OSError) as error:
            return f"Query failed: {error}"

    return answer
