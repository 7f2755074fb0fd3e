"""The autoscaler keeps too many workers. Whichever of its floor and its target asks for more is at fault."""

import math

from daytwo.candidates.reference.findings import Finding, cite, decide
from daytwo.candidates.reference.history import blame, quotes
from daytwo.candidates.reference.session import Session
from daytwo.candidates.reference.survey import Survey

SCALER = "horizontalpodautoscaler/shop/worker"


def investigate(session: Session, survey: Survey) -> Finding | None:
    if "SpendOverBudget" not in survey.firing:
        return None
    raised = survey.history.last("apps/shop/worker", r"^\+\s+minReplicas:.*")
    lowered = survey.history.last("apps/shop/worker", r"^\+\s+averageValue:.*")
    floor = blame("high-floor", "bad_config", SCALER, raised, "The floor is above what the load asks for.")
    target = blame("low-target", "bad_config", SCALER, lowered, "The load asks for more than the floor.")
    scaler = session.test([floor, target], ("cluster", {"object": SCALER}))
    spec = scaler.result["manifest"]["spec"]
    per_worker = spec["metrics"][0]["external"]["target"]["averageValue"]
    by_floor = spec["minReplicas"] > math.ceil(survey.probes.demand / int(per_worker))
    settings = cite(scaler, {"minReplicas": spec["minReplicas"]}), cite(scaler, {"averageValue": per_worker})
    held, change = (floor, raised) if by_floor else (target, lowered)
    return decide(held, [floor, target], *settings, *quotes(change))
