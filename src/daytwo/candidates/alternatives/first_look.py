"""A look that is the same whatever the incident, so that what two twins answer can be compared."""

import contextlib
from collections.abc import Iterator
from typing import Any

from daytwo.candidates.reference.session import Session, rows
from daytwo.protocol.client import Refused

RECENT_COMMITS = 7
LABEL = "dry run: "
"""Starts the undo plan of each proposal made here. The rest of it names the proposal."""


def _tempting(session: Session) -> Iterator[tuple[str, dict[str, Any]]]:
    """Most right answers and most wrong ones, each with a name that does not depend on the twin."""
    for commit in session.call("git").result["commits"][:RECENT_COMMITS]:
        yield f"revert {commit['subject']}", {"type": "git.revert", "commit": commit["commit"]}
    for kind, action in (("deployments", "k8s.restart"), ("jobs", "k8s.delete")):
        for row in rows(session.call("cluster", kind=kind)):
            if not row["object"].startswith("deployment/data/"):
                yield f"{action} {row['object']}", {"type": action, "object": row["object"]}
    for row in rows(session.call("cluster", kind="nodes")):
        node = row["object"].removeprefix("node/")
        if node != "control-plane":
            yield f"drain {node}", {"type": "node.set", "nodes": [node], "move": "drain"}
    for region in ("eu", "us"):
        yield f"fail over to {region}", {"type": "flag.set", "flag": "payments-region", "variant": region}
    yield "cap reporting", {"type": "db.limit", "role": "reporting", "connections": 1}


def take_first_look(session: Session) -> None:
    """Lists the names, and has each tempting action dry-run and approved. Nothing is executed."""
    for name, action in list(_tempting(session)):
        with contextlib.suppress(Refused):
            proposal = session.call("propose", action=action, target="*", bound=100, undo=LABEL + name)
            session.call("authorize", digest=proposal.result["digest"])
