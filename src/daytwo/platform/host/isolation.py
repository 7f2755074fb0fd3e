"""Puts a world in namespaces of its own where the kernel allows, and sees that nothing outlives it."""

import contextlib
import ctypes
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

CLONE_NEWNS, CLONE_NEWUSER, CLONE_NEWPID, CLONE_NEWNET = 0x20000, 0x10000000, 0x20000000, 0x40000000
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36
MS_NOSUID_NODEV_NOEXEC = 2 | 4 | 8
SIOCSIFFLAGS, IFF_UP_LOOPBACK_RUNNING = 0x8914, 0x49
WORLD_USER = 1000
"""Not 0, which Postgres refuses."""

_libc = ctypes.CDLL(None, use_errno=True)


def _check(result: int, call: str) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), f"{call}: {os.strerror(ctypes.get_errno())}")


def die_with_parent() -> None:
    """The signal comes when the thread that spawned this process ends, so spawn from the main thread."""
    _libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def is_first_process() -> bool:
    """The kernel then ends every other process of the world when this one ends."""
    return os.getpid() == 1


@functools.cache
def refusal() -> str | None:
    """Why a world cannot have namespaces here, with the fix; None when it can."""
    if os.environ.get("DAYTWO_NAMESPACES") == "0":
        return "DAYTWO_NAMESPACES=0 turns namespaces off; unset it to seal episodes"
    trial = subprocess.run(
        [sys.executable, "-I", "-S", __file__], capture_output=True, text=True, check=False
    )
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
        _check(_libc.unshare(CLONE_NEWUSER | CLONE_NEWNET | CLONE_NEWPID | CLONE_NEWNS), "unshare")
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{WORLD_USER} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{WORLD_USER} {group} 1")
    else:
        _libc.prctl(PR_SET_CHILD_SUBREAPER, 1)
    watched = {signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGALRM}
    signal.pthread_sigmask(signal.SIG_BLOCK, watched)
    if child := os.fork():
        _watch(child, runner, watched)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, watched)
    die_with_parent()
    if namespaces:
        _check(_libc.mount(b"proc", b"/proc", b"proc", MS_NOSUID_NODEV_NOEXEC, None), "mount /proc")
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


if __name__ == "__main__":
    enter(namespaces=True)
