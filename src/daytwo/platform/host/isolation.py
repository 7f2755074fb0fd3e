"""Puts a world in namespaces of its own where the kernel allows, and sees that nothing outlives it."""

import contextlib
import fcntl
import functools
import os
import signal
import socket
import struct
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

from daytwo.platform.host import kernel
from daytwo.platform.host.kernel import Mounting, Namespace, Setting

SIOCSIFFLAGS, IFF_UP_LOOPBACK_RUNNING = 0x8914, 0x49
WORLD_USER = 1000
"""Not 0, which Postgres refuses."""


def bare_python(module: str, call: str) -> list[str]:
    """A command that calls into one of our modules, with nothing else loaded and no setting read."""
    top = str(Path(__file__).parents[3])
    return [
        sys.executable,
        "-I",
        "-S",
        "-c",
        f"import sys; sys.path += [{top!r}]; import {module} as m; m.{call}",
    ]


def die_with_parent() -> None:
    """The signal comes when the thread that spawned this process ends, so spawn from the main thread."""
    kernel.prctl(Setting.PARENT_DEATH_SIGNAL, signal.SIGKILL)


def is_first_process() -> bool:
    """The kernel then ends every other process of the world when this one ends."""
    return os.getpid() == 1


@functools.cache
def refusal() -> str | None:
    """Why a world cannot have namespaces here, with the fix; None when it can."""
    if os.environ.get("DAYTWO_NAMESPACES") == "0":
        return "DAYTWO_NAMESPACES=0 turns namespaces off; unset it to seal episodes"
    trial = subprocess.run(bare_python(__name__, "enter(True)"), capture_output=True, text=True, check=False)
    if trial.returncode == 0:
        return None
    cause = (trial.stderr.strip().splitlines() or ["no reason given"])[-1]
    return (
        f"the kernel refuses user namespaces ({cause}). On Ubuntu 24.04, run "
        "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`; in Docker, add "
        "`--security-opt seccomp=unconfined --security-opt apparmor=unconfined "
        "--security-opt systempaths=unconfined`"
    )


def enter(namespaces: bool) -> None:
    """Forks, and returns in the child. The parent stays behind as its watchdog."""
    runner = os.getppid()
    with contextlib.suppress(PermissionError):
        os.setsid()  # Ctrl-C is the runner's to handle.
    if namespaces:
        user, group = os.geteuid(), os.getegid()
        kernel.unshare(Namespace.USER | Namespace.NET | Namespace.PID | Namespace.MNT)
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{WORLD_USER} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{WORLD_USER} {group} 1")
    else:
        kernel.prctl(Setting.CHILD_SUBREAPER, 1)
    watched = {signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGALRM}
    signal.pthread_sigmask(signal.SIG_BLOCK, watched)
    if child := os.fork():
        _watch(child, runner, watched)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, watched)
    die_with_parent()
    if namespaces:
        kernel.mount("proc", "/proc", "proc", Mounting.INERT)
        with socket.socket() as any_socket:
            fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP_LOOPBACK_RUNNING))
    else:
        os.setpgid(0, 0)


def _watch(child: int, runner: int, watched: set[signal.Signals]) -> NoReturn:
    os.closerange(3, 1024)  # The runner must see its socket close when the child dies.
    code = None
    # Not sigtimedwait: after a stop that outlasts its timeout, it returns a signal that was never sent.
    signal.setitimer(signal.ITIMER_REAL, 0.25, 0.25)
    while code is None:
        received = signal.sigwait(watched)
        if os.getppid() != runner or received not in (signal.SIGCHLD, signal.SIGALRM):
            os.kill(child, signal.SIGKILL)
        ended, status = os.waitpid(child, os.WNOHANG)
        if ended:
            code = os.waitstatus_to_exitcode(status)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(child, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    os._exit(code if code >= 0 else 128 - code)
