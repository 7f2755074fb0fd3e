"""Forks pods from a warm, single-threaded parent, so that a pod starts in milliseconds."""

import asyncio
import contextlib
import gc
import os
import select
import signal
import socket
import sys
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NoReturn

from daytwo.shop import program
from daytwo.shop.pod import Pod
from daytwo.world import isolation
from daytwo.world.errors import WorldError


@dataclass(frozen=True)
class Process:
    pid: int
    port: int
    exit_code: "asyncio.Future[int]"

    def kill(self) -> None:
        if not self.exit_code.done():
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)


class Forker:
    def __init__(self, connection: "Connection[Any, Any]") -> None:
        self._connection = connection
        self._starting: list[asyncio.Future[Process]] = []
        self._running: dict[int, Process] = {}

    @staticmethod
    def start() -> "Forker":
        """Call it before any thread exists, and after the modules of the pods' programs are imported."""
        ours, theirs = Pipe()
        gc.freeze()  # A collection would touch, and so copy, every shared page.
        if os.fork() == 0:
            _keep_only(theirs.fileno())
            _serve(theirs)
        theirs.close()
        return Forker(ours)

    async def spawn(self, program_type: type[program.Program], pod: Pod, host: str, log: Path) -> Process:
        loop = asyncio.get_running_loop()
        loop.add_reader(self._connection.fileno(), self._receive)
        started: asyncio.Future[Process] = loop.create_future()
        self._starting.append(started)
        self._connection.send((program_type, pod, host, log))
        return await asyncio.shield(started)

    def _receive(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            event, pid, number = self._connection.recv()
        except (EOFError, OSError):
            loop.remove_reader(self._connection.fileno())
            while self._starting:
                self._starting.pop().set_exception(WorldError("the pods' parent process died"))
            return
        if event == "started":
            self._running[pid] = Process(pid, number, loop.create_future())
            self._starting.pop(0).set_result(self._running[pid])
        elif not (exit_code := self._running.pop(pid).exit_code).done():
            exit_code.set_result(number)

    def stop(self) -> None:
        """The parent exits, and its pods die with it."""
        if not self._connection.closed:
            asyncio.get_running_loop().remove_reader(self._connection.fileno())
            self._connection.close()


def _keep_only(descriptor: int) -> None:
    os.closerange(3, descriptor)
    os.closerange(descriptor + 1, 1024)


def _serve(connection: "Connection[Any, Any]") -> NoReturn:
    try:
        isolation.die_with_parent()
        os.environ.clear()  # The user's proxy and OpenTelemetry settings are not the pods'.
        woken, wake = os.pipe2(os.O_NONBLOCK)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(wake)
        while True:
            readable, _, _ = select.select([connection.fileno(), woken], [], [])
            if woken in readable:
                os.read(woken, 4096)
                with contextlib.suppress(ChildProcessError):
                    while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                        code = os.waitstatus_to_exitcode(ended[1])
                        connection.send(("exited", ended[0], code if code >= 0 else 128 - code))
            if connection.fileno() in readable:
                connection.send(("started", *_fork(*connection.recv())))
    finally:
        os._exit(0)


def _fork(program_type: type[program.Program], pod: Pod, host: str, log: Path) -> tuple[int, int]:
    with socket.create_server((host, 0)) as listener:
        if pid := os.fork():
            return pid, listener.getsockname()[1]
        try:
            isolation.die_with_parent()
            signal.set_wakeup_fd(-1)
            output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
            os.dup2(output, 1)
            os.dup2(output, 2)
            _keep_only(listener.fileno())
            sys.stderr = open(os.devnull, "w")  # noqa: SIM115  A traceback would name the release's source.
            program.run(program_type, pod, listener)
        finally:
            os._exit(1)
