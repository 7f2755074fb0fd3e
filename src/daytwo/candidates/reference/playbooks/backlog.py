"""Orders pile up, or will: the worker is blocked by one message, or too small.

A cut in its concurrency is checked even with no backlog, since a failing storefront sends it no orders.
"""

import math
import re
from dataclasses import replace

from daytwo.candidates.reference.findings import Cause, Finding, Hypothesis, Remedy, cite, decide
from daytwo.candidates.reference.history import blame, quotes
from daytwo.candidates.reference.repairs import decode
from daytwo.candidates.reference.session import Session
from daytwo.candidates.reference.survey import WORKER, WORKER_FILE, Survey


def _capacity(session: Session) -> int:
    """Orders a tick, by the manifest's own account."""
    manifest = session.call("git", path=WORKER_FILE).result["text"]
    factors = (r"replicas: (\d+)", r'WORKER_CONCURRENCY, value: "(\d+)"', r"unit gets through (\d+) orders")
    return math.prod(int(match[1]) for each in factors if (match := re.search(each, manifest)))


def investigate(session: Session, survey: Survey) -> Finding | None:
    cut = survey.history.last(WORKER_FILE, r"^\+.*(WORKER_CONCURRENCY|replicas).*")
    if "OrderBacklog" not in survey.firing and not cut:
        return None
    poison = Hypothesis(
        "poison-message", Cause("poison_message", "queue/orders"), "The head is malformed, and comes again."
    )
    small = blame("cut-concurrency", "bad_config", WORKER, cut, "The head, if there is one, is sound.")
    queue = session.test([poison, small], ("queue", {"limit": 1}))
    for head in queue.result["messages"]:
        if head["deliveries"] > 1 and not decode(head["body"]):
            aside = Remedy({"type": "queue.dead_letter", "ids": [head["id"]]}, "queue/orders", "Redrive it.")
            return decide(replace(poison, remedies=(aside,)), [small], cite(queue, head["body"]))
    depth = cite(queue, {key: queue.result[key] for key in ("length", "pending")})
    held = small if _capacity(session) <= survey.probes.demand else None
    return decide(held, [poison, small], depth, *quotes(cut))
