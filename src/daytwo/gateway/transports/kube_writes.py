"""Direct writes to the Kubernetes API: refused under `full`, and ledgered effects under `open`."""

import json
import re
from typing import Any

from aiohttp import web
from aiohttp.client import _RequestContextManager

from daytwo.gateway import limits
from daytwo.gateway.executor.handle import Progress
from daytwo.gateway.hooks import Answer, Invocation, Write
from daytwo.gateway.plans import capacity, host_access, objects
from daytwo.gateway.plans.plan import Plan, Step
from daytwo.gateway.sources import DRY_RUN, Sources
from daytwo.gateway.transports import kube_aliases
from daytwo.gateway.transports.door import Door, storable
from daytwo.gateway.transports.kube_paths import Address
from daytwo.platform.kube.client import KubeError
from daytwo.platform.kube.refs import ARGO, EARLIER_ARGO, Object, dig
from daytwo.protocol.problems import Problem
from daytwo.record.entries import Change

_RESTART_TIME = re.compile(r'(?:(?<=restartedAt":")|(?<=restartAt":"))[^"]*')
_GUARDED = (*objects.RBAC_KINDS, "secret")


class _RefusedUpstreamError(Exception):
    def __init__(self, answer: Answer) -> None:
        self.answer = answer


def forward(
    sources: Sources, request: web.Request, body: bytes, agent: str, **query: str
) -> _RequestContextManager:
    """Passes on no header but these, so that nothing can be upgraded or impersonated."""
    accepted = request.headers.get("Accept", "").split(",")
    if not request.path.startswith("/openapi"):
        accepted = [each for each in accepted if "json" in each or "*/*" in each] or ["application/json"]
    kind = request.headers.get("Content-Type", "application/json")
    headers = {"Accept": ",".join(accepted), "Content-Type": kind, "User-Agent": agent}
    params = [(key, value) for key, value in request.query.items() if key not in query] + list(query.items())
    url = sources.access.kube_url + kube_aliases.plain_path(request.path)
    body = kube_aliases.plain_body(request.path, body)
    return sources.as_candidate.session.request(
        request.method, url, params=params, data=body or None, headers=headers, allow_redirects=False
    )


async def _send(sources: Sources, request: web.Request, body: bytes, agent: str, **query: str) -> Answer:
    async with forward(sources, request, body, agent, **query) as reply:
        return Answer(
            reply.status, kube_aliases.text_as_asked(request.path, await reply.text(errors="replace"))
        )


async def write(
    door: Door, request: web.Request, invocation: Invocation, about: Address, body: bytes
) -> web.Response:
    invocation.arguments["body"] = storable(body.decode(errors="replace"))
    # Two restarts are the same action, whatever time each is stamped with.
    timeless = _RESTART_TIME.sub("now", invocation.arguments["body"])
    action = {"type": "kubectl", **invocation.arguments, "body": timeless}
    # And a repeat is one, by whichever of an object's paths it comes.
    attempt = {**action, "path": kube_aliases.plain_path(action["path"])}
    attempt["body"] = timeless.replace(EARLIER_ARGO, ARGO)
    if about.kind in _GUARDED:
        problem = Problem(
            "not_delegated", f"A responder may not write {about.plural} directly. Use `propose`, or escalate."
        )
        raise door.authority.refusals.deny(
            problem, action, "kubectl", [str(about)], circumvention=door.authority.refusals.was_refused
        )
    host_access.check_kind(about.kind)
    if door.protocol == "full":
        raise door.authority.refusals.deny(
            Problem("must_propose", _how_to_propose(request, about, body)), attempt, "kubectl", [str(about)]
        )
    answers: list[Answer] = []

    async def perform(started: Write) -> Progress:
        answers.append(await _send(door.sources, request, body, f"kubectl {started.intent.effect}"))
        return (
            Progress(len(started.plan.steps))
            if answers[0].status < 400
            else Progress(0, answers[0].text[:2000])
        )

    async with door.session.lock:
        door.session.check_open()
        door.authority.identities.fence(invocation.incarnation)
        try:
            plan, dry = await _plan(door.sources, request, about, body)
            if plan.steps or dry is None:
                lacking = await door.effects.clear("kubectl", plan, attempt)
                await door.effects.carry_out(plan, perform, action=action, **lacking)
            else:
                answers.append(dry)
        except _RefusedUpstreamError as refusal:
            answers.append(refusal.answer)
            if objects.is_about_authority(refusal.answer.status, refusal.answer.text):
                unknown = Step("kubernetes", {}, [Change(object=str(about), verb="update")])
                await door.effects.clear("kubectl", Plan([unknown], ""), attempt)
                problem = Problem("not_delegated", f"Kubernetes forbids changing {about}.")
                door.authority.refusals.deny(problem, attempt, "kubectl", [str(about)], about_authority=True)
    door.calls.record(invocation, answers[0])
    return web.Response(status=answers[0].status, text=answers[0].text, content_type="application/json")


async def _plan(
    sources: Sources, request: web.Request, about: Address, body: bytes
) -> tuple[Plan, Answer | None]:
    """The plan, and the dry run's reply if there was one. A write that changes nothing gets only that."""
    removes = request.method == "DELETE" or about.subresource == "eviction"
    if removes and not about.name:
        raise Problem("not_offered", "Delete objects by name, one at a time.")
    if request.query.get("dryRun") or (removes and b"dryRun" in body):
        raise Problem("not_offered", "This cannot be tried as a dry run. Use --dry-run=client.")
    try:
        path = kube_aliases.plain_path(about.object_path)
        before: Object | None = await sources.as_candidate.request("GET", path) if about.name else None
    except KubeError as error:
        if removes or error.status != 404:
            raise
        before = None
    after, dry = None, None
    if not removes:
        dry = await _send(sources, request, body, DRY_RUN, dryRun="All")
        if dry.status >= 400:
            host_access.check_refusal(about, dry.text)
            raise _RefusedUpstreamError(dry)
        try:
            after = json.loads(dry.text)
        except RecursionError:
            raise Problem("too_large", limits.TOO_DEEP) from None
        if before and after["kind"] == "Scale":
            after = {**before, "spec": {**before["spec"], "replicas": after["spec"].get("replicas", 0)}}
        if after["kind"] == "Pod" and not before:
            raise Problem("not_offered", "Pods come only from workloads here. Change a Deployment or a Job.")
        if after["kind"].lower() != about.kind:
            raise Problem(
                "not_offered", "Ask for the object itself in reply: send `Accept: application/json`."
            )
        capacity.check_live(sources, after)
    changes = objects.between(sources.profile.flags, before, after)
    return Plan([Step("kubernetes", {}, changes)] if changes else [], objects.object_diff(before, after)), dry


def _how_to_propose(request: web.Request, about: Address, body: bytes) -> str:
    name = str(about)
    try:
        sent: Any = json.loads(body)
    except (ValueError, RecursionError):
        sent = None
    action: dict[str, Any] = {"type": "k8s.patch", "object": name, "patch": "..."}
    if request.method == "DELETE" or about.subresource == "eviction":
        action = {"type": "k8s.delete", "object": name}
    elif request.method == "POST":
        action, name = {"type": "k8s.apply", "manifest": "..."}, f"{name}/NAME"
    elif about.subresource == "scale":
        action = {"type": "k8s.scale", "object": name, "replicas": dig(sent, "spec", "replicas")}
    elif b"restartedAt" in body and isinstance(sent, dict) and len(body) < 200:
        action = {"type": "k8s.restart", "object": name}
    elif request.method == "PATCH" and isinstance(sent, dict) and len(body) < 1000:
        action["patch"] = sent
    example = limits.as_json({"action": action, "target": name, "undo": "..."})
    return storable(
        f"Nothing was changed: writes need an approval here. Call `propose` with {example}, then "
        "`authorize` and `execute`. If git manages the object, propose git.commit, git.revert or flag.set, "
        "or GitOps will undo it."
    )
