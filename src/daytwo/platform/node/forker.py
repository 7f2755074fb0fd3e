"""Forks pods from a warm, single-threaded parent, so that a pod starts in milliseconds."""

import asyncio
import contextlib
import gc
import importlib
import os
import select
import signal
import socket
import subprocess
import sys
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NoReturn

from daytwo.platform.errors import WorldError
from daytwo.platform.host import enclosure, isolation, kernel
from daytwo.platform.host.kernel import Capability, Namespace
from daytwo.platform.network.addresses import is_a_pods
from daytwo.platform.node.pod import Pod, Runnable

START_FAILED = 128


@dataclass
class Process:
    pid: int
    host: str
    port: int
    key: str
    """These three are the node's line to it."""
    pod: str
    exit_code: "asyncio.Future[int]"
    killed_by_us: bool = False

    def kill(self) -> None:
        if not self.exit_code.done():
            self.killed_by_us = True
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)


class Forker:
    def __init__(self, connection: "Connection[Any, Any]", parent: subprocess.Popen[bytes] | None = None):
        self._connection, self._clean_parent = connection, parent
        self._starting: list[tuple[Pod, str, asyncio.Future[Process]]] = []
        self._running: dict[int, Process] = {}
        self._failure = ""

    def check(self) -> None:
        """Raises WorldError if the parent has died, or a pod was killed from outside the world."""
        if self._failure:
            raise WorldError(self._failure)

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

    @staticmethod
    def start_clean(module: str) -> "Forker":
        """For code that a candidate may write: a fresh interpreter, which imports this module and no more."""
        ours, theirs = Pipe()
        begin = f"import sys; sys.path[:] = {sys.path!r}; import {__name__} as m; m.serve_clean({module!r})"
        needed = Capability.SYS_ADMIN, Capability.SYS_PTRACE, Capability.NET_BIND_SERVICE
        with theirs:
            parent = subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", begin],
                env={},
                cwd="/",
                stdin=theirs.fileno(),
                preexec_fn=lambda: kernel.keep_across_exec(*needed),
            )
        return Forker(ours, parent)

    async def spawn(self, program_type: type[Runnable], pod: Pod, host: str, log: Path) -> Process:
        self.check()
        loop = asyncio.get_running_loop()
        loop.add_reader(self._connection.fileno(), self._receive)
        started: asyncio.Future[Process] = loop.create_future()
        self._starting.append((pod, host, started))
        self._connection.send((program_type, pod, host, log))
        return await asyncio.shield(started)

    def _receive(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            event, pid, number = self._connection.recv()
        except (EOFError, OSError):
            loop.remove_reader(self._connection.fileno())
            self._failure = self._failure or "the pods' parent process died"
            while self._starting:
                self._starting.pop()[2].set_exception(WorldError(self._failure))
            while self._running:  # They die with their parent.
                self._ended(next(iter(self._running)), -signal.SIGKILL)
            return
        if event == "started":
            pod, host, started = self._starting.pop(0)
            self._running[pid] = Process(pid, host, number, pod.world_key, pod.name, loop.create_future())
            started.set_result(self._running[pid])
        else:
            self._ended(pid, number)

    def _ended(self, pid: int, code: int) -> None:
        """A program that fails exits with a code. Only a signal, which is negative, can come from outside."""
        process = self._running.pop(pid)
        # Built code can crash its interpreter, but the first process of a namespace cannot SIGKILL itself.
        is_killed = code == -signal.SIGKILL if self._clean_parent else code < 0
        if is_killed and not process.killed_by_us:
            self._failure = self._failure or f"signal {-code} from outside killed the pod {process.pod}"
        if not process.exit_code.done():
            process.exit_code.set_result(code if code >= 0 else 128 - code)

    def stop(self) -> None:
        """The parent exits, and its pods die with it."""
        if not self._connection.closed:
            asyncio.get_running_loop().remove_reader(self._connection.fileno())
            self._connection.close()


def _keep_only(descriptor: int) -> None:
    os.closerange(3, descriptor)
    os.closerange(descriptor + 1, 1024)


def serve_clean(module: str) -> NoReturn:
    gc.disable()
    importlib.import_module(module)
    gc.freeze()
    gc.enable()
    _serve(Connection(os.dup(0)))


def _serve(connection: "Connection[Any, Any]") -> NoReturn:
    try:
        isolation.die_with_parent()
        os.environ.clear()  # The user's proxy and OpenTelemetry settings are not the pods'.
        for number in (signal.SIGTERM, signal.SIGHUP):  # An inherited handler would hide what ended a pod.
            signal.signal(number, signal.SIG_DFL)
        woken, wake = os.pipe2(os.O_NONBLOCK)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(wake)
        while True:
            readable, _, _ = select.select([connection.fileno(), woken], [], [])
            if woken in readable:
                os.read(woken, 4096)
                with contextlib.suppress(ChildProcessError):
                    while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                        connection.send(("exited", ended[0], os.waitstatus_to_exitcode(ended[1])))
            if connection.fileno() in readable:
                connection.send(("started", *_fork(*connection.recv())))
    finally:
        os._exit(0)


def _fork(program_type: type[Runnable], pod: Pod, host: str, log: Path) -> tuple[int, int]:
    """The listener is the node's line to the container. `host` says whose network it lies in."""
    with contextlib.ExitStack() as away:
        # Any code that holds a socket of the world's network can dial etcd with it.
        outside = None if is_a_pods(host) else away.enter_context(socket.create_server((host, 0)))
        if pod.enclosure:
            for kind in (Namespace.NET, Namespace.PID):
                away.enter_context(kernel.returning_to(kind))
            kernel.join(away.enter_context(open(pod.enclosure.network)).fileno())
            kernel.unshare(Namespace.PID)
        listener = outside or away.enter_context(socket.create_server((host, 0)))
        if pid := os.fork():
            return pid, listener.getsockname()[1]
        try:
            _become(program_type, pod, listener, log)
        finally:
            os._exit(1)


def _become(program_type: type[Runnable], pod: Pod, listener: socket.socket, log: Path) -> NoReturn:
    isolation.die_with_parent()
    signal.set_wakeup_fd(-1)
    for number in (signal.SIGINT, signal.SIGCHLD):
        signal.signal(number, signal.SIG_DFL)
    output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(output, 1)
    os.dup2(output, 2)
    _keep_only(listener.fileno())
    sys.stderr = open(os.devnull, "w")  # noqa: SIM115  A traceback would name the release's source.
    if pod.enclosure:
        try:
            enclosure.enter(pod.enclosure)
        except (OSError, ValueError) as error:
            os.write(1, f"failed to create containerd task: {error}\n".encode(errors="replace"))
            os._exit(START_FAILED)
    program_type._run_in_pod(pod, listener)
