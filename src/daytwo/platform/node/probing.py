"""Startup, readiness and liveness probes. Each is really made once a minute, for all of its runs."""

import asyncio
from dataclasses import dataclass

import aiohttp
from yarl import URL

from daytwo.platform.clock import Clock
from daytwo.platform.kube.refs import Object
from daytwo.platform.network.addresses import Address
from daytwo.platform.network.pod_network import PodNetwork
from daytwo.platform.network.policies import port_named
from daytwo.platform.node.container import Container, Streak
from daytwo.platform.node.events import Events
from daytwo.platform.node.lines import Lines
from daytwo.platform.node.pod import PROBE_AGENT, TIME_HEADER, Moment
from daytwo.platform.node.visits import Visits
from daytwo.platform.stores.stores import Stores

STARTUP, READINESS, LIVENESS = "startupProbe", "readinessProbe", "livenessProbe"
PATIENCE_S = 10
"""By the wall, for a server that is none of our programs. A probe's own timeout counts in world time."""


@dataclass(frozen=True)
class Prober:
    network: PodNetwork
    visits: Visits
    events: Events
    clock: Clock
    lines: Lines
    http: aiohttp.ClientSession
    stores: Stores

    async def has_failed(self, container: Container, kind: str) -> bool:
        """Runs it up to the container's age. True when it has failed as often in a row as it may."""
        if not (probe := container.spec.get(kind)):
            return False
        streak = container.streaks.setdefault(kind, Streak())
        if kind != STARTUP and STARTUP in container.streaks:
            streak.until_s = max(streak.until_s, container.streaks[STARTUP].until_s)
        period, delay = probe["periodSeconds"], probe.get("initialDelaySeconds", 0)
        times = [at for at in range(delay, int(container.age_s), period) if at >= streak.until_s]
        streak.until_s = container.age_s
        answer = await self._try(container, probe) if times and container.is_up else None
        for at in times:
            failure = self._refused(container, probe) if at < container.startup_s else answer
            streak.failures, streak.successes = (
                (streak.failures + 1, 0) if failure else (0, streak.successes + 1)
            )
            if failure:
                what = kind.removesuffix("Probe").capitalize()
                self.events.of_container(container, "Warning", "Unhealthy", f"{what} probe failed: {failure}")
            if streak.failures >= probe["failureThreshold"]:
                streak.holds = False
                if kind != READINESS:
                    return True
            elif streak.successes >= probe["successThreshold"]:
                streak.holds = True
                if kind == STARTUP:
                    streak.until_s = at
                    break
        return False

    def _target(self, container: Container, probe: Object) -> tuple[Object, int]:
        action: Object = probe.get("httpGet") or probe.get("tcpSocket") or probe.get("grpc") or {}
        return action, port_named(container.pod, action.get("port", 0)) or 0

    def _refused(self, container: Container, probe: Object, why: str = "connection refused") -> str:
        action, port = self._target(container, probe)
        place = f"{container.sandbox.ip}:{port}"
        if "grpc" in probe:
            within = f"within {probe['timeoutSeconds']}s: context deadline exceeded"
            return f'timeout: failed to connect service "{place}" {within}'
        if "exec" in probe:
            return "the program has not finished starting"
        return f"{_asked(action, place)}dial tcp {place}: connect: {why}"

    async def _try(self, container: Container, probe: Object) -> str | None:
        """Why it fails."""
        if "exec" in probe:
            return await self._run(container, probe["exec"].get("command", []))
        action, port = self._target(container, probe)
        if not port:
            return f'strconv.Atoi: parsing "{action["port"]}": invalid syntax'
        try:
            await self.network.knock(container.sandbox, port)
        except OSError as error:
            return self._refused(container, probe, str(error.strerror).lower())
        if "tcpSocket" in probe:
            return None
        listener = container.sandbox.listening_on(("TCP", port))
        if "grpc" in probe or listener is None:
            return self._refused(container, probe)  # No program here speaks gRPC.
        asked = _asked(action, f"{container.sandbox.ip}:{port}")
        if action["scheme"] == "HTTPS":
            return f"{asked}http: server gave HTTP response to HTTPS client"
        try:
            status, took_s = await self._get(listener, self.network.address_of(listener, port), action)
        except (aiohttp.ClientError, ConnectionError, TimeoutError, ValueError):
            return f"{asked}EOF"
        if took_s > probe["timeoutSeconds"]:
            return f"{asked}context deadline exceeded (Client.Timeout exceeded while awaiting headers)"
        return None if 200 <= status < 400 else f"HTTP probe failed with statuscode: {status}"

    async def _get(self, listener: Container, address: Address, action: Object) -> tuple[int, float]:
        url = URL(f"http://{address[0]}:{address[1]}/{action.get('path', '').lstrip('/')}")
        if url.path.lstrip("/").startswith("-/") and listener.program:
            return 404, 0  # These routes are the node's own.
        headers, began = {"User-Agent": PROBE_AGENT}, self.clock.now
        if listener.program:
            headers[TIME_HEADER] = str(Moment(began, self.clock.minute_end, 0))
            answer = await self.lines.send(listener, "GET", url.raw_path_qs, b"", headers)
            return answer.status, (answer.done_at or began) - began
        async with (
            asyncio.timeout(PATIENCE_S),
            self.http.get(url, headers=headers, allow_redirects=False) as reply,
        ):
            return reply.status, 0

    async def _run(self, container: Container, command: list[str]) -> str | None:
        if not self.network.is_real:
            return None
        printed = bytearray()

        async def keep(_: int, chunk: bytes) -> None:
            printed.extend(chunk)

        more = self.stores.probe_environment(container.store) if container.store else {}
        ending = await self.visits.run(container, command, None, keep, more_env=more, is_probe=True)
        if ending.stopped:
            return f'command timed out: "{" ".join(command)}"'
        return (printed[:1000].decode(errors="replace").strip() or " ") if ending.code else None


def _asked(action: Object, place: str) -> str:
    return (
        f'Get "{action["scheme"].lower()}://{place}{action.get("path", "")}": ' if "scheme" in action else ""
    )
