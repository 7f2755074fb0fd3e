"""A task is a row of the pool. Each rollout of it gets a fresh world of the same Scenario."""

import os
from collections.abc import Iterator

import verifiers.v1 as vf
from daytwo_pool import PoolError, connect, describe
from verifiers.v1.harnesses.null import NullHarnessConfig

from daytwo_verifiers.toolset import Seat, Tools


class DaytwoConfig(vf.TasksetConfig):
    socket: str = "daytwo.sock"
    """Where `daytwo pool` listens."""
    split: str | None = None
    """train or test. By default, the pool's own."""


class Row(vf.TaskData):
    """It does not name the episode, whose id tells the cause."""

    seed: int
    split: str | None
    row: int


class Incident(vf.Task[Row, Seat]):
    seat: Seat | None = None
    """Set on one rollout's own copy, since a group shares the task."""

    @property
    def key(self) -> str:
        return f"{self.data.seed}/{self.data.split or 'default'}/{self.data.row}"

    async def setup(self, trace: vf.Trace) -> None:
        seat, self.seat = self.seat, None
        if seat is None:
            raise ValueError("a world is played once. Retry with --env.retries, which stages a fresh one.")
        trace.state.socket, trace.state.episode = seat.socket, seat.episode

    @vf.stop
    async def episode_over(self, trace: vf.Trace) -> bool:
        return trace.state.done

    @vf.reward
    async def daytwo(self, trace: vf.Trace) -> float:
        async with connect(trace.state.socket) as ask:
            verdict = await ask("finish", episode=trace.state.episode)
        trace.info["daytwo"] = verdict
        if verdict["error"]:
            raise PoolError(verdict["error"])
        return float(verdict["reward"])


class DaytwoTaskset(vf.Taskset[Incident, DaytwoConfig]):
    @classmethod
    def toolsets(cls, config: DaytwoConfig) -> list[vf.Toolset]:
        return [Tools(vf.SharedToolsetConfig())]

    def load(self) -> Iterator[Incident]:
        config = self.config
        about = describe(config.socket, config.split)
        for row in range(about["rows"]):
            data = Row(system_prompt=about["prompt"], seed=about["seed"], split=config.split, row=row)
            yield Incident(data, config.task)


class DaytwoEnvConfig(vf.EnvConfig):
    agent: vf.AgentConfig = vf.AgentConfig(
        harness=NullHarnessConfig(id="null"), runtime=vf.SubprocessConfig(), max_turns=200
    )
    """A plain loop of tool calls, on this machine."""


class DaytwoEnv(vf.Env[DaytwoEnvConfig]):
    def __init__(self, config: DaytwoEnvConfig) -> None:
        super().__init__(config)
        if self._harnesses["agent"].EXECUTES_CODE and isinstance(config.agent.runtime, vf.SubprocessConfig):
            raise ValueError(
                "this harness would give the policy a shell on the pool's machine, where it can read the "
                "answer. Keep the `null` harness, which has the pool's sealed shell, or use a container."
            )

    async def run(self, task: Incident, agents: vf.Agents) -> None:
        socket, row = os.path.abspath(self.taskset.config.socket), task.data
        # However the rollout ends, leaving this block frees its world.
        async with connect(socket) as ask:
            if (await ask("describe", split=row.split))["seed"] != row.seed:
                raise PoolError(f"the pool has other rows now. Start it with --seed {row.seed}.")
            begun = await ask("reset", row=row.row, split=row.split)
            rollout = task.with_data(prompt=begun["brief"])
            rollout.seat = Seat(socket=socket, episode=begun["episode"])
            await agents.agent.run(rollout)
