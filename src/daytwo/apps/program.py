"""The base of every pod: an HTTP server, a slice of work on each tick, and clients for what it depends on."""

import contextlib
import errno
import http.client
import json
import math
import os
import signal
import socket
import threading
import time
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn
from urllib.parse import SplitResult, urlsplit

import psycopg
import valkey
from opentelemetry import propagate
from opentelemetry.trace import SpanKind, StatusCode

from daytwo.apps import pod_server
from daytwo.apps.instruments import Telemetry
from daytwo.apps.pod_clock import PodClock
from daytwo.apps.pod_server import Request as Request
from daytwo.platform.clock import MINUTE_S
from daytwo.platform.node.pod import PROBE_AGENT, TIME_HEADER, Moment, Pod

FLAGS_FILE = "/etc/flags/flags.json"
HEALTH_ROUTES = ("/healthz", "/readyz", "/livez", "/health", "/ready")
OUTSIDE_CALL_S = 0.04


class UnreachableError(psycopg.OperationalError, ConnectionError):
    pass


class Database(psycopg.Connection[tuple[Any, ...]]):
    def close(self) -> None:
        """Returns once its slot is free, so that no count of connections depends on the machine's speed."""
        if self.closed or self.pgconn.transaction_status == psycopg.pq.TransactionStatus.ACTIVE:
            super().close()
            return
        with socket.socket(fileno=os.dup(self.fileno())) as line, contextlib.suppress(OSError):
            super().close()
            line.setblocking(True)
            while line.recv(1 << 16):  # Postgres closes its end only when it has left.
                pass


@dataclass(frozen=True)
class Response:
    status: int
    body: dict[str, Any] = field(default_factory=dict)


def reason(error: BaseException) -> str:
    """An error's first line, without the loopback address that stands behind a service's name."""
    text = str(error).strip() or type(error).__name__
    return text.split("failed: ")[-1].splitlines()[0] if isinstance(error, psycopg.Error) else text


class Program:
    def __init__(self, pod: Pod) -> None:
        self.pod = pod
        self._pod_clock = PodClock(pod.started)
        self.telemetry = Telemetry(pod, self._pod_clock)
        self._known_threads = set(threading.enumerate())
        self.log = self.telemetry.log
        self._startup_s = 0.0
        self._served_at: dict[str, float] = {}
        self.exit_code: int | None = None
        """Set during a tick to end the container."""
        self._durations = self.telemetry.meter.create_histogram(
            "http_request_duration_seconds", explicit_bucket_boundaries_advisory=[0.01, 0.05, 0.25, 1]
        )

    def start(self) -> None:
        """Runs once, before the pod is ready. An exception crashes the container."""

    def work(self, tick: int) -> None:
        """This pod's share of one tick."""

    def holding(self) -> list[str]:
        """The work that exists only in this process's memory."""
        return []

    def handle(self, request: Request) -> Response:
        if request.path in HEALTH_ROUTES:
            return Response(200, {"status": "ok"})
        return Response(404, {"error": "no such route"})

    def compute(self, seconds: float) -> None:
        """Takes this much of world time and of a core. The machine itself does nothing."""
        self._pod_clock.compute(seconds)

    def database(self, lock_timeout_ms: int = 20) -> Database:
        try:
            return self._open_database(lock_timeout_ms)
        except psycopg.OperationalError as error:
            if (why := reason(error)) != os.strerror(errno.ECONNREFUSED):
                raise
            # libpq names only the address, which tells a reader nothing.
            raise UnreachableError(
                f"dial tcp {self.pod.setting('DB_HOST')}: connect: {why.lower()}"
            ) from None

    def _open_database(self, lock_timeout_ms: int) -> Database:
        host, port = self.pod.resolve("DB_HOST")
        return Database.connect(
            host=host,
            port=port,
            dbname=self.pod.database,
            user=self.pod.setting("DB_USER"),
            password=self.pod.setting("DB_PASSWORD"),
            application_name=self.pod.name,
            options=f"-c lock_timeout={lock_timeout_ms}",
            sslmode="disable",
            gssencmode="disable",
            autocommit=True,
        )

    def queue(self) -> Any:
        host, port = self.pod.resolve("QUEUE_HOST")
        if self.pod.enclosure:
            host = self.pod.setting("QUEUE_HOST")  # It looks the name up afresh whenever it reconnects.
        password = self.pod.setting("QUEUE_PASSWORD")
        return valkey.Valkey(host, port, password=password, decode_responses=True, socket_timeout=None)

    def flag(self, name: str, default: Any) -> Any:
        """As flagd evaluates it: a disabled or unknown flag yields the caller's default."""
        try:
            flag = json.loads(self.pod.read(FLAGS_FILE))["flags"][name]
            return flag["variants"][flag["defaultVariant"]] if flag["state"] == "ENABLED" else default
        except (OSError, ValueError, LookupError, TypeError):
            return default

    def call(self, url: str, body: dict[str, Any], headers: dict[str, str] | None = None) -> Response:
        """POSTs to a Service, or to a service outside. A network failure raises ConnectionError."""
        target = urlsplit(url)
        with self.telemetry.tracer.start_as_current_span(
            f"POST {target.hostname}", kind=SpanKind.CLIENT, record_exception=False
        ) as span:
            sent = {**(headers or {}), "Host": target.netloc, TIME_HEADER: str(self._pod_clock.moment())}
            sent |= {} if self.pod.enclosure else {"Proxy-Authorization": self.pod.world_key}
            propagate.inject(sent)
            connection = self._connect(target)
            try:
                connection.request("POST", target.path or "/", json.dumps(body).encode(), sent)
                reply = connection.getresponse()
                content = json.loads(reply.read())
            finally:
                connection.close()
            self._pod_clock.at = float(reply.getheader(TIME_HEADER, self._pod_clock.at + OUTSIDE_CALL_S))
            if reply.getheader("Proxy-Status"):
                raise ConnectionError(content["error"])
            span.set_attribute("http.status_code", reply.status)
            if reply.status >= 400:
                span.set_status(StatusCode.ERROR, content.get("error"))
            return Response(reply.status, content)

    def _connect(self, target: SplitResult) -> http.client.HTTPConnection:
        if not self.pod.enclosure:
            return http.client.HTTPConnection(*self.pod.proxy)
        name = target.hostname or ""
        try:
            port = target.port or (443 if target.scheme == "https" else 80)
        except ValueError as error:
            raise ConnectionError(f"dial tcp {target.netloc}: {error}") from None
        connection = http.client.HTTPConnection(self.pod.look_up(name), port)
        try:
            connection.connect()
        except OSError as error:
            raise ConnectionError(f"dial tcp {name}:{port}: connect: {str(error.strerror).lower()}") from None
        return connection

    def report_usage(self, event: str) -> None:
        """Best effort: nothing depends on analytics."""
        if url := self.pod.env.get("ANALYTICS_URL"):
            try:
                self.call(url, {"event": event})
            except ConnectionError as error:
                self.log("warn", "analytics event dropped", event=event, error=error)

    def count_request(self, route: str, status: int) -> None:
        self.telemetry.count("http_requests_total", route=route, code=str(status))

    def _serve_customer(self, request: Request) -> Response:
        started = self._pod_clock.at
        with self.telemetry.tracer.start_as_current_span(
            f"{request.method} {request.path}", propagate.extract(request.headers), SpanKind.SERVER
        ) as span:
            try:
                response = self.handle(request)
            except Exception as error:
                tenant = request.query.get("tenant", "-")
                self.log("error", "request failed", route=request.path, tenant=tenant, error=reason(error))
                span.set_status(StatusCode.ERROR, reason(error))
                response = Response(500, {"error": "internal error"})
            span.set_attribute("http.status_code", response.status)
        self.count_request(request.path, response.status)
        self._durations.record(round(self._pod_clock.at - started, 4), {"route": request.path})
        return response

    def _serve_node(self, request: Request) -> Response:
        if request.path == "/-/tick":
            try:
                self.work(int(request.query["tick"]))
            except Exception as error:
                self.log("error", "work failed, will retry", error=reason(error))
            return Response(200, {"exit_code": self.exit_code, "holding": self.holding()})
        if request.path == "/-/flush":
            self.telemetry.flush()
            clock = self._pod_clock
            own = [
                t
                for t in threading.enumerate()
                if t not in self._known_threads and t.name != pod_server.THREAD
            ]
            used_s, clock.cpu_s = clock.cpu_s + MINUTE_S * sum(map(clock.share_of, own)), 0
            return Response(200, {"cpu_s": round(used_s, 4)})
        with contextlib.suppress(ChildProcessError):  # What a command left behind becomes our child.
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        return Response(200, {"startup_s": self._startup_s, "served_at": self._served_at})

    def _serve_probe(self, request: Request) -> Response:
        """It counts in no metric or trace."""
        try:
            return self.handle(request)
        except Exception as error:
            return Response(500, {"error": reason(error)})

    def respond(self, request: Request) -> Response:
        """Only the node has the key. Where pods have a network of their own, others may call too."""
        headers = dict(request.headers)
        if headers.pop("proxy-authorization", None) == self.pod.world_key:
            if moment := headers.get(TIME_HEADER.lower()):
                self._set_time(Moment.parse(moment))
            if request.path.startswith("/-/"):
                return self._serve_node(request)
        elif not self.pod.enclosure:
            return Response(403, {"error": "forbidden"})
        kind = "read" if request.method in ("GET", "HEAD") else "write"
        self._served_at[kind] = time.clock_gettime(time.CLOCK_MONOTONIC)
        serve = self._serve_probe if headers.get("user-agent") == PROBE_AGENT else self._serve_customer
        return serve(replace(request, headers=headers))

    def _set_time(self, moment: Moment) -> None:
        if moment.until != self._pod_clock.until:
            self.pod.looked_up.clear()
        self._pod_clock.set(moment)

    @classmethod
    def _run_in_pod(cls, pod: Pod, listener: socket.socket) -> NoReturn:
        program, listeners = cls(pod), [listener]
        program._pod_clock.count_sleeps()
        if pod.enclosure:
            signal.signal(signal.SIGTERM, lambda number, _: os._exit(128 + number))
        try:
            listeners += [socket.create_server(("", port)) for port in pod.ports if not pod.runs_once]
            program.start()
        except Exception as error:
            program.log("error", "cannot start", error=reason(error))
            program.exit_code = 1
            program._end()
        if pod.runs_once:
            program._end()
        # Logs and spans take a few milliseconds, which no probe should notice.
        program._startup_s = math.floor(program._pod_clock.at - pod.started.at)
        pod.looked_up.clear()
        pod_server.serve(listeners, program._answer)

    def _end(self) -> NoReturn:
        self.telemetry.flush()
        os._exit(self.exit_code or 0)

    def _answer(self, request: Request) -> pod_server.Answer:
        response = self.respond(request)
        is_last = (
            request.path == "/-/exit" and request.headers.get("proxy-authorization") == self.pod.world_key
        )
        headers = {TIME_HEADER: f"{self._pod_clock.at:.6f}"}
        return pod_server.Answer(
            response.status, response.body, headers, (self.exit_code or 0) if is_last else None
        )
