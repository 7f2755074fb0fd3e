"""Where a candidate runs, sealed or not: its environment, its files, and the start of each incarnation."""

import asyncio
import contextlib
import os
import site
import socket
import sys
import tempfile
from collections.abc import AsyncIterator, Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

from daytwo.platform.programs.prefix import Programs
from daytwo.runner.planning.jobs import Candidate
from daytwo.runner.sandbox import bubblewrap, service_account
from daytwo.runner.sandbox.doors import KIT, Doors
from daytwo.runner.sandbox.kit import Kit
from daytwo.runner.sandbox.output import OutputLog
from daytwo.runner.sandbox.view import CERTIFICATE_VARIABLES, view_for
from daytwo.runner.stage.channel import Channel, Message
from daytwo.runner.stage.failures import StageError
from daytwo.runner.stage.handle import Admission

INHERITED = (
    *("PATH", "USER", "LOGNAME", "SHELL", "TERM", "TZ", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "NO_COLOR"),
    *("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "PYENV_ROOT", "PYENV_VERSION", "NODE_PATH", "JAVA_HOME"),
    *("LD_LIBRARY_PATH", "PYTHONDONTWRITEBYTECODE", *CERTIFICATE_VARIABLES),
)
OVERRIDABLE = (
    *("LOKI_URL", "ALERTMANAGER_URL", "GRAFANA_URL", "GITHUB_API_URL", "GITHUB_TOKEN"),
    *("PAGERDUTY_URL", "PAGERDUTY_ROUTING_KEY"),
)
"""An agent may have its own use for these names, such as a GitHub token that pays for its model."""
DISMISSAL_S = 10.0


class Incarnation:
    """One life of the candidate."""

    def __init__(self) -> None:
        self.over = asyncio.Event()
        self.started = False
        self.outcome: Message = {}
        """The warden's last word: `code` and `cpu_s`, or `missing`."""

    async def listen(self, line: Channel) -> None:
        while (message := await line.receive()) and message["kind"] == "started":
            self.started = True
        self.outcome = message or {}
        self.over.set()


def _nameless(content: bytes) -> BinaryIO:
    file = tempfile.TemporaryFile()  # noqa: SIM115  Not memfd_create, which conda's Python lacks.
    file.write(content)
    file.seek(0)
    return file


class Workplace:
    def __init__(
        self, candidate: Candidate, programs: Programs, doors: Doors, private: Iterable[Path]
    ) -> None:
        """Slow enough to belong in a thread: it searches the visible folders for what to mask."""
        self.candidate, self._programs, self.doors = candidate, programs, doors
        self.kit = Kit(doors.kit_folder, programs, candidate.modules)
        self._kit_inside = KIT if doors.sealed else self.kit.root
        inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
        self._base = {"PATH": os.defpath, **inherited, "HOME": str(Path.home()), "PYTHONUNBUFFERED": "1"}
        if site.ENABLE_USER_SITE:
            self._base["PYTHONUSERBASE"] = site.getuserbase()
        self._base |= candidate.environment
        self._sandbox: list[str] = []
        if doors.sealed:
            view = view_for(candidate, self._base, private, doors.kit_folder)
            self._sandbox = bubblewrap.arguments_for(view, self.kit, programs)

    def environment(self, admission: Admission, models: dict[str, str]) -> dict[str, str]:
        """Also writes the admission's files. A key that the user passes by name outranks the proxy's."""
        self.kit.write_kubeconfig(admission.kubeconfig)
        variables = (
            models | self._base | admission.environment | self.kit.variables(self._kit_inside, self._base)
        )
        variables |= {name: self._base[name] for name in OVERRIDABLE if name in self._base}
        if self.doors.sealed and not self.candidate.is_confined:
            proxy = self.doors.url("egress")
            proxies = {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": "127.0.0.1,localhost"}
            variables |= proxies | {name.lower(): value for name, value in proxies.items()}
            variables["NODE_USE_ENV_PROXY"] = "1"
        if self.doors.sealed:
            # Unsealed, the files cannot be put in place, and those that are there are another cluster's.
            variables |= service_account.write(self.kit.service_account, admission.kubeconfig)
        return variables

    @contextlib.asynccontextmanager
    async def start(
        self, command: Sequence[str], environment: dict[str, str], given: str, log: OutputLog
    ) -> AsyncIterator[Incarnation]:
        """`given` is its standard input. On leaving, the candidate and all its descendants are dead."""
        ours, theirs = socket.socketpair()
        with theirs, _nameless(given.encode()) as standard_input:
            process = await self._start_warden(theirs.fileno(), standard_input)
        assert process.stdout
        line, incarnation = await Channel.over(ours), Incarnation()
        line.send("orders", command=list(command), environment=environment, bridges=self.doors.bridges)
        followers = [
            asyncio.create_task(log.follow(process.stdout)),
            asyncio.create_task(incarnation.listen(line)),
        ]
        try:
            yield incarnation
            was_killed = incarnation.over.is_set() and not incarnation.outcome
        finally:
            with contextlib.suppress(OSError):
                line.finish()
            try:
                await asyncio.wait(followers, timeout=DISMISSAL_S)
            finally:
                line.close()
                for follower in followers:
                    follower.cancel()
                if process.returncode is None and not incarnation.outcome:
                    with contextlib.suppress(ProcessLookupError):
                        process.kill()
        await process.wait()
        for follower in followers:
            if follower.done() and not follower.cancelled():
                follower.result()
        if not incarnation.started:
            raise StageError(f"the candidate's sandbox did not start: {log.last_line()}")
        if was_killed:
            raise StageError("the candidate's warden was killed, and the candidate with it")

    async def _start_warden(self, line: int, standard_input: BinaryIO) -> asyncio.subprocess.Process:
        command = [sys.executable, "-I", "-S", str(self._kit_inside / self.kit.warden.name), str(line)]
        descriptors = [line]
        # Through a descriptor, since the list of masks has no place on a command line.
        with _nameless(b"".join(os.fsencode(word) + b"\0" for word in self._sandbox)) as arguments:
            if self.doors.sealed:
                command = [str(self._programs.path("bwrap")), "--args", str(arguments.fileno()), *command]
                descriptors.append(arguments.fileno())
            return await asyncio.create_subprocess_exec(
                *command,
                stdin=standard_input,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.STDOUT,
                pass_fds=descriptors,
                env={name: os.environ[name] for name in ("LANG", "LD_LIBRARY_PATH") if name in os.environ},
                start_new_session=True,
            )
