"""Names what a patch asks of Argo's controllers. Such a request changes no spec, and is a write."""

from collections.abc import Iterator

from daytwo.platform.delivery import argo
from daytwo.platform.kube.refs import Object, Ref, dig
from daytwo.record.entries import Change


def requests(before: Object | None, after: Object | None, in_git: bool) -> Iterator[Change]:
    if after is None:
        return
    if after["kind"] == "Application" and after.get("operation") not in (None, {}, dig(before, "operation")):
        yield Change(object=str(Ref.of(after)), verb="sync")
    if after["kind"] != "Rollout":
        return
    if argo.restart_at(after) not in ("", argo.restart_at(before)) and (workload := argo.workload_of(after)):
        yield Change(object=str(workload), verb="restart")
    current = dig(before, "status", "currentStepIndex")
    is_waiting = not in_git and dig(before, "status", "phase") == "Paused" and isinstance(current, int)
    if is_waiting and (passed := argo.steps_of(after)[current : argo.step_asked(after, current)]):
        skips_analysis = any(step.get("analysis") for step in passed)
        yield Change(object=str(Ref.of(after)), verb="promote" if skips_analysis else "resume")
