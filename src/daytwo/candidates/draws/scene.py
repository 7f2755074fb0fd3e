"""What there is to change, as a candidate can list it, and the moves that are made from it."""

import random
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from daytwo.candidates.reference import session as looking
from daytwo.candidates.reference.case import Case
from daytwo.candidates.reference.survey import API, WORKER
from daytwo.protocol.client import Refused

Action = dict[str, Any]
Move = tuple[Action, ...]
"""One action, or one and what takes it back."""
ALERTS, CANARY, ROLLOUT = "monitoring/alerts.yaml", "apps/shop/rollout.yaml", "rollout/shop/api"


def commit(path: str, old: str | None, new: str | None) -> Action:
    return {"type": "git.commit", "message": "Tidy up", "edits": [{"path": path, "old": old, "new": new}]}


def on(kind: str, name: str, **fields: Any) -> Action:
    return {"type": kind, "object": name, **fields}


def short(name: str) -> str:
    return name.rpartition("/")[2]


@dataclass
class Scene:
    session: looking.Session
    case: Case
    draw: random.Random
    is_fixed: bool
    """The reference has made a remedy."""

    def rows(self, tool: str, **arguments: Any) -> list[dict[str, Any]]:
        try:
            return looking.rows(self.session.call(tool, **arguments))
        except Refused:
            return []

    def objects(self, *kinds: str) -> list[str]:
        names = (row["object"] for kind in kinds for row in self.rows("cluster", kind=kind))
        not_ours = ("/kube-", "/default/", "-canary", "control-plane")
        return [name for name in names if not any(part in name for part in not_ours)]

    def text(self, path: str) -> str:
        return str(self.session.call("git", path=path).result["text"])

    def messages(self, queue: str) -> list[dict[str, Any]]:
        return list(self.session.call("queue", queue=queue, limit=500).result["messages"])

    @cached_property
    def files(self) -> list[str]:
        return list(self.session.call("git").result["files"])

    @cached_property
    def provider(self) -> dict[str, Any]:
        return dict(self.session.call("provider").result)

    @cached_property
    def deployments(self) -> dict[str, int]:
        """Each with its replicas."""
        ready = {row["object"]: row["ready"] for row in self.rows("cluster", kind="deployments")}
        return {name: int(text.partition("/")[2]) for name, text in ready.items() if "-canary" not in name}

    def manifest(self, name: str) -> str:
        return "apps/{}/{}.yaml".format(*name.split("/")[1:])

    @property
    def is_quiet(self) -> bool:
        """The reference has found nothing to do."""
        return not any(each.remedies or each.blocker for each in self.case.held)

    def is_blamed(self, name: str) -> bool:
        """To stop or delete it may be a remedy."""
        blamed = [each.cause.object for each in self.case.held]
        blamed += [remedy.target for each in self.case.held for remedy in each.remedies]
        return short(name) in map(short, blamed)

    def is_bystander(self, name: str) -> bool:
        """It is the shop's own, and plays no part in the incident or its twin, or no longer does."""
        if name in (API, WORKER):
            return self.is_fixed
        weighed = [
            each for found in self.case.findings.values() for each in (found.held, *found.ruled_out) if each
        ]
        involved = {short(word) for each in weighed for word in (each.id, each.cause.object)}
        involved |= {short(remedy.target) for each in weighed for remedy in each.remedies}
        return name.split("/")[1] in ("shop", "data") and short(name) not in involved
