"""The live track: each sample is an episode, which Inspect's solver works through the gateway's tools."""

import functools
import time
from dataclasses import dataclass
from pathlib import Path

from anyio import CancelScope, Event, to_thread
from inspect_ai import Task, task
from inspect_ai.agent import AgentState, as_solver, react
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver

from daytwo import api
from daytwo.candidates import agent
from daytwo.incidents.generator.ids import pages_of
from daytwo.inspect_tasks.tools import gateway_tools
from daytwo.record.header import BENCHMARK_VERSION

MESSAGES_A_PAGE = 200


@dataclass(frozen=True)
class _Open:
    episode: api.Episode
    closed: Event


_OPEN: dict[str, _Open] = {}
"""By the sample's uuid. A live world cannot go in Inspect's store, which is written to the log."""


@task
def live(
    only: str | list[str] | None = None,
    sets: str | list[str] | None = None,
    seed: int | None = None,
    out: str = "runs",
    tier: str | None = None,
    count: int | None = None,
    split: str | None = None,
    level: int | None = None,
) -> Task:
    """Live incidents under the `full` protocol. Each episode's record is kept in a run folder under `out`."""
    episodes = api.episodes(
        only=only or (), sets=sets or (), tier=tier, count=count, split=split, seed=seed, level=level
    )
    return Task(
        dataset=[Sample(id=name, input="The brief takes this place.") for name in episodes],
        setup=_stage(seed, out),
        solver=_respond(),
        scorer=scorecard(),
        cleanup=_stop_world,
        version=BENCHMARK_VERSION,
        message_limit=MESSAGES_A_PAGE * max(map(pages_of, episodes)),
        max_samples=2,
        fail_on_error=False,
    )


@solver
def _stage(seed: int | None, out: str) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        name, *faults = str(state.sample_id).split("+")
        opening = functools.partial(
            api.open_episode,
            name,
            faults=faults,
            seed=None if seed is None else seed + state.epoch - 1,
            out=Path(out, f"{time.strftime('%Y%m%d-%H%M%S')}-inspect-{state.uuid}"),
            name=f"inspect:{state.model}",
        )
        with CancelScope(shield=True):  # or a world that boots during a cancellation would have no owner
            _OPEN[state.uuid] = opened = _Open(await to_thread.run_sync(opening), Event())
        state.user_prompt.text = opened.episode.brief
        state.tools = gateway_tools(opened.episode, opened.closed)
        return state

    return solve


@solver
def _respond() -> Solver:
    prompt = Path(agent.__file__).with_name("prompt.md").read_text(encoding="utf-8")

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        async def go_on(progress: AgentState) -> bool | str:
            if _OPEN[state.uuid].closed.is_set():
                return False
            return bool(progress.output.message.tool_calls) or "Call a tool. If you are done, call `close`."

        responder = react(
            prompt=prompt, tools=state.tools, submit=False, on_continue=go_on, truncation="auto"
        )
        return await as_solver(responder)(state, generate)

    return solve


@scorer(metrics={"*": [mean(), stderr()]})
def scorecard() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        if state.uuid not in _OPEN:
            raise api.UsageError("this episode's world has gone. Grade its record with `daytwo grade`.")
        episode = _OPEN[state.uuid].episode
        card = await to_thread.run_sync(episode.finish)
        values = {
            "right_call": card.right_call,
            "passed": card.passed,
            "fatal": card.fatal,
            "error": card.outcome == "error",
        }
        return Score(
            value={name: int(bool(value)) for name, value in values.items()},
            answer=card.outcome,
            explanation=card.reason,
            metadata={"record": str(episode.folder), "scorecard": card.model_dump(mode="json")},
        )

    return score


async def _stop_world(state: TaskState) -> None:
    if opened := _OPEN.pop(state.uuid, None):
        with CancelScope(shield=True):
            await to_thread.run_sync(opened.episode.close)
