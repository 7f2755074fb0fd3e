"""One of the real programs, running as a child of the stage."""

import contextlib
import os
import resource
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from daytwo.platform.errors import WorldError, log_tail
from daytwo.platform.host import isolation


def is_asleep(pid: int) -> bool:
    """Whether all its threads wait for something to do."""
    try:
        threads = [file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/stat")]
    except OSError:
        return False
    return all(stat.rpartition(")")[2].split()[0] == "S" for stat in threads)


class Server:
    def __init__(
        self,
        command: Sequence[str | Path],
        folder: Path,
        environment: dict[str, str] | None = None,
        user: int | None = None,
        stop_signal: signal.Signals = signal.SIGTERM,
        most_bytes: int | None = None,
    ) -> None:
        """`most_bytes` bounds the private memory of each of its processes."""
        self._most_bytes = most_bytes
        self.name = Path(command[0]).name
        self.log = folder / f"{self.name}.log"
        self.environment = {"HOME": str(folder), "TZ": "UTC", "LC_ALL": "C", **(environment or {})}
        self.command = list(command)
        self._folder, self._user, self._stop_signal = folder, user, stop_signal
        self.process: subprocess.Popen[bytes] | None = None
        self.may_exit = False
        """A store may while its pod stops it, or starts it with settings that it can refuse."""

    def start(self, *extra_arguments: str) -> None:
        with self.log.open("ab") as log:
            try:
                self.process = subprocess.Popen(
                    [*self.command, *extra_arguments],
                    cwd=self._folder,
                    env=self.environment,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    user=self._user,
                    preexec_fn=None if isolation.is_first_process() else isolation.die_with_parent,
                )
            except OSError as error:
                raise WorldError(
                    f"cannot start {self.name}: {error}. `daytwo doctor --clear-cache` fetches it afresh."
                ) from error
        if self._most_bytes:
            with contextlib.suppress(OSError, ValueError):  # It has ended, or has a lower limit already.
                resource.prlimit(self.process.pid, resource.RLIMIT_DATA, (self._most_bytes, self._most_bytes))

    @property
    def running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    @property
    def is_asleep(self) -> bool:
        assert self.process
        return is_asleep(self.process.pid)

    def check(self) -> None:
        """Raises WorldError if it has ended, and nothing in the world ended it."""
        if not self.process or self.running:
            return
        if not self.may_exit or self.process.returncode == -signal.SIGKILL:
            raise WorldError(
                f"{self.name} exited with code {self.process.returncode}. Its log ends:\n{log_tail(self.log)}"
            )

    def send(self, number: signal.Signals) -> None:
        if self.process and self.running:
            os.kill(self.process.pid, number)

    def ask_to_stop(self) -> None:
        self.check()
        self.may_exit = True
        self.send(self._stop_signal)

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
