"""The runner's hold on one stage process."""

import asyncio
import contextlib
import dataclasses
import json
import os
import socket
import sys
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from daytwo.record.entries import Exit
from daytwo.runner.concealment import is_secret_name
from daytwo.runner.stage.channel import Channel, Message
from daytwo.runner.stage.failures import StageError
from daytwo.runner.stage.order import Order

# The world has a deadline for everything that it awaits. This one only catches a stage that is itself stuck.
STUCK_AFTER_S = 900.0
FAREWELL_S = 10.0
LOG_LINES = 25


@dataclass(frozen=True)
class Admission:
    environment: dict[str, str]
    kubeconfig: str


class StageHandle:
    def __init__(self, process: asyncio.subprocess.Process, channel: Channel, log: Path) -> None:
        self._process, self._channel, self._log = process, channel, log
        self._replies: asyncio.Queue[Message | None] = asyncio.Queue()
        self._failure: StageError | None = None
        self.closed = asyncio.Event()
        self.exhausted = asyncio.Event()
        self.limit_reason = ""
        self.crash_wanted = asyncio.Event()
        self.gone = asyncio.Event()
        self.secrets: set[str] = set()
        """The world's own credentials."""
        self.harness_secrets: set[str] = set()
        """Those among them that no pod may hold."""

    async def ready(self) -> None:
        reply = await self._reply("the incident to be ready")
        self.secrets.update(reply["secrets"])
        self.harness_secrets.update(reply["harness_secrets"])

    async def begin(self) -> str:
        return str((await self._ask("begin"))["brief"])

    async def admit(self, http_url: str, kube_url: str) -> Admission:
        reply = await self._ask("admit", http_url=http_url, kube_url=kube_url)
        return Admission(reply["environment"], reply["kubeconfig"])

    async def brief_after_exit(self, leaving: Exit) -> str | None:
        """In a shift, the candidate is started again with each page that it has not met."""
        brief = (await self._ask("exited", exit=leaving.model_dump(mode="json")))["brief"]
        return None if brief is None else str(brief)

    def confirm_crash(self) -> None:
        self.crash_wanted.clear()
        self._channel.send("killed")

    async def finish(self, leaving: Exit) -> None:
        """Returns when the recurrence window has run and the stage's files are written."""
        await self._ask("finish", exit=leaving.model_dump(mode="json"))

    async def open_page(self) -> str | None:
        """Its brief, once any turn of a page is over. None when the episode is closed or past a limit."""
        brief = (await self._ask("status"))["brief"]
        return None if brief is None else str(brief)

    def check(self) -> None:
        if self._failure:
            raise self._failure

    async def _ask(self, kind: str, **fields: Any) -> Message:
        self.check()
        self._channel.send(kind, **fields)
        return await self._reply(f"the stage to {kind}")

    async def _reply(self, awaited: str) -> Message:
        try:
            reply = await asyncio.wait_for(self._replies.get(), STUCK_AFTER_S)
        except TimeoutError:
            raise StageError(f"waited {STUCK_AFTER_S:.0f} s for {awaited}.{self._end_of_log()}") from None
        if reply is None:
            raise self._failure or StageError("the stage has ended")
        return reply

    async def listen(self) -> None:
        while (message := await self._channel.receive()) and message["kind"] != "ended":
            if message["kind"] == "closed":
                self.closed.set()
            elif message["kind"] == "exhausted":
                self.limit_reason = message["reason"]
                self.exhausted.set()
            elif message["kind"] == "crash":
                self.crash_wanted.set()
            else:
                self._replies.put_nowait(message)
        if message is None:
            code = await self._process.wait()
            self._failure = StageError(f"the stage process died with status {code}.{self._end_of_log()}")
        elif message["failed"]:
            self._failure = StageError("the world failed", recorded=True)
        self._replies.put_nowait(None if self._failure else message)
        self.gone.set()

    async def watch_process(self) -> None:
        """A forked child may hold the stage's end of the channel open after the stage has died."""
        await self._process.wait()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.gone.wait(), 1)
        self._channel.close()

    def _end_of_log(self) -> str:
        lines = self._log.read_text(errors="replace").strip().splitlines()[-LOG_LINES:]
        return "".join(["\nThe end of its log:", *(f"\n{line}" for line in lines)]) if lines else ""


def _stage_environment() -> dict[str, str]:
    """No key reaches the world, and no proxy or PG* setting diverts its loopback traffic."""
    diverting = ("PG", "OTEL_", "AWS_", "KUBE", "GIT_", "ETCD", "MINIO_")
    return {
        name: value
        for name, value in os.environ.items()
        if not (is_secret_name(name) or name.lower().endswith("_proxy") or name.startswith(diverting))
    }


@contextlib.asynccontextmanager
async def start_stage(order_for: Callable[[int], Order], log: Path) -> AsyncIterator[StageHandle]:
    """`order_for` takes the descriptor of the stage's end of the channel."""
    ours, theirs = socket.socketpair()
    order = order_for(theirs.fileno())
    with theirs, log.open("wb") as output:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "daytwo.runner.stage"),
            stdin=asyncio.subprocess.PIPE,
            stdout=output,
            stderr=output,
            pass_fds=(order.channel_fd, order.http_fd, order.tls_fd),
            env=_stage_environment(),
            # Ctrl-C reaches the runner alone, which then ends the stage in good order.
            start_new_session=True,
        )
    assert process.stdin
    process.stdin.write(json.dumps(dataclasses.asdict(order)).encode())
    process.stdin.close()
    channel = await Channel.over(ours)
    handle = StageHandle(process, channel, log)
    watchers = [asyncio.create_task(handle.listen()), asyncio.create_task(handle.watch_process())]
    try:
        yield handle
    finally:
        for watcher in watchers:
            watcher.cancel()
        channel.close()
        try:
            await asyncio.wait_for(process.wait(), FAREWELL_S)
        except (TimeoutError, asyncio.CancelledError):
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            await process.wait()
