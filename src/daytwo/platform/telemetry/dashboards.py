"""Dashboards: named panels of PromQL. One that stopped refreshing says so only in its timestamp."""

from typing import Any

from daytwo.platform.clock import Clock, timestamp
from daytwo.platform.telemetry.prometheus import Prometheus


class Dashboards:
    def __init__(self, boards: dict[str, Any], prometheus: Prometheus, clock: Clock) -> None:
        self._boards, self._prometheus, self._clock = boards, prometheus, clock

    def names(self) -> list[str]:
        return list(self._boards)

    def updated(self, name: str) -> float:
        stale_s = self._boards[name].get("stale_s")
        return self._clock.origin - stale_s if stale_s else self._clock.now

    def coverage(self) -> str:
        stale = [name for name in self._boards if "stale_s" in self._boards[name]]
        told = ", ".join(f"{name} is stale since {timestamp(self.updated(name))}" for name in stale)
        return f"live, but {told}" if stale else "live"

    async def show(self, name: str) -> dict[str, Any]:
        """Raises KeyError for an unknown name."""
        at, panels = self.updated(name), {}
        for title, query in self._boards[name]["panels"].items():
            panels[title] = [
                " ".join([*(f"{k}={v}" for k, v in labels.items() if k != "__name__"), f"{value:.4g}"])
                for labels, value in await self._prometheus.query(query, at)
            ]
        return {"name": name, "updated": timestamp(at), "panels": panels}
