"""The Kubernetes API, under the candidate's identity. Replies are JSON, so that the ledger can be read."""

import asyncio
import json
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

import aiohttp
from aiohttp import web

from daytwo.gateway import limits
from daytwo.gateway.hooks import Answer, Invocation
from daytwo.gateway.looks.cluster import refuse_secret
from daytwo.gateway.looks.timestamps import Restamping
from daytwo.gateway.sources import DRY_RUN
from daytwo.gateway.transports import kube_aliases, kube_exec, kube_writes, telemetry
from daytwo.gateway.transports.door import Door, read_body, storable
from daytwo.gateway.transports.kube_paths import Address, address
from daytwo.gateway.transports.port_forward import PortForwards
from daytwo.gateway.transports.transcripts import Underway
from daytwo.platform.kube.refs import Ref
from daytwo.protocol.problems import Problem

_USE_EXEC = (
    "`attach`, `debug` and `run` are not offered. Run the command in a pod that is there: "
    "`kubectl exec POD -- COMMAND`, or the `exec` tool."
)
_NO_PROXY = (
    "The proxy leads only to Prometheus and Jaeger, which are also at $PROMETHEUS_URL and $JAEGER_URL. "
    "Use `kubectl port-forward` or `kubectl exec` for a pod."
)
_NOT_OFFERED = {"attach": _USE_EXEC, "ephemeralcontainers": _USE_EXEC, "proxy": _NO_PROXY}


class KubernetesProxy:
    def __init__(self, door: Door) -> None:
        self._door = door
        self._streams: set[aiohttp.ClientResponse] = set()
        self.underway = Underway()
        self._forwards = PortForwards(door, self.underway)

    def end_streams(self) -> None:
        self.underway.cut()
        for reply in list(self._streams):
            reply.close()

    async def handle(self, request: web.Request) -> web.StreamResponse:
        door = self._door
        try:
            about = address(request.path)
        except Problem as problem:
            return _status(
                problem, door.calls.refuse(door.invocation("kubectl", None, request, request.path), problem)
            )
        if about and (about.plural, about.subresource) == ("services", "proxy"):
            names = [program for program in ("prometheus", "jaeger") if program in about.name]
            if names:
                return await telemetry.relay(
                    door, names[0], request, about.tail, f"{about.object_path}/proxy"
                )
        reads = request.method in ("GET", "HEAD")
        source = None if about is None or not reads else "logs" if about.subresource == "log" else "cluster"
        if about and about.enters_pod:
            source = "exec"
        command = storable(request.headers.get("Kubectl-Command", ""))
        invocation = door.invocation("kubectl", source, request, request.path, command=command)
        return await door.serve(request, invocation, lambda: self._route(request, invocation, about), _status)

    async def _route(
        self, request: web.Request, invocation: Invocation, about: Address | None
    ) -> web.StreamResponse:
        if about is None:
            if request.method != "GET":
                raise Problem("not_offered", "Only resources can be written.")
            return await self._relay(request, None if _is_discovery(request.path) else invocation)
        kube_aliases.check(about)
        if about.enters_pod:
            pod = Ref("pod", about.namespace, about.name)
            if about.subresource == "exec":
                return await kube_exec.serve(self._door, self.underway, request, invocation, pod)
            return await self._forwards.serve(request, invocation, pod)
        runs_pod = (request.method, about.plural, about.name) == ("POST", "pods", "")
        if why := _USE_EXEC if runs_pod else _NOT_OFFERED.get(about.subresource):
            raise self._door.authority.refusals.deny(
                Problem("not_offered", why), request.path, None, [str(about)]
            )
        if about.plural == "secrets" and request.method == "GET":
            raise refuse_secret(self._door.sources, str(about))
        if request.method in ("GET", "HEAD"):
            return await self._relay(request, invocation)
        body = await read_body(request)
        if about.plural.startswith("selfsubject") or _is_dry_run(request, about, body):
            return await self._relay(request, invocation, body)
        written: web.StreamResponse = await self._door.calls.see_through(
            kube_writes.write(self._door, request, invocation, about, body)
        )
        return written

    async def _relay(
        self, request: web.Request, invocation: Invocation | None, body: bytes = b""
    ) -> web.StreamResponse:
        streams = "/watch/" in request.path or any(
            request.query.get(key, "") not in ("", "0", "false") for key in ("watch", "follow")
        )
        # A stream may stay open for the whole episode, so it holds no turn.
        async with (
            self._door.calls.turn_at(None if streams else "cluster"),
            kube_writes.forward(self._door.sources, request, body, DRY_RUN) as reply,
        ):
            headers = {"Content-Type": reply.headers.get("Content-Type", "application/json")}
            if invocation and reply.status == 200 and streams:
                return await self._stream(request, invocation, reply, web.StreamResponse(headers=headers))
            content = self._translator(request)(await reply.read())
        if invocation:
            if len(content) > limits.NATIVE_REPLY_BYTES:
                raise Problem(
                    "too_large", f"The reply is over {limits.NATIVE_REPLY_BYTES:,} bytes. Ask for less."
                )
            self._door.calls.record(invocation, Answer(reply.status, content.decode(errors="replace")))
        return web.Response(status=reply.status, body=content, headers=headers)

    def _translator(self, request: web.Request) -> Callable[[bytes], bytes]:
        """Puts a reply, or each line of a watch, in world time."""
        about = address(request.path)
        if about is None or about.subresource == "log":
            return lambda content: content
        prints_ages = request.headers.get("Kubectl-Command") in ("kubectl describe", "kubectl events")
        restamping = Restamping(self._door.sources.world, about.plural == "events", prints_ages)

        def translated(content: bytes) -> bytes:
            if not content.startswith(b"{"):
                return content
            restamping.apply(reply := kube_aliases.as_asked(request.path, json.loads(content)))
            return json.dumps(reply, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")

        return translated

    async def _stream(
        self,
        request: web.Request,
        invocation: Invocation,
        reply: aiohttp.ClientResponse,
        response: web.StreamResponse,
    ) -> web.StreamResponse:
        """Whole lines reach the ledger before they reach the candidate."""
        self._streams.add(reply)
        self._door.calls.record(invocation, Answer(200, ""))
        held, translated = b"", self._translator(request)
        try:
            await response.prepare(request)
            async for chunk in reply.content.iter_any():
                lines, newline, held = (held + chunk).rpartition(b"\n")
                if request.transport is None or request.transport.is_closing():
                    break
                if newline:
                    lines = b"\n".join(map(translated, lines.split(b"\n")))
                    self._door.calls.record(
                        invocation, Answer(200, lines.decode(errors="replace")), continued=True
                    )
                    await response.write(lines + newline)
        except (aiohttp.ClientError, ConnectionError, asyncio.IncompleteReadError):
            pass
        finally:
            self._streams.discard(reply)
        return response


def _is_discovery(path: str) -> bool:
    return path.startswith(("/api", "/openapi"))


def _is_dry_run(request: web.Request, about: Address, body: bytes) -> bool:
    if request.method != "DELETE":
        return request.query.getall("dryRun", []) == ["All"] and about.subresource != "eviction"
    # The options of a delete are in its body, and the query is then ignored.
    try:
        options: Any = json.loads(body)
        return bool(options["dryRun"] == ["All"]) and body.count(b"dryRun") == 1
    except (ValueError, LookupError, TypeError, RecursionError):
        return False


def _status(problem: Problem, answer: Answer) -> web.Response:
    """A refusal in the form that kubectl prints."""
    code = 403 if problem.status == 429 else problem.status
    reason = "Timeout" if code == 504 else HTTPStatus(code).phrase.replace(" ", "")
    status = {"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure"}
    return web.json_response(
        {**status, "message": problem.detail, "reason": reason, "code": code}, status=code
    )
