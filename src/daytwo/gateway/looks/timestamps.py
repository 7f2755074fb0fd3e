"""Shows Kubernetes' objects and events in world time, so that a rollout can be held against an onset."""

import time
from datetime import datetime
from typing import Any

from daytwo.gateway.view import WorldView
from daytwo.platform.clock import timestamp
from daytwo.platform.kube.refs import Object, dig

_FIRST_SEEN = ("firstTimestamp", "deprecatedFirstTimestamp", "eventTime")
_LAST_SEEN = ("lastTimestamp", "deprecatedLastTimestamp", "lastObservedTime")
_IN_STATUS = (
    *("lastTransitionTime", "lastUpdateTime", "lastHeartbeatTime", "lastScheduleTime"),
    *("startTime", "startedAt", "finishedAt", "completionTime"),
)


def _age(seconds: float) -> str:
    minutes = max(0, int(seconds)) // 60
    return "0s" if not minutes else f"{minutes}m" if minutes < 180 else f"{minutes // 60}h"


def _stamps(holder: Any, keys: tuple[str, ...]) -> list[tuple[Object, str]]:
    if isinstance(holder, list):
        return [found for each in holder for found in _stamps(each, keys)]
    if not isinstance(holder, dict):
        return []
    own = [(holder, key) for key in keys if isinstance(holder.get(key), str)]
    return own + _stamps([each for each in holder.values() if isinstance(each, dict | list)], keys)


def _wall(stamp: str) -> float:
    try:
        return datetime.fromisoformat(stamp).timestamp()
    except ValueError:  # The status of our own kinds may hold anything.
        return 0


class Restamping:
    """Of one reply: an object, a list or table of them, or the news of a watch."""

    def __init__(self, world: WorldView, of_events: bool, for_ages: bool = False) -> None:
        """`for_ages` suits a client that prints the ages of events by its own clock."""
        self._world, self._times, self._of_events = world, world.telemetry.write_times, of_events
        self._offset_s = time.time() - world.clock.now if for_ages and of_events else 0
        self._columns: list[str] = []
        """A watch names them only once."""

    def apply(self, reply: Object) -> None:
        reply = reply if "kind" in reply else reply.get("object", {})
        if (kind := reply.get("kind", "")) != "Table":
            for obj in reply.get("items") or [] if kind.endswith("List") else [reply]:
                self._restamp(obj)
            return
        self._columns = [each["name"] for each in reply.get("columnDefinitions") or []] or self._columns
        for row in reply.get("rows") or []:
            if times := self._restamp(row.get("object")):
                ages = {"Age": times[0], "First Seen": times[0], "Last Seen": times[1]}
                for place, name in enumerate(self._columns):
                    if name in ages:
                        row["cells"][place] = _age(self._world.clock.now - ages[name])

    def _restamp(self, obj: Any) -> tuple[float, float] | None:
        """Returns when it was made and when it was last written."""
        if not (dig(obj, "metadata", "uid") and dig(obj, "metadata", "resourceVersion")):
            return None
        metadata, times = obj["metadata"], self._times
        last = times.by_revision(int(metadata["resourceVersion"]))
        if born := self._world.cluster.first_versions.get(metadata["uid"]):
            first = times.by_revision(born)
        elif self._of_events and not (obj.get("count", 1) > 1 or obj.get("series")):
            first = last
        else:
            first = min(last, times.by_wall(_wall(metadata["creationTimestamp"])))
        metadata["creationTimestamp"] = timestamp(first + self._offset_s)
        for holder, key in _stamps(obj.get("status"), _IN_STATUS):
            holder[key] = timestamp(min(last, max(first, times.by_wall(_wall(holder[key])))))
        for keys, at in ((_FIRST_SEEN, first), (_LAST_SEEN, last)) if self._of_events else ():
            for holder, key in _stamps(obj, keys):
                fraction = ".000000Z" if "." in holder[key] else "Z"
                holder[key] = timestamp(at + self._offset_s).replace("Z", fraction)
        return first, last
