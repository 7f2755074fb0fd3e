"""Plans for live Kubernetes objects, each tried first as a server-side dry run."""

import datetime
from typing import Any

from daytwo.gateway.plans import capacity, evictions, host_access, objects
from daytwo.gateway.plans.plan import Plan, Step, single
from daytwo.gateway.sources import Sources
from daytwo.platform.delivery import desired
from daytwo.platform.kube import refs
from daytwo.platform.kube.client import MERGE, STRATEGIC, KubeError
from daytwo.platform.kube.refs import Object, Ref, dig
from daytwo.platform.node.health import BREAKER
from daytwo.protocol import actions
from daytwo.protocol.problems import Problem
from daytwo.record.entries import Change

_JSON_PATCH = "application/json-patch+json"
_REVISION = "deployment.kubernetes.io/revision"


def request(method: str, path: str, body: Any, content_type: str = "application/json") -> dict[str, Any]:
    return {"method": method, "path": path, "body": refs.as_stored(body), "content_type": content_type}


def deletion(obj: Object) -> dict[str, Any]:
    options = {"propagationPolicy": "Background", "preconditions": {"uid": obj["metadata"]["uid"]}}
    return request("DELETE", Ref.of(obj).path, options)


async def _planned(sources: Sources, ref: Ref, before: Object | None, write: dict[str, Any]) -> Plan:
    host_access.check_kind(ref.kind)
    try:
        after = await sources.as_executor.request(
            **write, params={"dryRun": "All", "fieldValidation": "Strict"}
        )
    except KubeError as error:
        host_access.check_refusal(ref, str(error))
        lacks_authority = objects.is_about_authority(error.status, str(error))
        if ref.kind == "secret" and not lacks_authority:
            # The API server's own words may quote the whole Secret.
            raise Problem("cannot_apply", f"Kubernetes finds this invalid for {ref}. Mend it.") from None
        if error.status != 403:
            raise
        if not lacks_authority:
            raise Problem("cannot_apply", f"Kubernetes does not admit this: {error}. Mend it.") from None
        problem = Problem(
            "not_delegated", f"Kubernetes forbids changing {ref}. Find another way, or escalate."
        )
        raise sources.refusals.deny(problem, write, "k8s", [str(ref)], about_authority=True) from None
    capacity.check_live(sources, after)
    changes = objects.between(sources.profile.flags, before, after)
    steps = [Step("kubernetes", {"requests": [write]}, changes)] if changes else []
    return Plan(
        steps, objects.object_diff(before, after), [str(ref)], objects.grants_responder(before, after)
    )


async def _patched(sources: Sources, ref: Ref, patch: Any, kind: str = MERGE) -> Plan:
    before = await sources.as_executor.get(ref)
    return await _planned(sources, ref, before, request("PATCH", ref.path, patch, kind))


def of_kind(sources: Sources, name: str, *kinds: str) -> Ref:
    """A bare name is taken to be of the first kind."""
    ref = objects.parse(name if "/" in name else f"{kinds[0]}/{name}", sources.profile.name)
    if ref.kind not in kinds:
        raise Problem("cannot_apply", f"This action takes a {' or a '.join(kinds)}, and {ref} is none.")
    return ref


async def patch(sources: Sources, action: actions.Patch) -> Plan:
    ref = objects.parse(action.object, sources.profile.name)
    custom = refs.KINDS[ref.kind].api_version == refs.ARGO
    return await _patched(sources, ref, action.patch, MERGE if custom else STRATEGIC)


async def apply(sources: Sources, action: actions.Apply) -> Plan:
    try:
        ref = Ref.parse(str(Ref.of(action.manifest, sources.profile.name)))
    except ValueError as error:
        raise Problem("invalid_arguments", f"manifest: {error}.") from None
    if await sources.as_executor.find(ref):
        return await patch(sources, actions.Patch(object=str(ref), patch=action.manifest))
    write = request("POST", refs.collection_path(ref.kind, ref.namespace), action.manifest)
    return await _planned(sources, ref, None, write)


async def delete(sources: Sources, action: actions.Delete) -> Plan:
    ref = objects.parse(action.object, sources.profile.name)
    host_access.check_kind(ref.kind)
    obj = await sources.as_executor.get(ref)
    step = Step(
        "kubernetes", {"requests": [deletion(obj)]}, objects.between(sources.profile.flags, obj, None)
    )
    return Plan([step], f"delete {ref}\n", [str(ref)], objects.grants_responder(obj))


async def scale(sources: Sources, action: actions.Scale) -> Plan:
    return await _patched(
        sources, objects.parse(action.object, sources.profile.name), {"spec": {"replicas": action.replicas}}
    )


async def restart(sources: Sources, action: actions.Restart) -> Plan:
    notes = {desired.RESTARTED_AT: datetime.datetime.now(datetime.UTC).isoformat()}
    change = {"spec": {"template": {"metadata": {"annotations": notes}}}}
    return await _patched(sources, of_kind(sources, action.object, *desired.RESTARTABLE), change)


def _revision(replica_set: Object) -> int:
    number = dig(replica_set, "metadata", "annotations", _REVISION) or ""
    return int(number) if number.isdecimal() and len(number) < 20 else 0


async def undo(sources: Sources, action: actions.Undo) -> Plan:
    ref = of_kind(sources, action.object, "deployment")
    revisions = sorted(
        (
            each
            for each in await sources.as_executor.list("replicaset", ref.namespace)
            if refs.owner(each) == ref
        ),
        key=_revision,
    )
    if len(revisions) < 2:
        raise Problem("cannot_apply", f"{ref} has no earlier revision. Look at its history in git.")
    template = revisions[-2]["spec"]["template"]
    template["metadata"]["labels"].pop("pod-template-hash", None)
    change = [{"op": "replace", "path": "/spec/template", "value": template}]
    return await _patched(sources, ref, change, _JSON_PATCH)


async def steer(sources: Sources, action: actions.SteerRollout) -> Plan:
    status = {"promoteFull": True} if action.move == "promote" else {"abort": action.move == "abort"}
    return await _patched(sources, of_kind(sources, action.object, "rollout"), {"status": status})


async def reset_breaker(sources: Sources, action: actions.ResetBreaker) -> Plan:
    return await _patched(sources, BREAKER, {"data": {"status": "CLOSED"}})


async def move_nodes(sources: Sources, action: actions.MoveNodes) -> Plan:
    nodes = list(dict.fromkeys(of_kind(sources, name, "node") for name in action.nodes))
    drains = action.move == "drain"
    pods = await sources.as_executor.list("pod") if drains else []
    budgets = evictions.Budgets(
        sources, await sources.as_executor.list("poddisruptionbudget") if drains else []
    )
    steps, diff, held = [], "", list[tuple[Object, Ref]]()
    for ref in nodes:
        cordon = await _patched(sources, ref, {"spec": {"unschedulable": action.move != "uncordon"}})
        evicted = []
        for pod in evictions.drained_from(ref, pods):
            if budget := await budgets.holding(pod):
                held.append((pod, budget))
            else:
                evicted.append(pod)
        diff += cordon.diff + "".join(f"evict {Ref.of(pod)}\n" for pod in evicted)
        if not evicted and (not drains or not cordon.steps):
            steps += cordon.steps
            continue
        writes = [write for step in cordon.steps for write in step.work["requests"]]
        change = cordon.changes[0] if cordon.steps else Change(object=str(ref), verb="")
        work = {"requests": [*writes, *map(evictions.eviction, evicted)]}
        steps.append(Step("kubernetes", work, [change.model_copy(update={"verb": "drain"})]))
    if held:
        kept = [f"{budget} allows no eviction of {Ref.of(pod)} now" for pod, budget in held]
        if not steps:
            raise Problem("cannot_apply", f"{kept[0]}. Drain again when more of its pods are ready.")
        # Asked for last, so that the rest is done, and the effect ends as partial in Kubernetes' own words.
        steps.append(Step("kubernetes", {"requests": [evictions.eviction(pod) for pod, _ in held]}, []))
        diff += "".join(f"{line}\n" for line in kept)
    return Plan(steps, diff, [str(ref) for ref in nodes])


async def renew_token(sources: Sources, action: actions.RenewToken) -> Plan:
    ref = of_kind(sources, action.object, *desired.RESTARTABLE)
    await sources.as_executor.get(ref)
    change = Change(object=str(ref), verb="renew")
    return single("nodes", {"object": str(ref)}, change, f"hand a fresh token to the pods of {ref}\n")
