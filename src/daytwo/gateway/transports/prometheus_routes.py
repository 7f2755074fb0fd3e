"""The routes that Prometheus cannot answer, since it scrapes nothing and its rules run in world time."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from daytwo.platform.telemetry import metadata
from daytwo.platform.telemetry.cluster.targets import targets
from daytwo.platform.telemetry.prometheus import QueryError
from daytwo.platform.telemetry.telemetry import Telemetry

Given = Mapping[str, str]


def _limit(given: Given) -> int | None:
    try:
        limit = int(given.get("limit") or -1)
    except ValueError:
        raise QueryError("limit must be a number") from None
    return limit if limit >= 0 else None


async def _alerts(telemetry: Telemetry, given: Given) -> Any:
    return {"alerts": [alert.as_prometheus_has_it() for alert in telemetry.rules.alerts()]}


async def _rules(telemetry: Telemetry, given: Given) -> Any:
    return {"groups": telemetry.rules.as_prometheus_has_them(given.get("type", "").lower())}


async def _targets(telemetry: Telemetry, given: Given) -> Any:
    cluster = telemetry.metrics.cluster
    active = targets(cluster) if given.get("state", "").lower() in ("", "any", "active") else ()
    return {"activeTargets": [each.as_prometheus_has_it(cluster.at) for each in active], "droppedTargets": []}


async def _metadata(telemetry: Telemetry, given: Given) -> Any:
    wanted, known = given.get("metric"), metadata.of_metrics(telemetry.metrics)
    names = [name for name in known if not wanted or name == wanted]
    return {name: [known[name]] for name in names[: _limit(given)]}


async def _metadata_of_targets(telemetry: Telemetry, given: Given) -> Any:
    wanted, selector = given.get("metric"), given.get("match_target", "").strip()
    if selector and not selector.startswith("{"):
        raise QueryError('match_target must be a selector, such as {job="kubelet"}')
    matching = [labels for labels, _ in await telemetry.metrics.latest(f"up{selector}")]
    return [
        {"target": target.labels, **({} if wanted else {"metric": name}), **described}
        for target, known in metadata.of_targets(telemetry.metrics)
        if {"__name__": "up", **target.labels} in matching
        for name, described in known.items()
        if not wanted or name == wanted
    ][: _limit(given)]


OWN: dict[str, Callable[[Telemetry, Given], Awaitable[Any]]] = {
    "/api/v1/alerts": _alerts,
    "/api/v1/rules": _rules,
    "/api/v1/targets": _targets,
    "/api/v1/metadata": _metadata,
    "/api/v1/targets/metadata": _metadata_of_targets,
}


async def answer(telemetry: Telemetry, path: str, given: Given) -> tuple[int, dict[str, Any]]:
    """The reply's status and body."""
    try:
        return 200, {"status": "success", "data": await OWN[path](telemetry, given)}
    except QueryError as error:
        return 400, {"status": "error", "errorType": "bad_data", "error": str(error)}
