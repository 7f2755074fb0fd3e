"""`kubectl exec` and `cp`: a command's streams and exit code, over WebSocket or SPDY."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Any

from aiohttp import web

from daytwo.gateway import limits
from daytwo.gateway.hooks import Invocation
from daytwo.gateway.looks.pods import container_in, refusing
from daytwo.gateway.transports import channels
from daytwo.gateway.transports.door import Door
from daytwo.gateway.transports.spdy import Spdy, SpdyStream
from daytwo.gateway.transports.transcripts import Transcript, Underway
from daytwo.gateway.transports.upgrades import SPDY, Line, Stream, line_for
from daytwo.platform.kube.refs import Ref
from daytwo.platform.node.container import Container
from daytwo.platform.node.shells import Ending
from daytwo.protocol.problems import Problem

_STREAMS = ("stdin", "stdout", "stderr", "error")
"""In the order of their channels."""
_TOO_MUCH_INPUT = f"Its input was cut off at the limit of {limits.STREAM_BYTES:,} bytes."


async def serve(
    door: Door, underway: Underway, request: web.Request, invocation: Invocation, pod: Ref
) -> web.StreamResponse:
    command = [word.encode(errors="replace").decode() for word in request.query.getall("command", [])]
    invocation.arguments.pop("query", None)
    invocation.arguments.update(pod=str(pod), command=command)
    if not command or not command[0] or any("\0" in word for word in command):
        raise Problem("bad_query", "Give a command, with no NUL in it: kubectl exec POD -- COMMAND.")
    container = container_in(door.sources.world, pod, request.query.get("container", ""))
    invocation.arguments["container"] = container.spec["name"]
    flags = {
        name
        for name in ("stdin", "stdout", "stderr", "tty")
        if request.query.get(name, "0").lower() not in ("0", "false")
    }
    tty = "tty" in flags
    wanted = {"error", *flags} - ({"tty", "stderr"} if tty else set())
    line = line_for(request, channels.PROTOCOLS, "v4.channel.k8s.io")
    with underway.holding(line):
        await line.open()
        async with _streams(line, wanted) as streams:
            if streams:
                await _Run(door, underway, invocation, streams).relay(container, command, tty)
        await line.close()
    return line.response


@contextlib.asynccontextmanager
async def _streams(line: Line, wanted: set[str]) -> AsyncIterator[dict[str, Stream]]:
    """Empty if the client leaves before it has opened them."""
    streams: dict[str, Stream] = {}
    opened: asyncio.Future[None] = asyncio.Future()

    def take(name: str, stream: Stream) -> None:
        if name != "stdin" or name not in wanted or name in streams:
            stream.end()
        if name in wanted:
            streams.setdefault(name, stream)
        if streams.keys() == wanted and not opened.done():
            opened.set_result(None)

    def take_spdy(stream: SpdyStream) -> None:
        take(stream.headers.get("streamtype", ""), stream)

    if line.protocol.startswith(SPDY):
        listening = asyncio.create_task(Spdy(line, take_spdy).listen())
    else:
        numbered = channels.Channels(line, len(_STREAMS))
        for name, stream in zip(_STREAMS, numbered.streams, strict=True):
            take(name, stream)
        listening = asyncio.create_task(numbered.listen())
    try:
        await asyncio.wait(
            [opened, listening], timeout=limits.SOURCE_SECONDS, return_when=asyncio.FIRST_COMPLETED
        )
        yield streams if opened.done() else {}
    finally:
        listening.cancel()
        await asyncio.wait([listening])


class _Run:
    def __init__(
        self, door: Door, underway: Underway, invocation: Invocation, streams: dict[str, Stream]
    ) -> None:
        self._door, self._underway, self._invocation, self._streams = door, underway, invocation, streams
        self._transcript = Transcript(door.calls, invocation, "stdin")
        # A command holds the session's lock, so it never waits for a client that is slow to read.
        self._outbox: asyncio.Queue[tuple[str, bytes]] = asyncio.Queue()

    async def relay(self, container: Container, command: list[str], tty: bool) -> None:
        running = asyncio.ensure_future(self._door.calls.see_through(self._run(container, command, tty)))
        name = ""
        while name != "error":
            name, data = await self._outbox.get()
            await self._streams[name].write(data)
        for stream in self._streams.values():
            await stream.finish()
        await running

    async def _run(self, container: Container, command: list[str], tty: bool) -> None:
        calls, stdin = self._door.calls, self._streams.get("stdin")
        status: dict[str, Any] = {"status": "Failure", "reason": "InternalError"}
        try:
            with self._underway.keeping(self._transcript), refusing():
                ending = await self._door.commands.run(
                    self._invocation,
                    container,
                    command,
                    stdin=self._input(stdin) if stdin else None,
                    output=self._output,
                    tty=tty,
                )
            if stdin and stdin.overflowed:
                ending = Ending(ending.code or 1, _TOO_MUCH_INPUT)
            self._transcript.record(exit_code=ending.code, stopped=ending.stopped or None)
            if ending.stopped:
                self._send("stdout" if tty else "stderr", f"\n{ending.stopped}\n".encode())
            status = _status_of(ending.code)
        except Exception as error:
            problem = calls.as_problem(error)
            status["message"] = problem.detail
            self._transcript.record_news()
            calls.refuse(self._invocation, problem)
        finally:
            self._send("error", limits.as_json({"metadata": {}, **status}).encode())

    async def _input(self, stdin: Stream) -> AsyncIterator[bytes]:
        while data := await stdin.read():
            self._transcript.sent += data
            yield data

    async def _output(self, descriptor: int, data: bytes) -> None:
        if (name := _STREAMS[descriptor]) in self._streams:
            self._transcript.show(name, data)
            self._send(name, data)

    def _send(self, name: str, data: bytes) -> None:
        if name in self._streams:
            self._outbox.put_nowait((name, data))


def _status_of(code: int) -> dict[str, Any]:
    if code == 0:
        return {"status": "Success"}
    return {
        "status": "Failure",
        "message": f"command terminated with non-zero exit code: exit status {code}",
        "reason": "NonZeroExitCode",
        "details": {"causes": [{"reason": "ExitCode", "message": str(code)}]},
    }
