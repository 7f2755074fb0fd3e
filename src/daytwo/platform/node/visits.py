"""Runs a command in a container, and carries its input and output."""

import asyncio
import contextlib
import json
import os
import socket
import subprocess
import termios
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from daytwo.platform.errors import WorldError
from daytwo.platform.host import isolation, kernel, visit
from daytwo.platform.host.kernel import Capability
from daytwo.platform.node import root_files
from daytwo.platform.node.container import Container
from daytwo.platform.node.disks import LARGEST_MIB, Disks
from daytwo.platform.node.inputs import MissingInputError
from daytwo.platform.node.runtime import KILLED, Runtime

Output = Callable[[int, bytes], Awaitable[None]]
MOST_SECONDS, MOST_PROBE_SECONDS = 30, 5
MOST_OUTPUT_BYTES = 4_000_000
MOST_STORED_MIB = 1024
"""In all of a world's pods and claims. Past it a command can delete files, and write to none."""
_JOINED = ("net", "uts", "ipc", "pid", "mnt")
_CHUNK_BYTES = 1 << 16


@dataclass(frozen=True)
class Ending:
    code: int
    stopped: str = ""
    """The limit that stopped it, as a sentence."""


def _stopped(why: str) -> Ending:
    return Ending(KILLED, f"The command was stopped: {why}.")


class _Streams:
    """A command's three standard descriptors, and our ends of them."""

    def __init__(self, tty: bool) -> None:
        if tty:
            ours, theirs = os.openpty()
            termios.tcsetwinsize(ours, (40, 160))
            self.theirs, self.input, self.outputs = [theirs] * 3, os.dup(ours), {1: ours}
        else:
            (reading, self.input), out, err = os.pipe(), os.pipe(), os.pipe()
            self.theirs, self.outputs = [reading, out[1], err[1]], {1: out[0], 2: err[0]}
        self._tty, self._printed = tty, 0
        for descriptor in (self.input, *self.outputs.values()):
            os.set_blocking(descriptor, False)

    async def feed(self, chunks: AsyncIterator[bytes] | None) -> None:
        loop = asyncio.get_running_loop()
        with contextlib.suppress(OSError):  # It reads no more.
            while chunks and (chunk := await anext(chunks, None)) is not None:
                while chunk:
                    await _until_ready(self.input, loop.add_writer, loop.remove_writer)
                    chunk = chunk[os.write(self.input, chunk) :]
            if self._tty:
                os.write(self.input, b"\x04")
        self.close_input()

    async def drain(self, channel: int, output: Output, on_flood: Callable[[], object]) -> None:
        loop, descriptor = asyncio.get_running_loop(), self.outputs[channel]
        while True:
            await _until_ready(descriptor, loop.add_reader, loop.remove_reader)
            try:
                chunk = os.read(descriptor, _CHUNK_BYTES)
            except BlockingIOError:
                continue
            except OSError:  # So a terminal says that its other end has closed.
                return
            if not chunk:
                return
            room, self._printed = MOST_OUTPUT_BYTES - self._printed, self._printed + len(chunk)
            if room > 0:
                await output(channel, chunk[:room])
            if self.is_flooded:
                on_flood()

    @property
    def is_flooded(self) -> bool:
        return self._printed > MOST_OUTPUT_BYTES

    def close_input(self) -> None:
        if self.input >= 0:
            os.close(self.input)
            self.input = -1

    def close(self) -> None:
        self.close_input()
        for descriptor in self.outputs.values():
            os.close(descriptor)


async def _until_ready(
    descriptor: int, watch: Callable[..., object], forget: Callable[[int], object]
) -> None:
    ready = asyncio.Event()
    watch(descriptor, ready.set)
    try:
        await ready.wait()
    finally:
        forget(descriptor)


@dataclass(frozen=True)
class Visits:
    runtime: Runtime
    disks: Disks
    folder: Path
    """All disks lie under it."""

    async def run(
        self,
        container: Container,
        command: Sequence[str],
        stdin: AsyncIterator[bytes] | None,
        output: Output,
        *,
        tty: bool = False,
        more_env: dict[str, str] | None = None,
        is_probe: bool = False,
    ) -> Ending:
        """A probe's command sees every file read-only."""
        with contextlib.ExitStack() as held:
            try:
                first = await self.runtime.first_process(container)
                namespaces = [
                    held.enter_context(open(f"/proc/{first}/ns/{kind}")).fileno() for kind in _JOINED
                ]
            except (OSError, MissingInputError):
                return _stopped("its container cannot be entered")
            has_room = self.disks.used_under(self.folder) < MOST_STORED_MIB << 20
            mounted = [f"/{mount['mountPath']}" for mount in container.spec.get("volumeMounts", [])]
            terminal = {"TERM": "xterm", "PS1": r"\u@\h:\w\$ "} if tty else {}
            order = {
                "namespaces": namespaces,
                "command": list(command) or ["sh"],
                "env": root_files.base_environment(container) | terminal | container.env | (more_env or {}),
                "folder": container.spec.get("workingDir", root_files.HOME),
                "tty": tty,
                "read_only": ["/", *mounted] if is_probe else [],
                "seconds": MOST_PROBE_SECONDS if is_probe else MOST_SECONDS,
                "largest_file": (LARGEST_MIB + 1) << 20 if has_room else 0,
            }
            streams = held.enter_context(contextlib.closing(_Streams(tty)))
            return await _carry_out(order, namespaces, streams, stdin, output)


async def _carry_out(
    order: object,
    namespaces: list[int],
    streams: _Streams,
    stdin: AsyncIterator[bytes] | None,
    output: Output,
) -> Ending:
    ours, theirs = socket.socketpair()
    with theirs:
        parent = subprocess.Popen(
            [*isolation.bare_python(visit.__name__, "main()"), str(theirs.fileno())],
            env={},
            cwd="/",
            stdin=streams.theirs[0],
            stdout=streams.theirs[1],
            stderr=streams.theirs[2],
            pass_fds=[theirs.fileno(), *namespaces],
            preexec_fn=lambda: kernel.keep_across_exec(Capability.SYS_ADMIN, Capability.SYS_CHROOT),
        )
    for descriptor in set(streams.theirs):
        os.close(descriptor)
    reader, writer = await asyncio.open_unix_connection(sock=ours)
    writer.write(f"{json.dumps(order)}\n".encode())
    feeding = asyncio.create_task(streams.feed(stdin))
    draining = [
        asyncio.create_task(streams.drain(each, output, writer.write_eof)) for each in streams.outputs
    ]
    try:
        result, *_ = await asyncio.gather(reader.read(), *draining)
    finally:
        writer.close()  # If it still runs, that stops it.
        for task in (feeding, *draining):
            task.cancel()
        await asyncio.gather(feeding, *draining, asyncio.to_thread(parent.wait), return_exceptions=True)
    if not result:
        raise WorldError(f"the parent of a command in a pod ended with code {parent.returncode}")
    told = json.loads(result)
    if streams.is_flooded:
        return _stopped(f"it printed more than {MOST_OUTPUT_BYTES:,} bytes")
    return _stopped(told["stopped"]) if told["stopped"] else Ending(told["code"])
