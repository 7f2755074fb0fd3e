"""`kubectl port-forward`: connections to a pod's ports, over SPDY or the Python client's channels."""

import asyncio
import contextlib
import functools
import socket
from collections.abc import AsyncIterator, Callable, Coroutine
from dataclasses import replace
from typing import Protocol, cast

from aiohttp import web

from daytwo.gateway import limits
from daytwo.gateway.hooks import Invocation
from daytwo.gateway.looks.pods import refusing
from daytwo.gateway.transports import channels, telemetry
from daytwo.gateway.transports.door import Door, token_of
from daytwo.gateway.transports.spdy import Spdy, SpdyStream
from daytwo.gateway.transports.transcripts import Transcript, Underway
from daytwo.gateway.transports.upgrades import SPDY, Line, Stream, line_for
from daytwo.platform.kube.refs import Ref
from daytwo.protocol.problems import Problem

_PROTOCOL = "portforward.k8s.io"
_TELEMETRY = {
    Ref("pod", "observe", "prometheus-server-control-plane"): ("prometheus", 9090),
    Ref("pod", "observe", "jaeger-control-plane"): ("jaeger", 16686),
}
_LAST_WORDS_S = 1

_Connect = Callable[[int, Stream, Stream], Coroutine[None, None, None]]
"""Serves one connection to a port, given its streams for data and for an error."""


class _FarEnd(Protocol):
    async def send(self, data: bytes) -> None: ...

    async def receive(self) -> bytes: ...

    def close_sending(self) -> None: ...


class PortForwards:
    def __init__(self, door: Door, underway: Underway) -> None:
        self._door, self._underway = door, underway
        self._open = 0
        self._carried = 0

    async def serve(self, request: web.Request, invocation: Invocation, pod: Ref) -> web.StreamResponse:
        invocation.arguments["pod"] = str(pod)
        if pod not in _TELEMETRY:
            with refusing("No tunnel leads there: "):
                self._door.sources.world.shells.find(pod)
        line = line_for(request, (f"{SPDY}+{_PROTOCOL}", *channels.PROTOCOLS), _PROTOCOL)
        connect = functools.partial(self._connect, invocation, token_of(request), pod)
        if line.protocol.startswith(SPDY):
            forward = functools.partial(_over_spdy, line, connect)
        else:
            forward = functools.partial(_over_channels, line, connect, _ports_in(request))
        with self._underway.holding(line):
            await line.open()
            await forward()
            await line.close()
        return line.response

    async def _connect(
        self, opening: Invocation, token: str, pod: Ref, port: int, data: Stream, error: Stream
    ) -> None:
        calls = self._door.calls
        invocation = replace(opening, arguments={**opening.arguments, "port": port})
        self._open += 1
        try:
            if self._open > limits.TUNNELS:
                raise Problem(
                    "not_offered", f"{limits.TUNNELS} connections are open, which is the limit. Close one."
                )
            calls.authenticate(token)
            await calls.let_in(invocation)
            if pod in _TELEMETRY:
                async with _relayed(self._door, token, pod, port) as relay:
                    await _join(data, relay, lambda sent, received: None)
            else:
                await calls.see_through(self._to_pod(invocation, pod, port, data))
        except Exception as failure:
            problem = calls.as_problem(failure)
            calls.refuse(invocation, problem)
            await error.write(problem.detail.encode())
        finally:
            self._open -= 1
        await data.finish()
        await error.finish()

    async def _to_pod(self, invocation: Invocation, pod: Ref, port: int, data: Stream) -> None:
        transcript = Transcript(self._door.calls, invocation, "sent")

        def note(sent: bytes, received: bytes) -> None:
            self._carried += len(sent) + len(received)
            if transcript.size + len(sent) + len(received) > limits.STREAM_BYTES:
                raise _too_much()
            if self._carried > limits.TUNNELLED_BYTES:
                raise Problem(
                    "too_large",
                    f"Tunnels have carried {limits.TUNNELLED_BYTES:,} bytes, which is the limit. Use exec.",
                )
            transcript.sent += sent
            transcript.show("received", received)

        try:
            with self._underway.keeping(transcript), refusing():
                async with self._door.commands.tunnel(invocation, pod, port) as tunnel:
                    await _join(data, tunnel, note)
        except OSError as error:
            raise _refused(pod, port) from error
        finally:
            transcript.record_news()


def _too_much() -> Problem:
    return Problem("too_large", f"A connection carries at most {limits.STREAM_BYTES:,} bytes. Ask for less.")


def _refused(pod: Ref, port: int) -> Problem:
    return Problem(
        "source_unavailable",
        f"failed to connect to localhost:{port} inside {pod}: connection refused. Check the pod's ports.",
    )


def _port(text: str) -> int:
    return int(text) if text.isascii() and text.isdigit() and len(text) <= 5 and int(text) < 1 << 16 else 0


def _ports_in(request: web.Request) -> list[int]:
    ports = [_port(text) for value in request.query.getall("ports", []) for text in value.split(",")]
    if not 0 < len(ports) <= limits.TUNNELS or not all(ports):
        raise Problem("bad_query", f"`ports` takes 1 to {limits.TUNNELS} port numbers, such as 8080,9090.")
    return ports


async def _over_spdy(line: Line, connect: _Connect) -> None:
    """For each connection, the client opens a stream for errors and then one for data, under one id."""
    errors: dict[str, Stream] = {}

    def take(stream: SpdyStream) -> None:
        name, port = stream.headers.get("requestid", ""), _port(stream.headers.get("port", ""))
        if stream.headers.get("streamtype") == "data" and name in errors and port:
            connections.create_task(connect(port, stream, errors.pop(name)))
            return
        stream.end()
        if stream.headers.get("streamtype") == "error" and len(errors) < 2 * limits.TUNNELS:
            errors[name] = stream
        else:
            connections.create_task(stream.finish())

    async with asyncio.TaskGroup() as connections:
        await Spdy(line, take).listen()


async def _over_channels(line: Line, connect: _Connect, ports: list[int]) -> None:
    """One connection to each port. Its two channels each begin with the port's number."""
    numbered = channels.Channels(line, 2 * len(ports))
    pairs = list(zip(ports, numbered.streams[::2], numbered.streams[1::2], strict=True))
    for port, data, error in pairs:
        error.end()
        for stream in (data, error):
            await stream.write(port.to_bytes(2, "little"))
    listening = asyncio.create_task(numbered.listen())
    try:
        await asyncio.gather(*(connect(*pair) for pair in pairs))
    finally:
        listening.cancel()
        await asyncio.wait([listening])


async def _join(stream: Stream, far: _FarEnd, note: Callable[[bytes, bytes], None]) -> None:
    """Until the far end has no more to say, or the client is gone. `note` sees each piece first."""

    async def up() -> None:
        with contextlib.suppress(OSError):
            while data := await stream.read():
                note(data, b"")
                await far.send(data)
            if stream.overflowed:
                raise _too_much()
            far.close_sending()

    async def down() -> None:
        with contextlib.suppress(OSError):
            while data := await far.receive():
                note(b"", data)
                await stream.write(data)

    async def until_gone() -> None:
        await sending
        await stream.gone.wait()

    async def until_stuck() -> None:
        await stream.gone.wait()
        await asyncio.sleep(_LAST_WORDS_S)

    sending = asyncio.create_task(up())
    tasks = [asyncio.create_task(each()) for each in (down, until_gone, until_stuck)]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            task.result()
    finally:
        for task in (sending, *tasks):
            task.cancel()
        await asyncio.gather(sending, *tasks, return_exceptions=True)


class _Relay:
    def __init__(self, near: socket.socket) -> None:
        self._near, self._loop = near, asyncio.get_running_loop()

    async def send(self, data: bytes) -> None:
        await self._loop.sock_sendall(self._near, data)

    async def receive(self) -> bytes:
        return await self._loop.sock_recv(self._near, 1 << 16)

    def close_sending(self) -> None:
        self._near.shutdown(socket.SHUT_WR)


@contextlib.asynccontextmanager
async def _relayed(door: Door, token: str, pod: Ref, port: int) -> AsyncIterator[_Relay]:
    """Prometheus and Jaeger answer through the relay, which keeps world time and ledgers each request."""
    program, its_port = _TELEMETRY[pod]
    if port != its_port:
        raise _refused(pod, port)

    async def answer(request: web.BaseRequest) -> web.StreamResponse:
        return await telemetry.relay(door, program, cast(web.Request, request), request.path, "", token)

    near, far = socket.socketpair()
    with near:
        near.setblocking(False)
        server = web.Server(answer, access_log=None, max_line_size=32_000)
        await asyncio.get_running_loop().connect_accepted_socket(server, far)
        yield _Relay(near)
