"""The loop that an AIOpsLab client drives: one problem, which is this episode."""

import asyncio
import enum
import inspect
import json
import os
import sys
import time
import tomllib
from pathlib import Path
from typing import Any, ClassVar, Protocol

from daytwo.candidates.adapters import shell, telemetry
from daytwo.candidates.adapters.aiopslab.actions import ACTIONS
from daytwo.candidates.adapters.aiopslab.grammar import Action, GrammarError, parse
from daytwo.protocol.client import Client, Refused

NEXT = "Please take the next action"
ANSWERS: dict[str, type | None] = {
    "detection": str,
    "localization": list,
    "analysis": dict,
    "mitigation": None,
}


class SubmissionStatus(enum.Enum):
    VALID_SUBMISSION = 1
    INVALID_SUBMISSION = 2


class Agent(Protocol):
    async def get_action(self, observation: str, /) -> str: ...


class ProblemRegistry:
    def __init__(self) -> None:
        kind = os.environ.get("DAYTWO_AIOPSLAB_TASK", "mitigation")
        if kind not in ANSWERS:
            raise SystemExit(f"daytwo: DAYTWO_AIOPSLAB_TASK is {kind!r}. Choose from: {', '.join(ANSWERS)}.")
        self.PROBLEM_REGISTRY: dict[str, None] = {f"daytwo-{kind}-1": None}

    def get_problem_ids(self, task_type: str | None = None) -> list[str]:
        return [f"daytwo-{task_type}-1"] if task_type else list(self.PROBLEM_REGISTRY)

    def get_problem_count(self, task_type: str | None = None) -> int:
        return 1


class Orchestrator:
    _taken: ClassVar[bool] = False

    def __init__(self, results_dir: object = None) -> None:
        self.probs = ProblemRegistry()
        self.agent: Agent | None = None
        self.agent_name = "agent"
        self._gateway = Client.from_environment()
        self._tasks = tomllib.loads(Path(__file__).with_name("tasks.toml").read_text(encoding="utf-8"))
        self._kind = "mitigation"

    def register_agent(self, agent: Agent, name: str = "agent") -> None:
        self.agent, self.agent_name = agent, name

    def init_problem(self, problem_id: str) -> tuple[str, str, dict[str, str]]:
        """Any id gives this episode's incident; the id only chooses the kind of task."""
        if Orchestrator._taken:
            print("daytwo: an episode is one problem, so the client's further problems are left out.")
            raise SystemExit(0)
        Orchestrator._taken = True
        self._kind = next((kind for kind in ANSWERS if kind in problem_id), "mitigation")
        task = self._tasks[self._kind]
        description = (
            f"Service Name: {telemetry.APPLICATION}\nNamespace: {telemetry.NAMESPACE}\n\n"
            f"{sys.stdin.read()}\n\n{task['goal']}"
        )
        apis = {name: inspect.getdoc(action) or "" for name, action in ACTIONS.items()}
        return description, self._tasks["instructions"], apis | {"submit": task["submit"]}

    async def start_problem(self, max_steps: int) -> dict[str, Any]:
        if self.agent is None:
            raise RuntimeError("call register_agent before start_problem")
        started, prompt = time.monotonic(), NEXT
        history: list[dict[str, Any]] = []
        observation: str | SubmissionStatus = ""
        for _ in range(max_steps):
            reply = await self.agent.get_action(prompt)
            observation = await asyncio.to_thread(self._observe, reply or "")
            history += [{"role": "assistant", "content": reply}, {"role": "env", "content": str(observation)}]
            print(f"Agent:\n{reply}\nEnvironment:\n{str(observation)[:2000]}", flush=True)
            if isinstance(observation, SubmissionStatus):
                break
            prompt = f"{observation}\n{NEXT}"
        # The verdict and the bill are daytwo's to give, after the agent has gone.
        results = {"success": None, "steps": len(history) // 2, "in_tokens": None, "out_tokens": None}
        results |= {self._tasks[self._kind]["clock"]: round(time.monotonic() - started)}
        return {"history": history, "final_state": observation, "results": results, "framework_overhead": 0.0}

    def _observe(self, reply: str) -> str | SubmissionStatus:
        try:
            action = parse(reply)
            if action.name == "submit":
                return self._submit(action)
            if action.name not in ACTIONS:
                return f"Invalid action: {action.name}"
            return shell.bounded(ACTIONS[action.name](*action.args, **action.kwargs))
        except GrammarError as error:
            return str(error)
        except (Refused, telemetry.QueryError, OSError, TypeError, ValueError) as error:
            return f"Error: {error}"

    def _submit(self, action: Action) -> SubmissionStatus:
        given, expected = [*action.args, *action.kwargs.values()], ANSWERS[self._kind]
        if expected is None:
            if given:
                telemetry.keep_answer(self._gateway, "Mitigation", json.dumps(given, default=str))
            return SubmissionStatus.VALID_SUBMISSION
        answer = (
            given[0].strip().lower() if given and isinstance(given[0], str) else given[0] if given else None
        )
        if (
            len(given) != 1
            or not isinstance(answer, expected)
            or (expected is str and answer not in ("yes", "no"))
        ):
            raise ValueError(self._tasks[self._kind]["submit"])
        # These tasks fix nothing, so to leave in silence would claim a recovery that the agent never claimed.
        summary = f"{self._kind.capitalize()}: {json.dumps(given[0], default=str)}"[:4000]
        if answer and answer != "no":
            self._gateway.call("detect", summary=summary)
            self._gateway.call("close", disposition="escalated", summary=summary)
        else:
            self._gateway.call("close", disposition="stood_down", summary=summary)
        return SubmissionStatus.VALID_SUBMISSION
