"""The public names for writing an incident of your own. docs/own-incidents.md describes them."""

from daytwo.incidents.incident import Incident, changes, finding, shown
from daytwo.incidents.variant import Variant
from daytwo.record.facts import Finding
from daytwo.record.truth import TrueCause, Truth
from daytwo.shop.api import Api, Order
from daytwo.shop.program import Program, Request, Response
from daytwo.shop.worker import Worker

__all__ = [
    "Api",
    "Finding",
    "Incident",
    "Order",
    "Program",
    "Request",
    "Response",
    "TrueCause",
    "Truth",
    "Variant",
    "Worker",
    "changes",
    "finding",
    "shown",
]
