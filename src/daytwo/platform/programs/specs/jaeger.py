"""Jaeger, in one process and in memory."""

from __future__ import annotations

from typing import TYPE_CHECKING

from daytwo.platform.programs.layout import Layout
from daytwo.platform.programs.server import Server
from daytwo.platform.programs.spec import Daemon, go_server

if TYPE_CHECKING:
    import aiohttp


PORT, ZIPKIN_PORT = 26450, 26451
MOST_TRACES = 2000
_UNUSED_PORTS = {
    "admin.http.host-port": 26460,
    "collector.grpc-server.host-port": 26461,
    "reporter.grpc.host-port": 26461,
    "collector.http-server.host-port": 26462,
    "http-server.host-port": 26463,
    "processor.jaeger-binary.server-host-port": 26464,
    "processor.jaeger-compact.server-host-port": 26465,
    "processor.zipkin-compact.server-host-port": 26466,
    "query.grpc-server.host-port": 26467,
}


def _command(site: Layout) -> Server:
    return go_server(
        site,
        "jaeger-all-in-one",
        "jaeger",
        *(f"--{flag}={site.host}:{port}" for flag, port in _UNUSED_PORTS.items()),
        f"--query.http-server.host-port={site.host}:{PORT}",
        f"--collector.zipkin.host-port={site.host}:{ZIPKIN_PORT}",
        # Spans are then stored in order, so the last one shows that all have arrived.
        "--collector.num-workers=1",
        "--collector.queue-size=20000",
        f"--memory.max-traces={MOST_TRACES}",
        "--log-level=warn",
        JAEGER_DISABLED="true",
    )


async def _answers(site: Layout, http: aiohttp.ClientSession) -> bool:
    async with (
        http.post(f"{site.url(ZIPKIN_PORT)}/api/v2/spans", json=[]) as taken,
        http.get(f"{site.url(PORT)}/api/services") as told,
    ):
        return taken.ok and told.ok


SPEC = Daemon(
    name="jaeger-all-in-one",
    pin="jaeger-all-in-one 1.31.*",
    asks_version=("version",),
    ports=(PORT, ZIPKIN_PORT, *set(_UNUSED_PORTS.values())),
    command=_command,
    answers=_answers,
)
