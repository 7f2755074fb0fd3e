"""Gives an App its requests and its minute's work, and answers the node for it."""

import contextlib
import json
import math
import os
import re
import time
import traceback
from collections.abc import Callable
from typing import Any

from daytwo.apps.company.framework.process import Span, this
from daytwo.apps.company.framework.service import App, Rejected, env
from daytwo.apps.company.framework.stores import Message
from daytwo.apps.company.framework.upstreams import UpstreamError
from daytwo.apps.pod_server import Answer, Request
from daytwo.platform.node.pod import PROBE_AGENT, TIME_HEADER, Moment

SOURCE = "/app/"
BUCKETS = (0.05, 0.25, 1, math.inf)
CANARY_BATCH = 3
"""A canary has its turn first, and leaves the other messages to the stable pods."""
_PARENT = re.compile(r"00-([89a-f][0-9a-f]{31})-([89a-f][0-9a-f]{15})-\d\d")
Reply = tuple[int, Any]


def described(error: BaseException) -> dict[str, str]:
    """For the log: what it is, and the line of the service's own source that it came through."""
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    own = [f"{name.removeprefix(SOURCE)}:{line}" for name, line in frames if name.startswith(SOURCE)]
    return {"error": f"{type(error).__name__}: {error}"[:1000], **({"at": own[-1]} if own else {})}


class Serving:
    def __init__(self, app: App, startup_s: float) -> None:
        self._app, self._startup_s = app, startup_s
        self._served_at: dict[str, float] = {}
        self._exit_code: int | None = None

    def on_line(self, request: Request) -> Answer:
        if request.headers.get("proxy-authorization") != this.pod.world_key:
            return Answer(403, {"error": "forbidden"}, {}, None)
        if told := request.headers.get(TIME_HEADER.lower()):
            if (moment := Moment.parse(told)).until != this.clock.until:
                this.pod.looked_up.clear()
                this.this_minute.clear()
            this.clock.set(moment)
        if request.path.startswith("/-/"):
            ending = (self._exit_code or 0) if request.path == "/-/exit" else None
            return Answer(200, self._tell_node(request.path), {}, ending)
        return self.on_port(request)

    def on_port(self, request: Request) -> Answer:
        self._served_at["read" if request.method in ("GET", "HEAD") else "write"] = time.monotonic()
        is_probe = request.headers.get("user-agent") == PROBE_AGENT
        status, body = self._handle(request) if is_probe else self._handle_counted(request)
        return Answer(status, body, {TIME_HEADER: f"{this.clock.at:.6f}"}, None)

    def _tell_node(self, path: str) -> dict[str, Any]:
        if path == "/-/tick":
            self._work()
            return {"exit_code": self._exit_code}
        if path == "/-/flush":
            series = [(name, dict(labels), value) for (name, labels), value in this.series.items()]
            report = {"cpu_s": round(this.clock.cpu_s, 4), "series": series, "spans": this.spans}
            this.clock.cpu_s, this.spans = 0, []
            return report
        with contextlib.suppress(ChildProcessError):  # What a command left behind becomes our child.
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        return {"startup_s": self._startup_s, "served_at": self._served_at}

    def _handle_counted(self, request: Request) -> Reply:
        is_known = (request.method, request.path) in self._app.routes
        route, began = request.path if is_known else "other", this.clock.at
        caller = _PARENT.fullmatch(request.headers.get("traceparent", ""))
        with this.span(f"{request.method} {route}", "SERVER", caller and Span(caller[1], caller[2])) as span:
            status, body = self._handle(request)
            span.tags["http.status_code"] = str(status)
            if status >= 500:
                span.tags["error"] = body["error"]
        took_s = this.clock.at - began
        this.log("info", f"{request.method} {request.path}", status=status, ms=round(took_s * 1000))
        this.count("http_requests_total", route=route, code=status)
        this.count("http_request_duration_seconds_sum", round(took_s, 4))
        this.count("http_request_duration_seconds_count")
        for bound in BUCKETS:
            name = f"{bound:g}".replace("inf", "+Inf")
            this.count("http_request_duration_seconds_bucket", took_s <= bound, le=name)
        return status, body

    def _handle(self, request: Request) -> Reply:
        if not (route := self._app.routes.get((request.method, request.path))):
            is_health = request.path == self._app.health
            return (200, {"status": "ok"}) if is_health else (404, {"error": "no such route"})
        try:
            given = request.query | json.loads(request.body or b"{}")
        except (ValueError, TypeError, RecursionError):
            return 400, {"error": "the body is no JSON object"}
        about: dict[str, Any] = {"route": request.path} | {k: given[k] for k in ("tenant",) if k in given}
        try:
            answer = route.call(given)
            return 200, json.loads(json.dumps({} if answer is None else answer, default=str))
        except Rejected as refusal:
            this.log("warn", "request rejected", **about, status=refusal.status, reason=refusal)
            return min(max(refusal.status, 400), 599), {"error": str(refusal)}
        except UpstreamError as error:
            this.log("error", "upstream call failed", **about, error=error)
            return 502, {"error": str(error) if env("EXPOSE_ERRORS", False) else "upstream error"}
        except Exception as error:
            this.log("error", "request failed", **about, **described(error))
            return 500, {
                "error": described(error)["error"] if env("EXPOSE_ERRORS", False) else "internal error"
            }

    def _work(self) -> None:
        for queue, batch, handler in self._app.consumers:
            limit = min(batch, CANARY_BATCH) if this.pod.labels.get("track") == "canary" else batch
            try:
                messages = queue.claim(limit)
            except Exception as error:
                this.count("messages_total", result="failed")
                this.log("error", "cannot read the queue", queue=queue.name, **described(error))
                continue
            # It stops at the first failure, so that messages are handled in their order.
            done = next((n for n, each in enumerate(messages) if not self._consume(each, handler)), None)
            if messages and done is None:
                this.log("info", "batch done", queue=queue.name, messages=len(messages), limit=batch)
        for task in self._app.tasks:
            self._run(task)
        if self._app.jobs:
            self._exit_code = int(not all(map(self._run, self._app.jobs)))

    def _consume(self, message: Message, handler: Callable[..., Any]) -> bool:
        with this.span(f"{message.queue.name} process", "CONSUMER") as span:
            try:
                handler(message)
            except Exception as error:
                span.tags["error"] = described(error)["error"]
                this.log("error", "message failed, will retry", message_id=message.id, **described(error))
        this.count("messages_total", result="failed" if "error" in span.tags else "done")
        return "error" not in span.tags

    def _run(self, task: Callable[[], Any]) -> bool:
        try:
            task()
        except Exception as error:
            this.log("error", "task failed", task=task.__name__, **described(error))
            return False
        return True
