"""Calls to other services. A timeout counts in world time, so the callee has done its work all the same."""

import functools
import http.client
import json
import ssl
from typing import Any
from urllib.parse import urlencode, urlsplit

from daytwo.apps.company.framework.process import Span, this
from daytwo.platform.node.pod import TIME_HEADER

OUTSIDE_CALL_S = 0.02
HOP_S = 0.001
MOST_CALLS_A_MINUTE = 2000
RETRIED = (None, 429, 500, 502, 503, 504)


class UpstreamError(Exception):
    def __init__(self, upstream: str, status: int | None, detail: str) -> None:
        """`status` is None where no answer came."""
        super().__init__(f"{upstream} answered {status}: {detail}" if status else f"{upstream}: {detail}")
        self.upstream, self.status, self.detail = upstream, status, detail


@functools.cache
def _trusting() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if authority := this.pod.env.get("TLS_CA"):
        context.load_verify_locations(cadata=authority)
    return context


class Upstream:
    def __init__(self, url: str, timeout_ms: int = 1000, retries: int = 0, token: str = "") -> None:
        self.url, self.timeout_ms, self.retries, self.token = url, timeout_ms, retries, token
        self._target = urlsplit(url)
        host = self._target.hostname or ""
        self.name = host if host.endswith(".example") else host.partition(".")[0]

    def get(self, path: str, /, **fields: object) -> Any:
        return self._call("GET", path, f"?{urlencode(fields)}" * bool(fields), None, {})

    def post(self, path: str, /, idempotency_key: str | None = None, **fields: object) -> Any:
        headers = {"Idempotency-Key": f'"{idempotency_key}"'} if idempotency_key else {}
        return self._call("POST", path, "", json.dumps(fields).encode(), headers)

    def _call(self, method: str, path: str, query: str, body: bytes | None, headers: dict[str, str]) -> Any:
        attempt = 0
        while True:
            try:
                with this.span(f"{method} {self.name}{path}", "CLIENT") as span:
                    return self._attempt(span, method, path + query, body, headers)
            except UpstreamError as error:
                if (attempt := attempt + 1) > self.retries or error.status not in RETRIED:
                    raise
                this.log("warn", "retrying", upstream=self.name, attempt=attempt, error=error.detail)

    def _attempt(self, span: Span, method: str, path: str, body: bytes | None, own: dict[str, str]) -> Any:
        clock, calls = this.clock, this.this_minute.get("calls", 0)
        if calls >= MOST_CALLS_A_MINUTE:
            raise RuntimeError(f"the mesh allows a pod {MOST_CALLS_A_MINUTE} calls a minute")
        this.this_minute["calls"], began = calls + 1, clock.at
        headers = own | {"Host": self._target.netloc, "traceparent": span.header}
        headers |= {TIME_HEADER: str(clock.moment())}
        headers |= {"Authorization": f"Bearer {self.token}"} if self.token else {}
        try:
            status, content, done_at = self._exchange(method, path, body, headers)
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise self._failure(span, None, str(error)) from None
        clock.at = HOP_S + max(began, done_at or began + OUTSIDE_CALL_S)
        if clock.at - began > self.timeout_ms / 1000:
            clock.at = began + self.timeout_ms / 1000
            raise self._failure(span, None, f"no answer within {self.timeout_ms} ms")
        if status >= 300:
            said = content.get("error") if isinstance(content, dict) else None
            raise self._failure(span, status, str(said or http.client.responses.get(status, "error")))
        span.tags["http.status_code"] = str(status)
        this.count("outbound_requests_total", upstream=self.name, code=status)
        return content

    def _failure(self, span: Span, status: int | None, detail: str) -> UpstreamError:
        span.tags |= {"error": detail, **({"http.status_code": str(status)} if status else {})}
        this.count("outbound_requests_total", upstream=self.name, code=status or "none")
        return UpstreamError(self.name, status, detail)

    def _exchange(
        self, method: str, path: str, body: bytes | None, headers: dict[str, str]
    ) -> tuple[int, Any, float]:
        target = self._target
        host, port = target.hostname or "", target.port or (443 if target.scheme == "https" else 80)
        connection = http.client.HTTPConnection(this.pod.look_up(host), port)
        try:
            try:
                connection.connect()
            except OSError as error:
                raise OSError(f"dial tcp {host}:{port}: connect: {str(error.strerror).lower()}") from None
            # Outside services are stand-ins, which speak plain HTTP on every port.
            if target.scheme == "https" and not host.endswith(".example"):
                connection.sock = _trusting().wrap_socket(connection.sock, server_hostname=host)
            connection.request(method, target.path.rstrip("/") + path, body, headers)
            reply = connection.getresponse()
            text = reply.read()
        finally:
            connection.close()
        content: Any = json.loads(text) if text.startswith((b"{", b"[")) else text.decode(errors="replace")
        if reply.getheader("Proxy-Status"):
            raise OSError(content["error"])
        return reply.status, content, float(reply.getheader(TIME_HEADER, 0))


def flag(name: str, default: Any) -> Any:
    """From the flag service, once a minute. While that is away, the last answer stands."""
    if "flags" not in this.this_minute:
        this.this_minute["flags"] = True
        try:
            flags = Upstream(this.pod.setting("FLAGS_URL")).get("/flags")
            _known_flags.clear()
            _known_flags.update(flags)
        except (UpstreamError, LookupError, TypeError, ValueError) as error:
            this.log("warn", "cannot refresh flags", error=error)
    return _known_flags.get(name, default)


_known_flags: dict[str, Any] = {}
