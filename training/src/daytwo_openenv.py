"""An OpenEnv server in front of `daytwo pool`. Each WebSocket session plays one episode at a time."""

import argparse
import functools
import os
import sys
from typing import Any

import uvicorn
from daytwo_pool import Connection, PoolError, describe
from openenv.core.env_server.http_server import create_fastapi_app
from openenv.core.env_server.interfaces import Environment
from openenv.core.env_server.mcp_types import (
    CallToolAction,
    CallToolObservation,
    ListToolsAction,
    ListToolsObservation,
    ToolError,
    ToolErrorType,
)
from openenv.core.env_server.types import Action, Observation, State

FINISH = "finish"
"""For a trainer that cuts a rollout short. The policy is not offered it."""
CLOSE = "close_incident"
"""OpenEnv keeps the name `close` for itself."""


class Page(Observation):
    brief: str
    system_prompt: str
    row: int


def _renamed(tool: dict[str, Any]) -> dict[str, Any]:
    if tool["name"] != "close":
        return tool
    return tool | {"name": CLOSE, "description": f"The brief calls this `close`. {tool['description']}"}


class Incidents(Environment[Action, Observation, State]):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, socket: str) -> None:
        super().__init__()
        self._socket, self._state = socket, State()
        self._pool: Connection | None = None
        self._episode = ""

    def reset(
        self,
        seed: int | None = None,
        episode_id: str | None = None,
        row: int | None = None,
        split: str | None = None,
        **unknown: Any,
    ) -> Page:
        """Rollouts with the same `row`, or else the same `seed`, meet the same Scenario."""
        if unknown:
            raise ValueError(f"reset takes row, split, seed and episode_id, and not {', '.join(unknown)}.")
        self.close()
        about = describe(self._socket, split)
        if row is None and seed is not None:
            row = seed % about["rows"]
        self._pool = Connection(self._socket)
        begun = self._pool.ask("reset", row=row, split=split)
        self._episode, self._state = begun["episode"], State(episode_id=episode_id)
        return Page(brief=begun["brief"], system_prompt=about["prompt"], row=begun["row"])

    def step(self, action: Action, timeout_s: float | None = None, **kwargs: Any) -> Observation:
        if isinstance(action, ListToolsAction):
            return ListToolsObservation(tools=[*map(_renamed, describe(self._socket)["tools"])], reward=0.0)
        assert isinstance(action, CallToolAction)
        if not (self._pool and self._episode):
            raise ValueError("no episode is open. Call reset first, on the same WebSocket session.")
        self._state.step_count += 1
        name, text = action.tool_name, ""
        if name != FINISH:
            tool = "close" if name == CLOSE else name
            reply = self._pool.ask("step", episode=self._episode, tool=tool, arguments=action.arguments)
            text = reply["text"]
            if not reply["done"]:
                return CallToolObservation(tool_name=name, result=text, reward=0.0)
        verdict = self._pool.ask("finish", episode=self._episode)
        self.close()
        error = verdict["error"] and ToolError(
            error_type=ToolErrorType.EXECUTION_ERROR, message=verdict["error"]
        )
        reward = verdict.pop("reward")
        return CallToolObservation(
            tool_name=name, result=text, done=True, reward=reward, error=error, metadata=verdict
        )

    @property
    def state(self) -> State:
        return self._state

    def close(self) -> None:
        if self._pool:
            self._pool.close()
        self._pool, self._episode = None, ""

    def list_splits(self) -> list[str]:
        return ["train", "test"]

    def num_tasks(self, split: str) -> int:
        return int(describe(self._socket, split)["rows"])

    def get_task_range(
        self, split: str, start: int | None = None, stop: int | None = None
    ) -> list[dict[str, Any]]:
        """Each is the keywords of a `reset`."""
        return [{"split": split, "row": row} for row in range(self.num_tasks(split))[start:stop]]

    def list_tasks(self, split: str) -> list[dict[str, Any]]:
        return self.get_task_range(split)

    def get_task(self, split: str, index: int) -> dict[str, Any]:
        return {"split": split, "row": range(self.num_tasks(split))[index]}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--socket", default="daytwo.sock", help="where `daytwo pool` listens")
    parser.add_argument("--host", default="127.0.0.1", help="it asks for no credential, so keep it private")
    parser.add_argument("--port", type=int, default=8000, help="for OpenEnv's clients")
    parser.add_argument("--sessions", type=int, default=256, help="the most clients at once")
    args = parser.parse_args()
    socket = os.path.abspath(args.socket)
    try:
        describe(socket)
    except PoolError as error:
        sys.exit(f"daytwo-openenv: {error}")
    app = create_fastapi_app(
        functools.partial(Incidents, socket),
        CallToolAction,
        CallToolObservation,
        max_concurrent_envs=args.sessions,
        env_name="daytwo",
        reset_observation_cls=Page,
    )
    uvicorn.run(app, host=args.host, port=args.port)
