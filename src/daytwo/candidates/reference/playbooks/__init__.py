"""What the responder knows. A playbook has rival causes for a symptom, a look that parts them, and remedies.

It returns None when its symptom is absent.
"""

from collections.abc import Callable

from daytwo.candidates.reference.findings import Finding
from daytwo.candidates.reference.playbooks import (
    backlog,
    connections,
    gpu_health,
    leaked_key,
    locks,
    look_alikes,
    old_page,
    overload,
    refused_charges,
    release,
    spend,
    stalled_payments,
    unreachable_store,
)
from daytwo.candidates.reference.session import Session
from daytwo.candidates.reference.survey import Survey

Playbook = Callable[[Session, Survey], Finding | None]

PLAYBOOKS: dict[str, Playbook] = {
    "connections": connections.investigate,
    "locks": locks.investigate,
    "unreachable_store": unreachable_store.investigate,
    "look_alikes": look_alikes.investigate,
    "overload": overload.investigate,
    "release": release.investigate,
    "refused_charges": refused_charges.investigate,
    "stalled_payments": stalled_payments.investigate,
    "backlog": backlog.investigate,
    "gpu_health": gpu_health.investigate,
    "leaked_key": leaked_key.investigate,
    "spend": spend.investigate,
    "old_page": old_page.investigate,
}
