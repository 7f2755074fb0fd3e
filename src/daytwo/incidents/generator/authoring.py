"""The public names for writing a mechanism. docs/own-mechanisms.md describes them."""

from daytwo.apps.company import edits, tls
from daytwo.apps.company.model import EDGE, Company, Service
from daytwo.incidents.generator.answers import Answer, Plan, act, look, repair, route, temptation, wait
from daytwo.incidents.generator.in_cluster import ClusterMechanism
from daytwo.incidents.generator.mechanism import Mechanism
from daytwo.incidents.generator.vendor_mechanism import VendorMechanism
from daytwo.incidents.truths import also, changes, finding, shown, tuning
from daytwo.protocol.playbook import Look, Step
from daytwo.quantities import amount
from daytwo.record.facts import Finding
from daytwo.record.scenario import Symptom
from daytwo.record.truth import TrueCause

__all__ = [
    "EDGE",
    "Answer",
    "ClusterMechanism",
    "Company",
    "Finding",
    "Look",
    "Mechanism",
    "Plan",
    "Service",
    "Step",
    "Symptom",
    "TrueCause",
    "VendorMechanism",
    "act",
    "also",
    "amount",
    "changes",
    "edits",
    "finding",
    "look",
    "repair",
    "route",
    "shown",
    "temptation",
    "tls",
    "tuning",
    "wait",
]
