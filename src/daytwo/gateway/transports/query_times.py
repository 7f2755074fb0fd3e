"""Moves a query that ends at the caller's present to the world's, and supplies an end that is missing."""

import contextlib
import math
from collections.abc import Mapping
from datetime import UTC, datetime

JUST_NOW_S = 3
NEAR_S = 120
"""A caller may have read its clock a while before it asks."""
JAEGER_LOOKBACK_S = 2 * 86_400


def seconds(text: str) -> float | None:
    """As Prometheus reads a time. None for what it will refuse itself."""
    with contextlib.suppress(ValueError):
        return number if math.isfinite(number := float(text)) else None
    with contextlib.suppress(ValueError):
        written = datetime.fromisoformat(text)
        return written.timestamp() if written.tzinfo else written.replace(tzinfo=UTC).timestamp()
    return None


def shift_s(end: float, world_now: float, wall_now: float) -> float:
    """A whole minute of the world's past was read from the world, unless the wall shows just that time."""
    off_wall = abs(end - wall_now)
    is_present = end > world_now or off_wall <= JUST_NOW_S or (off_wall <= NEAR_S and end % 60 != 0)
    return world_now - end if is_present else 0


def _moved(
    given: Mapping[str, str], end_key: str, per_second: int, world_now: float, wall_now: float
) -> dict[str, str]:
    def written(at: float) -> str:
        return f"{at:.3f}" if per_second == 1 else str(round(at * per_second))

    if not given.get(end_key):
        return {end_key: written(world_now)}
    end, start = seconds(given[end_key]), seconds(given.get("start", ""))
    if end is None or not (shift := shift_s(end / per_second, world_now, wall_now)):
        return {}
    earlier = {} if start is None else {"start": written(max(0, start / per_second + shift))}
    return {**earlier, end_key: written(world_now)}


def for_prometheus(path: str, given: Mapping[str, str], world_now: float, wall_now: float) -> dict[str, str]:
    """The parameters to replace."""
    route = path.removeprefix("/api/v1/").partition("/")[0]
    if route not in ("query", "query_range", "query_exemplars", "series", "labels", "label"):
        return {}
    return _moved(given, "time" if route == "query" else "end", 1, world_now, wall_now)


def for_jaeger(path: str, given: Mapping[str, str], world_now: float, wall_now: float) -> dict[str, str]:
    """The parameters to replace."""
    if path == "/api/dependencies":
        return _moved(given, "endTs", 1000, world_now, wall_now)
    if path != "/api/traces":
        return {}
    start = {} if given.get("start") else {"start": str(round((world_now - JAEGER_LOOKBACK_S) * 1e6))}
    return start | _moved(given, "end", 1_000_000, world_now, wall_now)
