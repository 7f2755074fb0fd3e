"""Serves the conductor, runs the agent beside it, and leaves when the agent has submitted its mitigation."""

import asyncio
import contextlib
import os
import socket
import sys
from pathlib import Path

import uvicorn

from daytwo.candidates.adapters.sregym.conductor import Conductor
from daytwo.protocol.client import Client, variable

PARTING_S = 10
"""How long the agent may go on after its last submission."""


def _environment(port: int) -> dict[str, str]:
    logs = Path(variable("DAYTWO_STATE_DIR"), "logs")
    logs.mkdir(exist_ok=True)
    defaults = {"AGENT_LOGS_DIR": str(logs), "SREGYM_ARTIFACT_ID": "episode"}
    if model := os.environ.get("DAYTWO_MODEL_LITELLM"):
        defaults["AGENT_MODEL_ID"] = model
    addresses = {
        "API_HOSTNAME": "127.0.0.1",
        "API_PORT": str(port),
        "MCP_SERVER_PORT": str(port),
        "MCP_SERVER_URL": f"http://127.0.0.1:{port}",
    }
    return defaults | dict(os.environ) | addresses


async def main(command: list[str]) -> int:
    conductor = Conductor(Client.from_environment(), sys.stdin.read())
    listener = socket.create_server(("127.0.0.1", 0))
    config = uvicorn.Config(
        conductor.application(), log_level="critical", lifespan="off", timeout_graceful_shutdown=1
    )
    server = uvicorn.Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    agent = await asyncio.create_subprocess_exec(*command, env=_environment(listener.getsockname()[1]))
    exited, submitted = asyncio.create_task(agent.wait()), asyncio.create_task(conductor.done.wait())
    await asyncio.wait([exited, submitted, serving], return_when=asyncio.FIRST_COMPLETED)
    await asyncio.wait([exited], timeout=PARTING_S)
    with contextlib.suppress(ProcessLookupError):
        agent.kill()
    code = await exited
    server.should_exit = True
    await serving
    return 0 if conductor.done.is_set() else code


if __name__ == "__main__":
    raise SystemExit(asyncio.run(main(sys.argv[1:])))
