"""Gives each pod its share of a tick's work."""

from collections.abc import Callable
from typing import Any

from daytwo.platform.app import Premises
from daytwo.platform.node.container import Container


class Turns:
    def __init__(self, premises: Premises) -> None:
        self._nodes, self._proxy, self._clock = premises.nodes, premises.proxy, premises.clock
        self._held: dict[int | None, list[str]] = {}
        """By process."""

    async def give(self, order: Callable[[Container], Any] = lambda container: 0) -> None:
        """One pod after another, so that every run of a seed goes the same way."""
        path = f"/-/tick?tick={self._clock.tick}"
        for container in sorted(self._nodes.running(), key=order):
            if (
                container.program
                and container.is_up
                and (answer := await self._nodes.ask(container, path, self._proxy.moment()))
            ):
                self._held[container.pid] = answer["holding"]

    def held_in_memory(self) -> set[str]:
        """By the processes that still run, as of their last turns."""
        return {item for container in self._nodes.running() for item in self._held.get(container.pid, ())}
