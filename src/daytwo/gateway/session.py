"""The candidate's time in one episode: the one owner of where it stands, from the brief to the end."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Literal

from daytwo.gateway import limits
from daytwo.gateway.view import WorldView
from daytwo.protocol.problems import Problem
from daytwo.record.entries import Begin, Closed, HarnessError
from daytwo.record.ledger import Ledger


class Session:
    def __init__(self, world: WorldView, ledger: Ledger) -> None:
        self._world, self.ledger = world, ledger
        self.lock = asyncio.Lock()
        """Held while the clock moves, and while a change is planned or made."""
        self.closed = asyncio.Event()
        self.exhausted = asyncio.Event()
        self.limit_reason = ""
        self.brief = ""
        self.said: list[dict[str, Any]] = []
        self.pages: set[str] = set()
        """The keys of those that it sent through the pager, and has not resolved."""
        self.before_tick: list[Callable[[], Awaitable[None]]] = []
        self._phase: Literal["open", "over", "finished"] = "open"
        self.turn_page: Callable[[], Awaitable[bool]] | None = None
        """In a shift: runs the window, and says whether another page has begun."""
        self.requests = self.shown = 0
        """On this page: the candidate's requests, and the characters that they came to."""
        self.settled = asyncio.Event()
        """Clear between a close and what follows it."""
        self.settled.set()
        self._first_tick = 0
        self._notices: list[str] = []

    @property
    def tick(self) -> int:
        return self._world.clock.tick

    @property
    def now(self) -> float:
        return self._world.clock.now

    @property
    def is_over(self) -> bool:
        return self._phase != "open"

    @property
    def is_recording(self) -> bool:
        return self._phase != "finished" and not self.exhausted.is_set()

    def begin(self, brief: str) -> None:
        self._first_tick, self.brief, self._phase = self.tick, brief, "open"
        self.requests = self.shown = 0
        self.said, self.pages = [], set()
        self.ledger.append(
            "gateway",
            Begin(
                brief=brief,
                alerts=self._world.alerts(),
                browsing_minutes=self._world.clock.minutes - self.tick,
            ),
        )

    def check_open(self) -> None:
        if self.is_over:
            raise Problem("closed", "The episode is closed. Nothing more is needed: exit.")
        if self.exhausted.is_set():
            raise Problem("limit_reached", f"The episode is over: {self.limit_reason}.")

    async def advance(self, reason: Literal["wait", "effect"]) -> None:
        """Hold the lock."""
        for hook in self.before_tick:
            await hook()
        await self._world.advance(reason)
        if self.tick - self._first_tick > limits.TICKS:
            self.exhaust(f"the candidate used more than {limits.TICKS} ticks")

    def notify(self, news: str) -> None:
        """The candidate gets it with its next tool reply."""
        self._notices.append(news)

    def take_notices(self) -> list[str]:
        notices, self._notices = self._notices, []
        return notices + [f"In the channel, {each}" for each in self._world.desk.channel.take_unread()]

    def exhaust(self, reason: str) -> None:
        self.limit_reason = self.limit_reason or reason
        self.exhausted.set()

    def fail(self, message: str) -> None:
        """Ends the candidate's time over a failure of the harness."""
        self.ledger.append("gateway", HarnessError(message=message))
        self.exhaust("the harness failed")

    def shut(self) -> None:
        """No more calls are let in. Those under way still reach the ledger."""
        self._phase = "over"

    async def close(self, actor: str, closing: Closed) -> bool:
        """Whether another page has begun."""
        self.shut()
        self.ledger.append(actor, closing)
        self.settled.clear()
        try:
            if self.turn_page and not self.exhausted.is_set() and await self.turn_page():
                return True
        finally:
            self.settled.set()
        self.closed.set()
        return False

    def finish(self) -> None:
        self._phase = "finished"
