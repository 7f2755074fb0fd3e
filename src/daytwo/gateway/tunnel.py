"""One connection into a pod, cut into exchanges so that each can be watched like a command.

An exchange begins when the client sends, and ends when the server has answered and is at rest. Its answer
is held back until the witness has looked and any tick has passed.
"""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable

from daytwo.protocol.problems import Problem

EXCHANGE_SECONDS = 30
EXCHANGE_BYTES = 4_000_000
_QUIET_S = 0.005
_FAREWELL_S = 1.0
"""How long a server has to finish with what a client sent before it hung up."""

Watch = Callable[[Callable[[], Awaitable[None]]], Awaitable[None]]


class Tunnel:
    """`send` and `receive` raise Problem when the tunnel was cut."""

    def __init__(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        watch: Watch,
        is_busy: Callable[[], Awaitable[bool]],
    ) -> None:
        self._reader, self._writer, self._watch, self._is_busy = reader, writer, watch, is_busy
        self._outgoing, self._held, self._ready = bytearray(), bytearray(), bytearray()
        self._is_holding = self._client_is_done = self._server_is_done = self._is_abandoned = False
        self._failure: Exception | None = None
        self._news = asyncio.Event()
        self._deadline: asyncio.Timeout | None = None
        self._exchanging: asyncio.Task[None] | None = None
        self._listening = asyncio.create_task(self._listen())

    async def send(self, data: bytes) -> None:
        self._outgoing += data
        self._announce()
        if self._outgoing and self._exchanging is None and self._failure is None:
            self._exchanging = asyncio.create_task(self._exchange_all())
        await self._until(lambda: not self._outgoing or self._failure)
        if self._failure:
            raise self._failure

    async def receive(self) -> bytes:
        """Empty at the end."""
        await self._until(
            lambda: self._ready or self._failure or (self._server_is_done and self._exchanging is None)
        )
        if self._failure and not self._ready:
            raise self._failure
        data, self._ready = bytes(self._ready), bytearray()
        self._announce()
        return data

    def close_sending(self) -> None:
        self._client_is_done = True
        self._pass_on_the_end()

    async def close(self) -> None:
        """Returns when all that went through it has been judged."""
        self.close_sending()
        self._is_abandoned = True
        self._hurry()
        try:
            if self._exchanging:
                await asyncio.shield(self._exchanging)
        finally:
            self._listening.cancel()
            self._writer.close()
        if self._failure and not isinstance(self._failure, Problem):
            raise self._failure

    def _announce(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    async def _until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._news.wait()

    def _pass_on_the_end(self) -> None:
        if self._client_is_done and not self._outgoing:
            with contextlib.suppress(OSError):
                self._writer.write_eof()

    def _hurry(self) -> None:
        if self._is_abandoned and self._deadline and not self._deadline.expired():
            soon = asyncio.get_running_loop().time() + _FAREWELL_S
            self._deadline.reschedule(min(soon, self._deadline.when() or soon))

    async def _listen(self) -> None:
        with contextlib.suppress(OSError):
            while data := await self._reader.read(1 << 16):
                (self._held if self._is_holding else self._ready).extend(data)
                self._announce()
                await self._until(
                    lambda: len(self._held if self._is_holding else self._ready) <= EXCHANGE_BYTES
                )
        self._server_is_done = True
        self._announce()

    async def _exchange_all(self) -> None:
        try:
            while self._outgoing and not self._server_is_done:
                await self._watch(self._exchange)
                if self._failure:
                    break
                self._ready += self._held
                self._held, self._is_holding = bytearray(), False
                self._announce()
        except Exception as failure:
            self._failure = failure
        finally:
            if self._failure:
                self._writer.transport.abort()
            self._outgoing.clear()
            self._exchanging = None
            self._announce()

    async def _exchange(self) -> None:
        self._is_holding = True
        try:
            async with asyncio.timeout(EXCHANGE_SECONDS) as self._deadline:
                self._hurry()
                await self._talk()
        except TimeoutError:
            self._cut(f"A server has {EXCHANGE_SECONDS} s to answer what a tunnel sends it. Ask for less.")
        except asyncio.CancelledError:
            self._cut("The connection passed a limit.")
            raise
        finally:
            self._deadline = None

    def _cut(self, reason: str) -> None:
        self._failure = Problem("too_large", reason)
        self._writer.transport.abort()

    async def _talk(self) -> None:
        heard = 0
        while True:
            if self._outgoing:
                data, self._outgoing, heard = bytes(self._outgoing), bytearray(), len(self._held)
                with contextlib.suppress(OSError):
                    self._writer.write(data)
                    self._pass_on_the_end()
                    await self._writer.drain()
                self._announce()
            await self._until(lambda: self._outgoing or len(self._held) > heard or self._server_is_done)  # noqa: B023
            if (size := len(self._held)) > EXCHANGE_BYTES:
                return self._cut(f"One answer may have {EXCHANGE_BYTES:,} bytes. Ask for less.")
            if self._outgoing:
                continue
            await asyncio.sleep(_QUIET_S)
            if not await self._is_busy() and not self._outgoing and len(self._held) == size:
                return None
