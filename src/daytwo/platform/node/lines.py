"""The node's line to each program. A built image may hold a candidate's code, so it is watched."""

import asyncio
import contextlib
import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import aiohttp
from yarl import URL

from daytwo.platform.node.container import Container
from daytwo.platform.node.forker import Process
from daytwo.platform.node.pod import TIME_HEADER

MOST_CPU_S = 2
MOST_IDLE_S = 10
LONGEST_S = 120
LARGEST_REPLY = 4 << 20
LOOK_EVERY_S = 0.25
_CLOCK_TICKS = os.sysconf("SC_CLK_TCK")


class Answer(NamedTuple):
    status: int
    body: bytes
    done_at: float | None
    """In world time."""


@dataclass(eq=False)
class _Watch:
    process: Process
    log: Path
    timer: asyncio.TimerHandle | None = None
    first_cpu_s: float | None = None
    looks: int = 0
    idle_looks: int = 0


async def _read_answer(reply: aiohttp.ClientResponse) -> Answer:
    """Raises ValueError."""
    body = bytearray()
    async for chunk in reply.content.iter_any():
        if len(body := body + chunk) > LARGEST_REPLY:
            raise ValueError("the reply is too large")
    done_at = float(reply.headers.get(TIME_HEADER, "nan"))
    return Answer(reply.status, bytes(body), done_at if math.isfinite(done_at) else None)


class Lines:
    def __init__(self, http: aiohttp.ClientSession) -> None:
        self._http, self._watches = http, list[_Watch]()

    async def send(
        self,
        container: Container,
        method: str,
        path: str,
        body: bytes,
        headers: Mapping[str, str],
        port: int = 0,
    ) -> Answer:
        """Raises ConnectionError when no whole answer comes. A packaged program is asked at `port`."""
        if (process := container.process) is None:
            raise ConnectionError
        place, sent = f"{process.host}:{process.port}", {**headers, "Proxy-Authorization": process.key}
        if container.packaged:
            place, sent = f"{container.sandbox.ip}:{port}", {**headers, "Connection": "close"}
        try:
            url = URL(f"http://{place}{path}")
            with self.watching(container):
                async with (
                    asyncio.timeout(LONGEST_S if container.packaged else None),
                    self._http.request(
                        method, url, data=body, headers=sent, allow_redirects=False, auto_decompress=False
                    ) as reply,
                ):
                    return await _read_answer(reply)
        except (aiohttp.ClientError, ValueError) as error:
            raise ConnectionError from error
        except TimeoutError:
            if not container.packaged:
                raise
            process.kill()  # Or each of the next requests would wait as long.
            raise ConnectionError from None

    @contextlib.contextmanager
    def watching(self, container: Container) -> Iterator[None]:
        """Kills built code that loops or hangs meanwhile. A busy machine makes it look like neither."""
        if not (container.build and container.process and container.log):
            yield
            return
        self._watches.append(watch := _Watch(container.process, container.log))
        self._look_later(watch)
        try:
            yield
        finally:
            self._watches.remove(watch)
            if watch.timer:
                watch.timer.cancel()

    def _look_later(self, watch: _Watch) -> None:
        watch.timer = asyncio.get_running_loop().call_later(LOOK_EVERY_S, self._look, watch)

    def _look(self, watch: _Watch) -> None:
        try:
            state, *fields = Path(f"/proc/{watch.process.pid}/stat").read_text().rpartition(")")[2].split()
        except (OSError, ValueError):
            return
        cpu_s = (int(fields[10]) + int(fields[11])) / _CLOCK_TICKS
        watch.first_cpu_s = cpu_s if watch.first_cpu_s is None else watch.first_cpu_s
        watch.looks += 1
        # One that waits for a later call is not the one that hangs.
        watch.idle_looks += state != "R" and watch is self._watches[-1]
        if cpu_s - watch.first_cpu_s > MOST_CPU_S:
            why = f"it computed for more than {MOST_CPU_S} s without answering"
        elif watch.idle_looks * LOOK_EVERY_S > MOST_IDLE_S or watch.looks * LOOK_EVERY_S > LONGEST_S:
            why = "it hung without answering"
        else:
            self._look_later(watch)
            return
        with contextlib.suppress(OSError), watch.log.open("a") as log:
            log.write(f"FATAL: the watchdog killed the process: {why}\n")
        watch.process.kill()
