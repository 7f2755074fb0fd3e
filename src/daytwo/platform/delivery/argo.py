"""What Argo's objects say: a Rollout's workload and steps, and the requests that its plugins leave."""

from typing import Any

from daytwo.platform.kube.refs import Object, Ref, dig

MALFORMED = (AttributeError, LookupError, TypeError, ValueError, OverflowError)
"""The schemas are open, so a spec or a status may hold anything."""
MOST_STEPS = 20


def workload_of(rollout: Object) -> Ref | None:
    name = dig(rollout, "spec", "workloadRef", "name")
    return Ref("deployment", rollout["metadata"]["namespace"], name) if isinstance(name, str) else None


def steps_of(rollout: Object | None) -> list[Object]:
    try:
        return [dict(step) for step in (rollout or {})["spec"]["strategy"]["canary"]["steps"]][:MOST_STEPS]
    except MALFORMED:
        return []


def waits_for_promotion(step: Object) -> bool:
    return "pause" in step and not step["pause"]


def restart_at(rollout: Object | None) -> str:
    asked = dig(rollout, "spec", "restartAt")
    return asked if isinstance(asked, str) else ""


def step_asked(rollout: Object | None, current: int) -> int:
    """Where a paused canary is to go on. `promote` clears its pause if it has one, or moves its index."""
    steps, index = steps_of(rollout), dig(rollout, "status", "currentStepIndex")
    if isinstance(index, int) and index > current:
        return max(current, min(index, len(steps)))
    is_cleared = dig(rollout, "status", "controllerPause") and not dig(rollout, "status", "pauseConditions")
    return current + 1 if is_cleared and any(map(waits_for_promotion, steps[current:][:1])) else current


def less_requests(obj: Object) -> Object:
    """Without what only asks a controller to act once, or says that a pause is over."""
    if obj["kind"] == "Application":
        return {key: value for key, value in obj.items() if key != "operation"}
    spec: Any = obj.get("spec")
    if obj["kind"] != "Rollout" or not isinstance(spec, dict):
        return obj
    lasting = {key: each for key, each in spec.items() if key != "restartAt" and (key != "paused" or each)}
    return {**obj, "spec": lasting}
