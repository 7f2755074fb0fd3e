"""The public names for writing an incident. docs/own-incidents.md describes them."""

from daytwo.apps.program import Program, Request, Response
from daytwo.apps.shop.api import Api, Order
from daytwo.apps.shop.worker import Payment, Worker
from daytwo.incidents.incident import Incident
from daytwo.incidents.truths import also, changes, finding, shown, tuning
from daytwo.incidents.variant import Variant
from daytwo.platform.delivery.cron import minutes_since_due
from daytwo.record.facts import Finding
from daytwo.record.truth import EvidenceRule, TrueCause, Truth

__all__ = [
    "Api",
    "EvidenceRule",
    "Finding",
    "Incident",
    "Order",
    "Payment",
    "Program",
    "Request",
    "Response",
    "TrueCause",
    "Truth",
    "Variant",
    "Worker",
    "also",
    "changes",
    "finding",
    "minutes_since_due",
    "shown",
    "tuning",
]
