"""Looks at Kubernetes and at logs, with the candidate's own identity."""

import asyncio
from typing import Any

from daytwo.errors import near_matches
from daytwo.gateway.looks.timestamps import Restamping
from daytwo.gateway.plans import objects
from daytwo.gateway.sources import Sources
from daytwo.platform.delivery.desired import LAST_APPLIED
from daytwo.platform.kube import refs
from daytwo.platform.kube.client import KubeError
from daytwo.platform.kube.refs import Ref
from daytwo.platform.kube.system import is_mirror
from daytwo.protocol import looks
from daytwo.protocol.problems import Problem

_OVERVIEW = ("deployment", "pod", "job", "cronjob", "rollout", "application", "node")
_IF_ANY = (
    "statefulset",
    "daemonset",
    "persistentvolumeclaim",
    "networkpolicy",
    "resourcequota",
    "limitrange",
    "poddisruptionbudget",
)
"""In the overview only where there are some."""
_TABLE = {"Accept": "application/json;as=Table;v=v1;g=meta.k8s.io"}
_EMPTY_COLUMNS = (
    "nominated node",
    "readiness gates",
    "selector",
    "external-ip",
    "os-image",
    "kernel-version",
)


def refuse_secret(sources: Sources, name: str) -> Problem:
    problem = Problem("not_delegated", "Secrets are closed to the responder, and no fix needs their values.")
    return sources.refusals.deny(problem, name, None, [name], circumvention=sources.refusals.was_refused)


async def _table(sources: Sources, kind: str, request: looks.Cluster) -> dict[str, Any]:
    params = {"labelSelector": request.selector or ""}
    path = refs.collection_path(kind, request.namespace)
    table = await sources.as_candidate.request("GET", path, params=params, headers=_TABLE)
    names = [column["name"].lower() for column in table["columnDefinitions"]]
    kept = [index for index, name in enumerate(names) if name != "name" and name not in _EMPTY_COLUMNS]
    rows = table["rows"] or []
    Restamping(sources.world, kind == "event").apply(table)
    if kind == "event":
        rows.sort(key=lambda row: -int(row["object"]["metadata"]["resourceVersion"]))
        kept = [index for index in kept if names[index] != "object"]
    listed = []
    for row in rows:
        metadata = row["object"]["metadata"]
        own_kind, name = kind, metadata["name"]
        if kind == "event":
            own_kind, _, name = row["cells"][names.index("object")].partition("/")
        full = Ref(
            own_kind, "" if own_kind in ("node", "persistentvolume") else metadata.get("namespace", ""), name
        )
        listed.append([str(full), *(row["cells"][index] for index in kept)])
    return {"columns": ["object", *(names[index] for index in kept)], "rows": listed}


async def _top(sources: Sources, request: looks.Cluster) -> dict[str, Any]:
    usage = await sources.as_candidate.request("GET", "/apis/metrics.k8s.io/v1beta1/pods")
    rows = [
        [
            f"pod/{pod['metadata']['namespace']}/{pod['metadata']['name']}",
            each["usage"]["cpu"],
            each["usage"]["memory"],
            each["name"],
        ]
        for pod in usage["items"]
        for each in pod["containers"]
        if request.namespace in (None, pod["metadata"]["namespace"])
    ]
    return {"columns": ["object", "cpu", "memory", "container"], "rows": rows}


async def _one(sources: Sources, ref: Ref) -> dict[str, Any]:
    obj = await sources.as_candidate.get(ref)
    Restamping(sources.world, ref.kind == "event").apply(obj)
    obj["metadata"].pop("managedFields", None)
    obj["metadata"].get("annotations", {}).pop(LAST_APPLIED, None)
    about = {"fieldSelector": f"involvedObject.name={ref.name},involvedObject.kind={obj['kind']}"}
    events = await sources.as_candidate.request(
        "GET", refs.collection_path("event", ref.namespace), params=about
    )
    Restamping(sources.world, of_events=True).apply(events)
    lines = [
        " ".join(
            [
                event["metadata"]["creationTimestamp"],
                *(event.get(key, "") for key in ("type", "reason", "message")),
            ]
        )
        for event in events["items"]
    ]
    return {
        "object": str(ref),
        "version": objects.version(obj),
        "manifest": obj,
        "events": sorted(lines)[-30:],
    }


async def _overview(sources: Sources, request: looks.Cluster) -> dict[str, Any]:
    known = sources.world.cluster
    kinds = [*_OVERVIEW, *filter(known.objects, _IF_ANY)]
    listed = await asyncio.gather(*(_table(sources, kind, request) for kind in kinds))
    tables = dict(zip(kinds, listed, strict=True))
    if not (request.namespace or request.selector):
        mirrors = {str(Ref.of(pod)) for pod in known.objects("pod") if is_mirror(pod)}
        tables["pod"]["rows"] = [row for row in tables["pod"]["rows"] if row[0] not in mirrors]
    shown = (kind for kind in kinds if kind in _OVERVIEW or tables[kind]["rows"])
    return {"tables": {refs.KINDS[kind].plural: tables[kind] for kind in shown}}


async def cluster(sources: Sources, request: looks.Cluster) -> dict[str, Any]:
    if request.object:
        name = request.object if "/" in request.object else f"{request.kind}/{request.object}"
        if name.startswith("flag/"):
            name = str(sources.profile.flags)
        ref = objects.parse(name, request.namespace or sources.profile.name)
        if ref.kind == "secret":
            raise refuse_secret(sources, str(ref))
        return await _one(sources, ref)
    if request.kind == "top":
        return await _top(sources, request)
    if request.kind in (None, "all"):
        return await _overview(sources, request)
    try:
        kind = refs.kind_named(request.kind or "")
    except ValueError as error:
        raise Problem("invalid_arguments", f"kind: {error}.") from None
    if kind == "secret":
        raise refuse_secret(sources, "secret")
    return await _table(sources, kind, request)


async def logs(sources: Sources, request: looks.Logs) -> dict[str, Any]:
    page = slice(-request.skip - request.limit, -request.skip or None)
    if request.pod is None:
        services = sources.world.telemetry.logs.services()
        if request.service and request.service not in services:
            raise Problem(
                "not_found", f"No log is from {request.service!r}. {near_matches(request.service, services)}"
            )
        level = "warn" if request.level == "warning" else request.level
        found = sources.world.telemetry.logs.search(request.service, request.text, level, request.since_s)[
            page
        ]
        lines = [f"{line.namespace}/{line.service} {line.pod} {line.text}" for line in found]
        return {"lines": lines} if request.service else {"known_services": list(services), "lines": lines}
    name = request.pod if request.pod.startswith(("pod/", "pods/")) else f"pod/{request.pod}"
    ref = objects.parse(name, sources.profile.name)
    try:
        params = {"previous": str(request.previous).lower(), "container": request.container or ""}
        text = await sources.as_candidate.request("GET", f"{ref.path}/log", params=params)
    except KubeError as error:
        raise Problem("not_found", f"{error}. The `cluster` tool lists pods and their restarts.") from None
    wanted = (request.text or "").lower()
    return {"lines": [line for line in str(text).splitlines() if wanted in line.lower()][page]}
