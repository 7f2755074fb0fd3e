"""Feeds the executor one step at a time. If it dies, a new one asks the source how far it got."""

import asyncio
import json
import pickle
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import daytwo
from daytwo.gateway.hooks import Death
from daytwo.gateway.plans.plan import Step
from daytwo.platform.access import Access
from daytwo.platform.errors import DEADLINE_S, WorldError


@dataclass(frozen=True)
class Progress:
    done: int
    """How many steps took effect."""
    error: str = ""
    died: bool = False


class Executor:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._process: asyncio.subprocess.Process | None = None
        self._doomed = self._died_unbidden = False

    def check(self) -> None:
        """Raises WorldError if it has died, and no injected fault killed it."""
        if self._died_unbidden or (
            self._process and self._process.returncode is not None and not self._doomed
        ):
            raise WorldError("the executor died, and no injected fault killed it")

    async def start(self) -> asyncio.subprocess.Process:
        """Returns as soon as the process exists; it loads while the candidate investigates."""
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "daytwo.gateway.executor"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env={"PYTHONPATH": ":".join([str(Path(daytwo.__file__).parents[1]), *filter(None, sys.path)])},
        )
        assert self._process.stdin
        self._process.stdin.write(pickle.dumps(self._access))
        return self._process

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            process.stdin.close()
            await process.wait()

    async def run(self, effect: str, steps: list[Step], death: Callable[[int], Death | None]) -> Progress:
        for index, step in enumerate(steps):
            order = {"effect": effect, "index": index, "source": step.source, "work": step.work}
            report = await self._exchange({**order, "ask": False, "death": death(index)})
            if report is None:
                report = await self._exchange({**order, "ask": True})
                if report is None or "error" in report:
                    raise WorldError(f"the outcome of {effect} could not be established: {report}")
                return Progress(index + report["arrived"], died=True)
            if not report["arrived"]:
                return Progress(index, report["error"])
        return Progress(len(steps))

    async def _exchange(self, order: dict[str, Any]) -> dict[str, Any] | None:
        """None if the executor died before it answered."""
        process = self._process or await self.start()
        assert process.stdin and process.stdout
        self._doomed = bool(order.get("death")) and process.returncode is None
        process.stdin.write(json.dumps(order).encode() + b"\n")
        try:
            line = await asyncio.wait_for(process.stdout.readline(), DEADLINE_S)
        except TimeoutError:
            process.kill()
            line = b""
        if not line:
            self._died_unbidden |= not self._doomed
            await self.stop()
            return None
        self._doomed = False
        report: dict[str, Any] = json.loads(line)
        return report
