"""Lets a tick pass after so many looks, where the desk asks for that. Seconds still count for nothing."""

from daytwo.gateway.hooks import Answer, Invocation
from daytwo.gateway.session import Session
from daytwo.platform.desk import Desk

REQUESTS_IN_A_COMMAND = 6
"""One kubectl command is one look, up to so many requests."""


class RunningClock:
    def __init__(self, desk: Desk, session: Session) -> None:
        self._desk, self._session = desk, session
        self._looks, self._tick = 0, session.tick
        self._command, self._requests = "", 0

    def count(self, invocation: Invocation, answer: Answer) -> None:
        if self._tick != self._session.tick:
            self._looks, self._tick = 0, self._session.tick
        if invocation.source and answer.status < 400:
            is_same = bool(invocation.command) and invocation.command == self._command
            self._command, self._requests = invocation.command, self._requests + 1 if is_same else 0
            self._looks += self._requests % REQUESTS_IN_A_COMMAND == 0

    def _is_due(self) -> bool:
        return self._tick == self._session.tick and 0 < self._desk.looks_in_a_tick <= self._looks

    async def before_call(self, invocation: Invocation) -> None:
        if invocation.source and self._is_due():
            async with self._session.lock:
                self._session.check_open()
                if self._is_due():
                    await self._session.advance("wait")
