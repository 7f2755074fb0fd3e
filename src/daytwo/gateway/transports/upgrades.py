"""A request that becomes a two-way line, by WebSocket or by SPDY's own upgrade, and the streams on one."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, cast

from aiohttp import WSMsgType, web

from daytwo.gateway import limits
from daytwo.protocol.problems import Problem

SPDY = "SPDY/3.1"
_SPDY_PROTOCOL = "X-Stream-Protocol-Version"
_GOODBYE_S = 5


class Line:
    """Reads empty at its end. What is written after that is dropped."""

    response: web.StreamResponse

    def __init__(self, request: web.Request, protocol: str) -> None:
        self._request, self.protocol = request, protocol

    async def open(self) -> None:
        with contextlib.suppress(ConnectionError):
            await self.response.prepare(self._request)

    async def read(self) -> bytes:
        raise NotImplementedError

    async def write(self, data: bytes) -> None:
        raise NotImplementedError

    async def close(self) -> None:
        """Nothing else may be reading."""
        raise NotImplementedError

    def cut(self) -> None:
        if transport := self._request.transport:
            transport.abort()


class WebSocketLine(Line):
    """One message for each read and write."""

    response: web.WebSocketResponse

    def __init__(self, request: web.Request, protocol: str) -> None:
        super().__init__(request, protocol)
        self.response = web.WebSocketResponse(
            protocols=[protocol], compress=False, timeout=_GOODBYE_S, max_msg_size=2 * limits.STREAM_BYTES
        )

    async def read(self) -> bytes:
        with contextlib.suppress(ConnectionError, RuntimeError):
            while (message := await self.response.receive()).type in (WSMsgType.BINARY, WSMsgType.TEXT):
                if message.data:
                    return message.data.encode() if isinstance(message.data, str) else bytes(message.data)
        return b""

    async def write(self, data: bytes) -> None:
        with contextlib.suppress(ConnectionError, RuntimeError):
            await self.response.send_bytes(data)

    async def close(self) -> None:
        with contextlib.suppress(ConnectionError, RuntimeError):
            await self.response.close()


class _Inflow(asyncio.StreamReader):
    """Takes the place of aiohttp's parser on a connection that no longer speaks HTTP."""

    def feed_data(self, data: Any) -> Any:
        super().feed_data(data)
        return False, b""


class RawLine(Line):
    """The connection's own bytes, after a reply of 101 with these headers."""

    def __init__(self, request: web.Request, protocol: str, headers: dict[str, str]) -> None:
        super().__init__(request, protocol)
        self.response = web.StreamResponse(status=101, headers=headers)
        self.response.force_close()
        self._inflow = _Inflow()

    async def open(self) -> None:
        if (transport := self._request.transport) is None:
            return self._inflow.feed_eof()
        self._inflow.set_transport(transport)
        self._request.protocol.set_parser(cast(Any, self._inflow))
        return await super().open()

    async def read(self) -> bytes:
        return await self._inflow.read(1 << 16)

    async def write(self, data: bytes) -> None:
        with contextlib.suppress(ConnectionError):
            await self._request.writer.write(data)

    async def close(self) -> None:
        # The client hangs up first, or a reset could overtake what it has not read yet.
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_GOODBYE_S):
                while await self.read():
                    pass


def line_for(request: web.Request, over_websocket: Sequence[str], over_spdy: str) -> Line:
    """Not yet open, so that the request can still be refused."""

    def offered(header: str) -> list[str]:
        return [each.strip() for value in request.headers.getall(header, []) for each in value.split(",")]

    if request.headers.get("Upgrade", "").upper() == SPDY and over_spdy in offered(_SPDY_PROTOCOL):
        headers = {"Connection": "Upgrade", "Upgrade": SPDY, _SPDY_PROTOCOL: over_spdy}
        return RawLine(request, f"{SPDY}+{over_spdy}", headers)
    for protocol in offered("Sec-WebSocket-Protocol"):
        if protocol in over_websocket and (line := WebSocketLine(request, protocol)).response.can_prepare(
            request
        ):
            return line
    raise Problem(
        "bad_query",
        f"This needs an upgrade: to WebSocket with {' or '.join(over_websocket)}, or to {SPDY} with "
        f"{over_spdy}. kubectl and the Kubernetes clients ask for one.",
    )


class Stream:
    """One of several that share a line. It takes in a bounded number of bytes, and so never blocks them."""

    def __init__(self, send: Callable[[bytes], Awaitable[None]]) -> None:
        self._send = send
        self._inbox: asyncio.Queue[bytes] = asyncio.Queue()
        self._taken = 0
        self._ended = False
        self.overflowed = False
        self.gone = asyncio.Event()
        """The client reads it no more."""

    def feed(self, data: bytes) -> None:
        if data and not self._ended:
            self._taken += len(data)
            self.overflowed = self._taken > limits.STREAM_BYTES
            self.end() if self.overflowed else self._inbox.put_nowait(data)

    def end(self) -> None:
        """No more is taken in."""
        if not self._ended:
            self._ended = True
            self._inbox.put_nowait(b"")

    def lose(self) -> None:
        self.end()
        self.gone.set()

    async def read(self) -> bytes:
        return b"" if self._ended and self._inbox.empty() else await self._inbox.get()

    async def write(self, data: bytes) -> None:
        if data and not self.gone.is_set():
            await self._send(data)

    async def finish(self) -> None:
        """No more is written, where the protocol has a way to say so."""
