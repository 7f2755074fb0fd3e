"""When a CronJob last fell due. Kubernetes reads a wider dialect than cron's, so it is translated."""

import math
import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

MACROS = {
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@hourly": "0 * * * *",
}
FIELD_RANGES = ((0, 59), (0, 23), (1, 31), (1, 12), (0, 6))
UNIT_SECONDS = {"h": 3600, "m": 60, "s": 1}


def _field(text: str, lowest: int, highest: int) -> str:
    """Empty items are skipped, `?` is `*`, and only a bare star makes a day field yield to the other."""
    items = []
    for item in filter(None, text.replace("+", "").split(",")):
        span, _, step = item.partition("/")
        if span.startswith(("*", "?")):
            if int(step or 1) == 1:
                return "*"
            span = f"{lowest}-{highest}"
        elif step and "-" not in span:
            span = f"{span}-{highest}"
        items.append(f"{span}/{step}" if step else span)
    return ",".join(items)


def _period_minutes(duration: str) -> int:
    """Of a Go duration. Nothing runs more often than once a tick."""
    parts = re.findall(r"([\d.]+)([^\d.]+)", duration)
    return max(1, math.ceil(sum(float(number) * UNIT_SECONDS.get(unit, 0) for number, unit in parts) / 60))


def minutes_since_due(schedule: str, time_zone: str | None, now: datetime) -> int | None:
    """0 when it is due in this minute. None when it never is, as on 30 February."""
    if schedule.startswith("@every "):
        return int(now.timestamp()) // 60 % _period_minutes(schedule.removeprefix("@every "))
    try:
        fields = zip(MACROS.get(schedule, schedule).split(), FIELD_RANGES, strict=True)
        expression = " ".join(_field(text, *bounds) for text, bounds in fields)
        just_after = (now + timedelta(seconds=1)).astimezone(ZoneInfo(time_zone) if time_zone else UTC)
        last = next(CronSim(expression, just_after, reverse=True), None)
    except (CronSimError, ValueError, ZoneInfoNotFoundError):
        return None
    return None if last is None else int(now.timestamp() - last.timestamp()) // 60
