"""Shows Kubernetes' events in world time."""

import time
from datetime import datetime
from typing import Any

from daytwo.gateway.view import WorldView
from daytwo.platform.clock import timestamp
from daytwo.platform.kube.refs import Object, dig

_FIRST = ("firstTimestamp", "deprecatedFirstTimestamp")
_LAST = ("lastTimestamp", "deprecatedLastTimestamp")


def _age(seconds: float) -> str:
    minutes = max(0, int(seconds)) // 60
    return "0s" if not minutes else f"{minutes}m" if minutes < 180 else f"{minutes // 60}h"


def _restamp(world: WorldView, event: Object, offset_s: float) -> tuple[float, float]:
    """Returns when it first and last took place."""
    times, metadata = world.telemetry.event_times, event["metadata"]
    first = last = times.by_revision(int(metadata["resourceVersion"]))
    if (event.get("count") or event.get("deprecatedCount") or 1) > 1 or event.get("series"):
        first = min(last, times.by_wall(datetime.fromisoformat(metadata["creationTimestamp"]).timestamp()))
    metadata["creationTimestamp"] = timestamp(first + offset_s)
    metadata.pop("managedFields", None)
    for keys, at in ((_FIRST, first), (_LAST, last)):
        event.update({key: timestamp(at + offset_s) for key in keys if event.get(key)})
    for holder, key, at in ((event, "eventTime", first), (event.get("series"), "lastObservedTime", last)):
        if dig(holder, key):
            holder[key] = timestamp(at + offset_s).replace("Z", ".000000Z")  # type: ignore[index]
    return first, last


def in_world_time(world: WorldView, reply: Any, for_ages: bool = False) -> None:
    """Changes an event, a list or table of them, or a watch's news of one.

    `for_ages` suits a client that prints ages by its own clock: the world's present becomes the wall's.
    """
    offset_s = time.time() - world.clock.now if for_ages else 0
    reply = reply.get("object", reply) if "kind" not in reply else reply
    for event in [reply] if reply.get("kind") == "Event" else reply.get("items") or []:
        _restamp(world, event, offset_s)
    for row in reply.get("rows") or []:
        if dig(row, "object", "metadata", "resourceVersion"):
            first, last = _restamp(world, row["object"], offset_s)
            # The columns Last Seen and First Seen. A watch names the columns only once.
            row["cells"][0], row["cells"][7] = _age(world.clock.now - last), _age(world.clock.now - first)
