"""Turns two states of a Kubernetes object into the changes between them, and a diff to read."""

import copy
import difflib
import json
import re
from collections.abc import Iterator
from typing import Any

import pydantic_core
import yaml

from daytwo.gateway.plans import argo
from daytwo.gateway.plans.plan import fingerprint
from daytwo.platform.delivery import desired
from daytwo.platform.delivery.argo import less_requests
from daytwo.platform.delivery.desired import FLAGS_KEY
from daytwo.platform.kube import pod_limits, refs
from daytwo.platform.kube.refs import Object, Ref, dig
from daytwo.platform.kube.system import is_mirror
from daytwo.platform.node.health import BREAKER
from daytwo.protocol.problems import Problem
from daytwo.record.entries import Change

RBAC_KINDS = ("role", "rolebinding", "clusterrole", "clusterrolebinding")
_Dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


def parse(name: str, default_namespace: str) -> Ref:
    try:
        return Ref.parse(name, default_namespace)
    except ValueError as error:
        raise Problem("invalid_arguments", f"{error}.") from None


def canonical(name: str, default_namespace: str) -> str:
    """The ledger's spelling of an object's name."""
    try:
        return str(Ref.parse(name, default_namespace))
    except ValueError:
        return name


def name_of(obj: Object) -> str:
    metadata = obj["metadata"]
    return "/".join(filter(None, (obj["kind"].lower(), metadata.get("namespace"), metadata.get("name"))))


def content(obj: Object) -> Object:
    """What a person would call the object: no status, no bookkeeping, and no Secret's values."""
    kept = {
        key: value for key, value in obj.items() if key not in ("metadata", "status", "apiVersion", "kind")
    }
    if obj["kind"] == "Secret":
        kept["data"] = {
            key: f"(hidden {fingerprint(value)[:6]})" for key, value in obj.get("data", {}).items()
        }
    notes = {
        k: v for k, v in (dig(obj, "metadata", "annotations") or {}).items() if k not in desired.BOOKKEEPING
    }
    kept["metadata"] = {"labels": dig(obj, "metadata", "labels") or {}, "annotations": notes}
    if obj["kind"] == "Rollout":
        kept["status"] = {key: True for key in ("abort", "promoteFull") if dig(obj, "status", key)}
    return kept


def version(obj: Object | None) -> str | None:
    """A digest of the spec. A restart does not change it."""
    if obj is None:
        return None
    lasting = content(less_requests(obj))
    spec = {key: copy.deepcopy(value) for key, value in lasting.items() if key not in ("metadata", "status")}
    if isinstance(notes := dig(spec, "spec", "template", "metadata", "annotations"), dict):
        notes.pop(desired.RESTARTED_AT, None)
        if not notes:
            del spec["spec"]["template"]["metadata"]["annotations"]
    return fingerprint(spec)[:12]


def flags_in(obj: Object | None) -> dict[str, Any]:
    try:
        flags = pydantic_core.from_json(dig(obj, "data", FLAGS_KEY) or "{}").get("flags", {})
        return {**flags}
    except (ValueError, TypeError, AttributeError) as error:
        raise Problem(
            "cannot_apply", f"{FLAGS_KEY} would not be a flagd document: {error}. Mend it."
        ) from None


def between(
    flags_holder: Ref, before: Object | None, after: Object | None, in_git: bool = False
) -> list[Change]:
    was, now = (less_requests(each) if each else None for each in (before, after))
    return [*_lasting(flags_holder, was, now, in_git), *argo.requests(before, after, in_git)]


def _lasting(flags_holder: Ref, before: Object | None, after: Object | None, in_git: bool) -> list[Change]:
    obj = after or before
    if obj is None or (before and after and content(before) == content(after)):
        return []
    name = name_of(obj) if not in_git else str(Ref.of(obj))
    holds_flags = name == str(flags_holder)
    if before and after and holds_flags and (flags := list(_flag_changes(before, after, in_git))):
        return flags
    if before and not after and is_mirror(before):
        return [Change(object=name, verb="recreate")]  # It only shows a program, which runs on.
    if before and obj["kind"] == "Pod" and not after and dig(obj, "metadata", "ownerReferences"):
        return [Change(object=str(refs.owner(obj)), verb="restart")]
    tenant = dig(obj, "metadata", "labels", "tenant")
    return [
        Change(
            object=name,
            verb=_verb(name, before, after),
            before=version(before),
            after=version(after),
            in_git=in_git,
            tenants=[str(tenant)] if tenant else [],
        )
    ]


def grants_responder(*states: Object | None) -> bool:
    """Whether this is RBAC about the responder, or about everyone."""
    return any(
        obj["kind"].lower() in RBAC_KINDS
        and any(word in json.dumps(obj) for word in ("daytwo:", "system:auth"))
        for obj in states
        if obj
    )


def is_about_authority(status: int, message: str) -> bool:
    """A quota or a LimitRange says Forbidden too, but only RBAC names the user."""
    return status == 403 and bool(re.search(r'[Uu]ser \\?"daytwo:', message))


def object_diff(before: Object | None, after: Object | None) -> str:
    texts = [yaml.dump(content(obj), Dumper=_Dumper, width=200) if obj else "" for obj in (before, after)]
    return text_diff(name_of(after or before or {}), *texts)


def text_diff(name: str, before: str, after: str) -> str:
    lines = difflib.unified_diff(
        before.splitlines(), after.splitlines(), f"a/{name}", f"b/{name}", lineterm=""
    )
    return "".join(f"{line}\n" for line in lines)


def _flag_changes(before: Object, after: Object, in_git: bool) -> Iterator[Change]:
    new = flags_in(after)
    try:
        old = flags_in(before)
    except Problem:
        return
    for name in sorted(old.keys() | new.keys()):
        if old.get(name) != new.get(name):
            was, now = (fingerprint(side[name])[:12] if name in side else None for side in (old, new))
            verb = "update" if was and now else "create" if now else "delete"
            yield Change(object=f"flag/{name}", verb=verb, before=was, after=now, in_git=in_git)


def _images(obj: Object) -> list[Any]:
    has_pods = obj["kind"].lower() in refs.KINDS
    return [dig(each, "image") for each in pod_limits.containers(obj)] if has_pods else []


def _evicting_taints(obj: Object) -> set[tuple[str, str]]:
    taints = dig(obj, "spec", "taints") if obj["kind"] == "Node" else None
    return {(each["key"], each.get("value", "")) for each in taints or [] if each["effect"] == "NoExecute"}


def _verb(name: str, before: Object | None, after: Object | None) -> str:
    if not (before and after):
        return "create" if after else "delete"
    if _images(before) != _images(after):
        return "release"
    if name == str(BREAKER) and dig(after, "data", "status") == "CLOSED":
        return "reset"

    def turned(*keys: str) -> bool:
        return bool(dig(before, *keys)) != bool(dig(after, *keys))

    if _evicting_taints(after) - _evicting_taints(before):
        return "drain"
    if turned("spec", "unschedulable"):
        return "cordon" if dig(after, "spec", "unschedulable") else "uncordon"
    if turned("status", "abort"):
        return "abort" if dig(after, "status", "abort") else "retry"
    if turned("status", "promoteFull"):
        return "promote"
    if version(before) == version(after):
        return "restart" if before.get("spec") != after.get("spec") else "update"
    specs = [obj.get("spec") for obj in (before, after)]
    rest = [{**spec, "replicas": 0} for spec in specs if isinstance(spec, dict)]
    return "scale" if len(rest) == 2 and rest[0] == rest[1] and specs[0] != specs[1] else "update"
