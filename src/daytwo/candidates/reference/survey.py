"""The first look: what fires, what customers meet, what the storefront says and what has changed."""

import re
from dataclasses import dataclass
from typing import Any

from daytwo.candidates.reference.findings import Quote, cite
from daytwo.candidates.reference.history import History
from daytwo.protocol.client import Reply

API, WORKER = "deployment/shop/api", "deployment/shop/worker"
WORKER_FILE = "apps/shop/worker.yaml"


@dataclass(frozen=True)
class Probes:
    reply: Reply

    @property
    def failing(self) -> dict[str, int]:
        """How many customers each failing probe found hurt."""
        return {each["name"]: each["count"] for each in self.reply.result["probes"] if not each["ok"]}

    @property
    def ok(self) -> bool:
        return not self.failing

    @property
    def storefront_fails(self) -> bool:
        return "browse" in self.failing or "checkout" in self.failing

    @property
    def demand(self) -> int:
        """The checkouts that customers try in a tick."""
        match = re.search(r"(\d+) checkouts", self.detail("checkout"))
        return int(match[1]) if match else 0

    def detail(self, name: str) -> str:
        return next(str(each["detail"]) for each in self.reply.result["probes"] if each["name"] == name)

    def quotes(self) -> tuple[Quote, ...]:
        return tuple(cite(self.reply, self.detail(name)) for name in self.failing or ("checkout", "payment"))


@dataclass(frozen=True)
class Survey:
    probes: Probes
    alerts: Reply
    errors: Reply | None
    """The API's newest errors. None while the storefront works, when they could only be old ones."""
    history: History

    @property
    def firing(self) -> set[str]:
        return {alert["alert"] for alert in self.alerts.result["firing"]}

    @property
    def events(self) -> list[dict[str, Any]]:
        return [event for event in self.alerts.result["events"] if event["state"] == "firing"]

    def error(self, pattern: str) -> tuple[re.Match[str], Quote] | None:
        return newest(self.errors, pattern) if self.errors else None


def newest(reply: Reply, pattern: str) -> tuple[re.Match[str], Quote] | None:
    """The last line of logs or traces that matches."""
    for line in reversed(reply.result["lines"]):
        if match := re.search(pattern, line):
            return match, cite(reply, line)
    return None
