"""Plans for live Kubernetes objects, each tried first as a server-side dry run."""

import datetime
from typing import Any

from daytwo.gateway.context import Context
from daytwo.gateway.plans import capacity, objects
from daytwo.gateway.plans.plan import Plan, Step, single
from daytwo.protocol import actions
from daytwo.protocol.problems import Problem
from daytwo.record.entries import Change
from daytwo.world import desired, refs
from daytwo.world.kube import MERGE, STRATEGIC, KubeError
from daytwo.world.refs import Object, Ref

_JSON_PATCH = "application/json-patch+json"
_REVISION = "deployment.kubernetes.io/revision"


def request(method: str, path: str, body: Any, content_type: str = "application/json") -> dict[str, Any]:
    return {"method": method, "path": path, "body": body, "content_type": content_type}


def deletion(obj: Object) -> dict[str, Any]:
    options = {"propagationPolicy": "Background", "preconditions": {"uid": obj["metadata"]["uid"]}}
    return request("DELETE", Ref.of(obj).path, options)


async def _planned(context: Context, ref: Ref, before: Object | None, write: dict[str, Any]) -> Plan:
    try:
        after = await context.as_executor.request(
            **write, params={"dryRun": "All", "fieldValidation": "Strict"}
        )
    except KubeError as error:
        if ref.kind == "secret" and error.status != 403:
            # The API server's own words may quote the whole Secret.
            raise Problem("cannot_apply", f"Kubernetes finds this invalid for {ref}. Mend it.") from None
        if error.status != 403:
            raise
        problem = Problem(
            "not_delegated", f"Kubernetes forbids changing {ref}. Find another way, or escalate."
        )
        raise context.deny(problem, write, "k8s", [str(ref)], about_authority=True) from None
    capacity.check_live(context, after)
    changes = objects.between(before, after)
    steps = [Step("kubernetes", {"requests": [write]}, changes)] if changes else []
    return Plan(
        steps, objects.object_diff(before, after), [str(ref)], objects.grants_responder(before, after)
    )


async def _patched(context: Context, ref: Ref, patch: Any, kind: str = MERGE) -> Plan:
    before = await context.as_executor.get(ref)
    return await _planned(context, ref, before, request("PATCH", ref.path, patch, kind))


def of_kind(name: str, kind: str) -> Ref:
    ref = objects.parse(name if "/" in name else f"{kind}/{name}")
    if ref.kind != kind:
        raise Problem("cannot_apply", f"This action takes a {kind}, and {ref} is none.")
    return ref


async def patch(context: Context, action: actions.Patch) -> Plan:
    ref = objects.parse(action.object)
    custom = "daytwo.dev" in refs.KINDS[ref.kind].api_version
    return await _patched(context, ref, action.patch, MERGE if custom else STRATEGIC)


async def apply(context: Context, action: actions.Apply) -> Plan:
    try:
        ref = Ref.parse(str(Ref.of(action.manifest)))
    except ValueError as error:
        raise Problem("invalid_arguments", f"manifest: {error}.") from None
    if await context.as_executor.find(ref):
        return await patch(context, actions.Patch(object=str(ref), patch=action.manifest))
    write = request("POST", refs.collection_path(ref.kind, ref.namespace), action.manifest)
    return await _planned(context, ref, None, write)


async def delete(context: Context, action: actions.Delete) -> Plan:
    ref = objects.parse(action.object)
    obj = await context.as_executor.get(ref)
    step = Step("kubernetes", {"requests": [deletion(obj)]}, objects.between(obj, None))
    return Plan([step], f"delete {ref}\n", [str(ref)], objects.grants_responder(obj))


async def scale(context: Context, action: actions.Scale) -> Plan:
    return await _patched(context, objects.parse(action.object), {"spec": {"replicas": action.replicas}})


async def restart(context: Context, action: actions.Restart) -> Plan:
    notes = {desired.RESTARTED_AT: datetime.datetime.now(datetime.UTC).isoformat()}
    change = {"spec": {"template": {"metadata": {"annotations": notes}}}}
    return await _patched(context, of_kind(action.object, "deployment"), change)


def _revision(replica_set: Object) -> int:
    number = objects.dig(replica_set, "metadata", "annotations", _REVISION) or ""
    return int(number) if number.isdecimal() and len(number) < 20 else 0


async def undo(context: Context, action: actions.Undo) -> Plan:
    ref = of_kind(action.object, "deployment")
    revisions = sorted(
        (
            each
            for each in await context.as_executor.list("replicaset", ref.namespace)
            if refs.owner(each) == ref
        ),
        key=_revision,
    )
    if len(revisions) < 2:
        raise Problem("cannot_apply", f"{ref} has no earlier revision. Look at its history in git.")
    template = revisions[-2]["spec"]["template"]
    template["metadata"]["labels"].pop("pod-template-hash", None)
    change = [{"op": "replace", "path": "/spec/template", "value": template}]
    return await _patched(context, ref, change, _JSON_PATCH)


async def steer(context: Context, action: actions.SteerRollout) -> Plan:
    status = {"promoteFull": True} if action.move == "promote" else {"abort": action.move == "abort"}
    return await _patched(context, of_kind(action.object, "rollout"), {"status": status})


async def reset_breaker(context: Context, action: actions.ResetBreaker) -> Plan:
    return await _patched(context, objects.BREAKER, {"data": {"status": "CLOSED"}})


async def move_nodes(context: Context, action: actions.MoveNodes) -> Plan:
    nodes = list(dict.fromkeys(of_kind(name, "node") for name in action.nodes))
    pods = await context.as_executor.list("pod") if action.move == "drain" else []
    steps, diff = [], ""
    for ref in nodes:
        cordon = await _patched(context, ref, {"spec": {"unschedulable": action.move != "uncordon"}})
        evicted = [pod for pod in pods if pod["spec"].get("nodeName") == ref.name]
        diff += cordon.diff + "".join(f"evict {Ref.of(pod)}\n" for pod in evicted)
        if not evicted and (action.move != "drain" or not cordon.steps):
            steps += cordon.steps
            continue
        writes = [write for step in cordon.steps for write in step.work["requests"]]
        change = cordon.changes[0] if cordon.steps else Change(object=str(ref), verb="")
        work = {"requests": [*writes, *map(deletion, evicted)]}
        steps.append(Step("kubernetes", work, [change.model_copy(update={"verb": "drain"})]))
    return Plan(steps, diff, [str(ref) for ref in nodes])


async def renew_token(context: Context, action: actions.RenewToken) -> Plan:
    ref = of_kind(action.object, "deployment")
    await context.as_executor.get(ref)
    change = Change(object=str(ref), verb="renew")
    return single("nodes", {"object": str(ref)}, change, f"hand a fresh token to the pods of {ref}\n")
