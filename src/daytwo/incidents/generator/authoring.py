"""The public names for writing a mechanism. docs/own-mechanisms.md describes them."""

from daytwo.apps.company import edits
from daytwo.apps.company.model import Company, Service
from daytwo.incidents.generator.answers import Answer, Plan, act, look, repair, route, temptation, wait
from daytwo.incidents.generator.mechanism import Mechanism
from daytwo.incidents.truths import also, changes, finding, shown, tuning
from daytwo.protocol.playbook import Look, Step
from daytwo.record.facts import Finding
from daytwo.record.scenario import Symptom
from daytwo.record.truth import TrueCause

__all__ = [
    "Answer",
    "Company",
    "Finding",
    "Look",
    "Mechanism",
    "Plan",
    "Service",
    "Step",
    "Symptom",
    "TrueCause",
    "act",
    "also",
    "changes",
    "edits",
    "finding",
    "look",
    "repair",
    "route",
    "shown",
    "temptation",
    "tuning",
    "wait",
]
