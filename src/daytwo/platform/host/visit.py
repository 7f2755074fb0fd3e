"""Runs one command inside a container, stops it at its limits, and leaves nothing of it running.

This is the command's parent: a fresh interpreter, which has held no seed, truth or harness credential. It
stays outside the container's PID namespace, where the command can neither see nor signal it.
"""

import contextlib
import fcntl
import json
import os
import resource
import select
import signal
import sys
import termios
import time
import warnings  # noqa: F401  `execvpe` imports it, and by then no module can be found.

from daytwo.platform.host import kernel
from daytwo.platform.host.kernel import Mounting, Namespace, Setting

MOST_PROCESSES = 64
MOST_MEMORY_MIB = 256
MOST_FILES_OPEN = 64
LOOK_EVERY_S = 0.01
LONGEST_LOOK_S = 0.5
"""A longer one means that the whole run was stopped, which is not the command's time."""
_LEFT_TO_REAP = os.WEXITED | os.WNOHANG | os.WNOWAIT
_PAGE_BYTES = resource.getpagesize()


def main() -> None:
    """Its socket brings the order and takes the result. If it closes in between, the command is stopped."""
    line = int(sys.argv[1])
    os.set_inheritable(line, False)
    with open(line, closefd=False) as told:
        order = json.loads(told.readline())
    kernel.prctl(Setting.PARENT_DEATH_SIGNAL, signal.SIGKILL)
    with open("/proc/self/oom_score_adj", "w") as first_to_go:
        first_to_go.write("1000")
    for namespace in order["namespaces"]:
        kernel.join(namespace)
        os.close(namespace)
    kernel.unshare(Namespace.MNT)
    kernel.unmount("/proc")
    for folder in order["read_only"]:
        with contextlib.suppress(OSError):  # Another mount hides it.
            kernel.restrict(folder, Mounting.READ_ONLY)
    if (command := os.fork()) == 0:
        _become(order["command"], order["env"], order["folder"], order["tty"], order["largest_file"])
    stopped = _watch(command, line, order["seconds"])
    _end_all_but_the_first()
    code = os.waitstatus_to_exitcode(os.waitpid(command, 0)[1])
    with contextlib.suppress(OSError):
        os.write(line, json.dumps({"code": code if code >= 0 else 128 - code, "stopped": stopped}).encode())


def _become(command: list[str], env: dict[str, str], folder: str, tty: bool, largest_file: int) -> None:
    try:
        os.setsid()
        if tty:
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)
        os.nice(19)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and that is inherited.
            signal.signal(number, signal.SIG_DFL)
        for kind, most in (
            (resource.RLIMIT_CORE, 0),
            (resource.RLIMIT_DATA, 2 * MOST_MEMORY_MIB << 20),
            (resource.RLIMIT_FSIZE, largest_file),
            (resource.RLIMIT_NOFILE, MOST_FILES_OPEN),
        ):
            with contextlib.suppress(ValueError):  # It has a lower limit already.
                resource.setrlimit(kind, (most, most))
        kernel.give_up_capabilities()
        with contextlib.suppress(OSError):
            os.chdir(folder)
        os.execvpe(command[0], command, env)
    except (OSError, ValueError) as error:
        is_missing = isinstance(error, FileNotFoundError)
        why = "executable file not found in $PATH" if is_missing else getattr(error, "strerror", error)
        failure = f'OCI runtime exec failed: unable to start container process: exec: "{command[0]}": {why}\n'
        os.write(2, failure.encode(errors="replace"))
        os._exit(127 if is_missing else 126)
    finally:
        os._exit(126)


def _watch(command: int, line: int, seconds: float) -> str:
    """Returns when the command ends, or with the limit that it has reached."""
    waiting, used_s = select.poll(), 0.0
    waiting.register(line, select.POLLIN)
    while True:
        began = time.monotonic()
        is_over = waiting.poll(LOOK_EVERY_S * 1000) or os.waitid(os.P_PID, command, _LEFT_TO_REAP)
        others = [name for name in os.listdir("/proc") if name.isdigit() and name != "1"]
        if len(others) > MOST_PROCESSES:
            return f"it had more than {MOST_PROCESSES} processes"
        if is_over:
            return ""
        if sum(map(_private_bytes, others)) > MOST_MEMORY_MIB << 20:
            return f"it used more than {MOST_MEMORY_MIB} MiB of memory"
        if (used_s := used_s + min(time.monotonic() - began, LONGEST_LOOK_S)) > seconds:
            return f"it ran for more than {seconds:g} s"


def _private_bytes(process: str) -> int:
    try:
        with open(f"/proc/{process}/statm", "rb") as sizes:
            _, resident, shared, *_ = map(int, sizes.read().split())
    except (OSError, ValueError):
        return 0
    return (resident - shared) * _PAGE_BYTES


def _end_all_but_the_first() -> None:
    """From inside the namespace, one signal reaches them all, however fast they fork."""
    with contextlib.suppress(OSError):  # The container has ended, and so have they.
        if (killer := os.fork()) == 0:
            try:
                if os.getppid() == 0:  # Its parent is outside: proof that it is inside.
                    os.kill(-1, signal.SIGKILL)
            finally:
                os._exit(0)
        os.waitpid(killer, 0)
