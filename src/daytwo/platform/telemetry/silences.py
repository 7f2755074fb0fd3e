"""A silence: which alerts it keeps from paging, and for how long in world time."""

from collections.abc import Mapping
from dataclasses import dataclass

from daytwo.platform.telemetry.matchers import Matcher, all_hold


@dataclass(frozen=True)
class Silence:
    id: str
    matchers: tuple[Matcher, ...]
    starts_at: float
    ends_at: float
    updated_at: float
    created_by: str = "responder"
    comment: str = ""

    def state(self, now: float) -> str:
        return "expired" if now >= self.ends_at else "pending" if now < self.starts_at else "active"

    def hides(self, labels: Mapping[str, str], now: float) -> bool:
        return self.state(now) == "active" and all_hold(self.matchers, labels)
