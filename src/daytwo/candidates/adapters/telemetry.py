"""Reads Prometheus, Jaeger and the log store through the gateway, as any candidate would."""

import json
import time
import urllib.error
import urllib.request
from typing import Any
from urllib.parse import urlencode

from daytwo.protocol.client import Client, variable

APPLICATION = "shop"
NAMESPACE = "shop"
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class QueryError(Exception):
    """What the agent asked for cannot be answered; the message is for the agent."""


def _get(base: str, path: str, parameters: dict[str, object]) -> Any:
    url = f"{variable(base).rstrip('/')}/{path}?{urlencode(parameters)}"
    try:
        with _DIRECT.open(url, timeout=60) as reply:
            return json.load(reply)["data"]
    except urllib.error.HTTPError as error:
        raise QueryError(error.read(2000).decode(errors="replace")) from error
    except OSError as error:
        raise QueryError(f"no answer: {error}") from error


def prometheus(path: str, **parameters: object) -> Any:
    return _get("PROMETHEUS_URL", f"api/v1/{path}", parameters)


def loki(path: str, **parameters: object) -> Any:
    return _get("LOKI_URL", f"loki/api/v1/{path}", parameters)


def jaeger(path: str, **parameters: object) -> Any:
    return _get("JAEGER_URL", f"api/{path}", parameters) or []


def traces(service: str, minutes: float, limit: int = 20) -> list[dict[str, Any]]:
    now = time.time()
    start, end = int((now - minutes * 60) * 1e6), int(now * 1e6)
    return list(jaeger("traces", service=service, start=start, end=end, limit=limit))


def keep_answer(gateway: Client, kind: str, text: str) -> None:
    """An answer in the other benchmark's terms goes on the incident record. Nothing grades it."""
    text, size = text[:40_000], 3900
    for start in range(0, len(text), size):
        gateway.call("update_incident", note=f"{kind}: {text[start : start + size]}")
