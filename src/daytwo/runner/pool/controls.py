"""What a policy can do in one episode: call the gateway's tools, and run commands in a sandbox."""

import asyncio
import contextlib
import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import aiohttp
from yarl import URL

from daytwo.protocol.client import Refused, Reply, Unreachable
from daytwo.runner.episode.play import LiveEpisode
from daytwo.runner.episode.supervision import prepare_workplace
from daytwo.runner.host.machine import Machine
from daytwo.runner.sandbox.output import OutputLog
from daytwo.runner.sandbox.workplace import Workplace
from daytwo.runner.stage.handle import Admission

LONGEST_SCRIPT = 100_000
TIMED_OUT = 124
_IN_STATE_DIR = 'cd "$DAYTWO_STATE_DIR"; exec /bin/sh -c "$1"'


def refusal(status: int, code: str, detail: str) -> Refused:
    return Refused(status, {"status": status, "code": code, "detail": detail})


class Controls:
    def __init__(
        self, episode: LiveEpisode, admission: Admission, machine: Machine, private: Sequence[Path]
    ) -> None:
        self._episode, self._admission, self._machine, self._private = episode, admission, machine, private
        self._workplace: Workplace | None = None
        self._environment: dict[str, str] = {}

    async def call(self, tool: str, arguments: dict[str, Any]) -> Reply:
        # Whatever a policy names must reach the route of tools, to be refused there in the gateway's words.
        name = quote(tool[:100], safe="", errors="replace").replace(".", "_") or "_"
        door = aiohttp.UnixConnector(str(self._episode.doors.socket_path("gateway")))
        headers = {"Authorization": f"Bearer {self._admission.environment['DAYTWO_TOKEN']}"}
        url = URL(f"{self._episode.doors.url('gateway')}/v1/tools/{name}", encoded=True)
        try:
            async with (
                aiohttp.ClientSession(connector=door, timeout=aiohttp.ClientTimeout(total=600)) as http,
                http.post(url, json=arguments, headers=headers) as response,
            ):
                status, body = response.status, json.loads(await response.read())
        except (aiohttp.ClientError, TimeoutError, json.JSONDecodeError) as error:
            raise Unreachable(
                "the gateway did not answer, so this call may or may not have run. `operations` says."
            ) from error
        if status >= 400:
            raise Refused(status, body)
        return Reply(body["observation"], body["tick"], body["result"], body.get("cut"), body.get("time", ""))

    async def shell(self, script: str, timeout: float) -> subprocess.CompletedProcess[str]:
        """Each command has a sandbox of its own, so none can spoil the next."""
        encoded = script.encode(errors="replace")
        if len(encoded) > LONGEST_SCRIPT or b"\0" in encoded:
            detail = f"A command has at most {LONGEST_SCRIPT:,} bytes, and no NUL character."
            raise refusal(422, "invalid_arguments", detail)
        episode = self._episode
        if self._workplace is None:
            self._workplace = await prepare_workplace(episode, self._machine, self._private)
            self._environment = self._workplace.environment(self._admission, {})
        command = ["/bin/sh", "-c", _IN_STATE_DIR, "sh", encoded.decode()]
        printed = episode.scratch / "printed"
        printed.unlink(missing_ok=True)
        with contextlib.closing(OutputLog(printed, ())) as log:
            async with self._workplace.start(command, self._environment, "", log) as life:
                await episode.wait(life.over, log.flooded, timeout_s=timeout)
                ended = life.over.is_set()
        text = await asyncio.to_thread(printed.read_text, "utf-8", "replace")
        if ended:
            return subprocess.CompletedProcess(script, life.outcome.get("code", 127), text, "")
        why = "it printed too much" if log.flooded.is_set() else f"it ran for {timeout:g} s"
        return subprocess.CompletedProcess(script, TIMED_OUT, f"{text}\n[stopped: {why}]\n", "")
