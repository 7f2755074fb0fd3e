"""The candidate's parent. It bridges ports to Unix sockets, and leaves no descendant alive.

Run as a script with the standard library alone, inside the sandbox if there is one. Its argument is the
descriptor of its line to the runner: the orders come in on it, the outcome goes out, and if it closes
the candidate is killed.
"""

import contextlib
import ctypes
import functools
import json
import os
import resource
import signal
import socket
import subprocess
import sys
import threading
from typing import BinaryIO

PR_SET_PDEATHSIG = 1
PR_SET_DUMPABLE = 4
PR_SET_CHILD_SUBREAPER = 36


def pump(source: socket.socket, sink: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def relay(client: socket.socket, path: str) -> None:
    with client, socket.socket(socket.AF_UNIX) as outside, contextlib.suppress(OSError):
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        outside.connect(path)
        sending = threading.Thread(target=pump, args=(client, outside), daemon=True)
        sending.start()
        pump(outside, client)
        sending.join()


def bridge(listener: socket.socket, path: str) -> None:
    while True:
        with contextlib.suppress(OSError, RuntimeError):
            threading.Thread(target=relay, args=(listener.accept()[0], path), daemon=True).start()


def children() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError), open(f"/proc/{name}/stat", "rb") as stat:
            if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(name))
    return found


def kill(group: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    for child in children():
        with contextlib.suppress(OSError):
            os.kill(child, signal.SIGKILL)


def kill_when_dismissed(line: BinaryIO, candidate: int) -> None:
    with contextlib.suppress(OSError):
        line.read()
    kill(candidate)


def supervise(command: list[str], environment: dict[str, str], line: BinaryIO) -> dict[str, object]:
    # In the sandbox the kernel ends everything with the first process.
    die_with_us = functools.partial(ctypes.CDLL(None).prctl, PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    try:
        # Not posix_spawn, which cannot start a session in conda's Python.
        process = subprocess.Popen(
            command,
            env=environment,
            start_new_session=True,
            preexec_fn=None if os.getpid() == 1 else die_with_us,
        )
    except OSError as error:
        return {"missing": error.strerror}
    candidate = process.pid
    threading.Thread(target=kill_when_dismissed, args=(line, candidate), daemon=True).start()
    while (ended := os.wait())[0] != candidate:
        pass
    # Each orphan becomes our child, so killing children until there are none kills every descendant.
    with contextlib.suppress(ChildProcessError):
        while True:
            kill(candidate)
            os.wait()
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {"code": os.waitstatus_to_exitcode(ended[1]), "cpu_s": round(used.ru_utime + used.ru_stime, 3)}


def main() -> None:
    # A sandbox's first process gets from inside only the signals that it handles, so it handles none.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    libc = ctypes.CDLL(None)
    libc.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    libc.prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    runner = socket.socket(fileno=int(sys.argv[1]))
    runner.set_inheritable(False)
    line = runner.makefile("rb")
    orders = json.loads(line.readline())
    for port, path in orders["bridges"].items():
        listener = socket.create_server(("127.0.0.1", int(port)), backlog=512)
        threading.Thread(target=bridge, args=(listener, path), daemon=True).start()
    runner.sendall(b'{"kind": "started"}\n')
    outcome = supervise(orders["command"], orders["environment"], line)
    with contextlib.suppress(OSError):
        runner.sendall(json.dumps({"kind": "ended", **outcome}).encode() + b"\n")
    os._exit(0)


if __name__ == "__main__":
    main()
