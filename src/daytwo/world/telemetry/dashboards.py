"""Dashboards: named panels of PromQL. One of them stopped refreshing, and says so only in its timestamp."""

import time
from pathlib import Path
from typing import Any

from daytwo.world.desired import documents
from daytwo.world.nodes.container import timestamp
from daytwo.world.telemetry.prometheus import Prometheus


class Dashboards:
    def __init__(self, prometheus: Prometheus) -> None:
        self._prometheus, self._began = prometheus, time.time()
        [self._boards] = documents("dashboards", Path(__file__).with_suffix(".yaml").read_text())

    def names(self) -> list[str]:
        return list(self._boards)

    def updated(self, name: str) -> float:
        stale_s = self._boards[name].get("stale_s")
        return self._began - stale_s if stale_s else time.time()

    def coverage(self) -> str:
        stale = [name for name in self._boards if "stale_s" in self._boards[name]]
        return "live, but " + ", ".join(
            f"{name} is stale since {timestamp(self.updated(name))}" for name in stale
        )

    async def show(self, name: str) -> dict[str, Any]:
        """Raises KeyError for an unknown name."""
        at, panels = self.updated(name), {}
        for title, query in self._boards[name]["panels"].items():
            panels[title] = [
                " ".join([*(f"{k}={v}" for k, v in labels.items() if k != "__name__"), f"{value:.4g}"])
                for labels, value in await self._prometheus.query(query, at)
            ]
        return {"name": name, "updated": timestamp(at), "panels": panels}
