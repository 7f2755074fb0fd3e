"""Writes to Prometheus by remote write, and queries it."""

import functools
import struct
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

import aiohttp
import cramjam
from opentelemetry.exporter.prometheus_remote_write.gen import remote_pb2, types_pb2

from daytwo.platform.telemetry import query_cost

Series = tuple[tuple[str, str], ...]
"""Sorted label pairs, `__name__` among them."""
Samples = dict[Series, float]
Points = list[tuple[int | range, float | None]]
"""Milliseconds and values, oldest first. A range has its value at every step. None ends the series."""
STALE: float = struct.unpack("<d", struct.pack("<Q", 0x7FF0000000000002))[0]
"""The NaN that ends a series. Without it, Prometheus answers for a dead pod for five minutes."""


class QueryError(Exception):
    pass


def series(name: str, /, **labels: str) -> Series:
    return tuple(sorted((key, value) for key, value in {**labels, "__name__": name}.items() if value))


def name_of(labels: Series) -> str:
    return dict(labels)["__name__"]


@functools.lru_cache(maxsize=1024)
def _steady(times: range, value: float) -> bytes:
    """Most series share a few values, so their points are encoded once."""
    points = types_pb2.TimeSeries()  # type: ignore[attr-defined]
    for at_ms in times:
        points.samples.add(timestamp=at_ms, value=value)
    return bytes(points.SerializeToString())


def _write_request(samples: Mapping[Series, Points]) -> bytes:
    request = remote_pb2.WriteRequest()  # type: ignore[attr-defined]
    for labels, points in samples.items():
        written = request.timeseries.add()
        for name, text in labels:
            written.labels.add(name=name, value=text)
        add = written.samples.add
        for at_ms, value in points:
            if isinstance(at_ms, range):
                written.MergeFromString(_steady(at_ms, value))
            else:
                add(timestamp=at_ms, value=STALE if value is None else value)
    return bytes(cramjam.snappy.compress_raw(request.SerializeToString()))


class Prometheus:
    def __init__(self, url: str, http: aiohttp.ClientSession) -> None:
        self._url, self._http = url, http
        self.before_reading: Callable[[Iterable[str]], Awaitable[None]] | None = None
        """Is given the queries, so that it can write what they are about to read."""

    async def write(self, samples: Mapping[Series, Points]) -> str | None:
        """Why they were refused, or None."""
        async with self._http.post(f"{self._url}/api/v1/write", data=_write_request(samples)) as reply:
            return None if reply.ok else await reply.text()

    async def reload(self) -> str | None:
        """Why the rules were refused, or None."""
        async with self._http.post(f"{self._url}/-/reload") as reply:
            return None if reply.ok else await reply.text()

    async def query(self, expression: str, at: float) -> list[tuple[dict[str, str], float]]:
        if problem := query_cost.of_query(expression):
            raise QueryError(problem)
        data = await self._ask("query", query=expression, time=f"{at:.3f}")
        if data["resultType"] != "vector":
            raise QueryError(f"the query gives a {data['resultType']}, not a vector")
        return [(found["metric"], float(found["value"][1])) for found in data["result"]]

    async def query_range(
        self, expression: str, start: int, end: int, step_s: int
    ) -> list[tuple[dict[str, str], dict[int, float]]]:
        """Each series found, with its values by time."""
        if problem := query_cost.of_query(expression, end - start):
            raise QueryError(problem)
        data = await self._ask(
            "query_range", query=expression, start=f"{start}", end=f"{end}", step=f"{step_s}"
        )
        return [
            (found["metric"], {at: float(value) for at, value in found["values"]}) for found in data["result"]
        ]

    async def series(self, selector: str) -> list[dict[str, str]]:
        return list(await self._ask("series", **{"match[]": selector}))

    async def rule_groups(self) -> list[dict[str, Any]]:
        return list((await self._ask("rules"))["groups"])

    async def _ask(self, route: str, **parameters: str) -> Any:
        if self.before_reading:
            await self.before_reading([parameters[key] for key in ("query", "match[]") if key in parameters])
        method = "POST" if parameters else "GET"
        async with self._http.request(method, f"{self._url}/api/v1/{route}", data=parameters) as reply:
            if reply.content_type != "application/json":
                raise QueryError(await reply.text())
            answer = await reply.json()
        if answer["status"] != "success":
            raise QueryError(answer["error"])
        return answer["data"]
