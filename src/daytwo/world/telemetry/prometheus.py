"""Writes to Prometheus by remote write, and queries it."""

import functools
import struct
from collections.abc import Iterable, Mapping
from typing import Any

import aiohttp
import cramjam

from daytwo.world.errors import WorldError
from daytwo.world.telemetry import query_cost

Series = tuple[tuple[str, str], ...]
"""Sorted label pairs, `__name__` among them."""
STALE = struct.pack("<Q", 0x7FF0000000000002)
"""The NaN that ends a series. Without it, Prometheus answers for a dead pod for five minutes."""
LOST_RACE = ("out of order sample", "duplicate sample for timestamp")


class QueryError(Exception):
    pass


def series(name: str, **labels: str) -> Series:
    return tuple(sorted((key, value) for key, value in {"__name__": name, **labels}.items() if value))


@functools.lru_cache(maxsize=4096)
def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(number: int, content: bytes) -> bytes:
    return bytes([number << 3 | 2]) + _varint(len(content)) + content


@functools.lru_cache(maxsize=4096)
def _labels(labels: Series) -> bytes:
    return b"".join(_field(1, _field(1, key.encode()) + _field(2, value.encode())) for key, value in labels)


def encode(samples: Mapping[Series, Iterable[tuple[int, float | None]]]) -> bytes:
    """A `prometheus.WriteRequest`: too small to need generated code. None marks staleness."""

    @functools.cache
    def sample(at_ms: int, value: float | None) -> bytes:
        packed = STALE if value is None else struct.pack("<d", value)
        return _field(2, b"\x09" + packed + b"\x10" + _varint(at_ms))

    return b"".join(
        _field(1, _labels(labels) + b"".join(sample(*point) for point in points))
        for labels, points in samples.items()
    )


class Prometheus:
    def __init__(self, url: str, http: aiohttp.ClientSession) -> None:
        self._url, self._http = url, http

    async def is_ready(self) -> bool:
        try:
            async with self._http.get(f"{self._url}/-/ready") as reply:
                return reply.ok
        except aiohttp.ClientError:
            return False

    async def write(self, samples: Mapping[Series, Iterable[tuple[int, float | None]]]) -> bool:
        """False when they lost a race with a recording rule that writes one of the same series."""
        body = bytes(cramjam.snappy.compress_raw(encode(samples)))
        async with self._http.post(f"{self._url}/api/v1/write", data=body) as reply:
            if not reply.ok and not (refusal := await reply.text()).startswith(LOST_RACE):
                raise WorldError(f"Prometheus refused samples: {refusal}")
            return reply.ok

    async def reload(self) -> str | None:
        """Why the rules were refused, or None."""
        async with self._http.post(f"{self._url}/-/reload") as reply:
            return None if reply.ok else await reply.text()

    async def query(self, expression: str, at: float) -> list[tuple[dict[str, str], float]]:
        if problem := query_cost.of_query(expression):
            raise QueryError(problem)
        data = await self._get("query", query=expression, time=f"{at:.3f}")
        if data["resultType"] != "vector":
            raise QueryError(f"the query gives a {data['resultType']}, not a vector")
        return [(found["metric"], float(found["value"][1])) for found in data["result"]]

    async def query_range(self, expression: str, start: int, end: int, step_s: int) -> list[list[float]]:
        """For each series found, the times at which it has a value."""
        if problem := query_cost.of_query(expression, end - start):
            raise QueryError(problem)
        data = await self._get(
            "query_range", query=expression, start=f"{start}", end=f"{end}", step=f"{step_s}"
        )
        return [[at for at, _ in found["values"]] for found in data["result"]]

    async def series(self, selector: str) -> list[dict[str, str]]:
        return list(await self._get("series", **{"match[]": selector}))

    async def rule_groups(self) -> list[dict[str, Any]]:
        return list((await self._get("rules"))["groups"])

    async def firing(self) -> list[dict[str, Any]]:
        return [alert for alert in (await self._get("alerts"))["alerts"] if alert["state"] == "firing"]

    async def _get(self, route: str, **parameters: str) -> Any:
        async with self._http.get(f"{self._url}/api/v1/{route}", params=parameters) as reply:
            if reply.content_type != "application/json":
                raise QueryError(await reply.text())
            answer = await reply.json()
        if answer["status"] != "success":
            raise QueryError(answer["error"])
        return answer["data"]
