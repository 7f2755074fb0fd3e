"""The base of every pod: an HTTP server, a slice of work on each tick, and clients for what it depends on."""

import contextlib
import http.client
import json
import os
import socket
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NoReturn
from urllib.parse import parse_qsl, urlsplit

import psycopg
import valkey
from opentelemetry import propagate
from opentelemetry.trace import SpanKind, StatusCode

from daytwo.apps.instruments import Telemetry
from daytwo.apps.pod_clock import PodClock
from daytwo.platform.clock import MINUTE_S
from daytwo.platform.node.pod import TIME_HEADER, Moment, Pod

FLAGS_FILE = "/etc/flags/flags.json"
OUTSIDE_CALL_S = 0.04
_SERVING = "serving"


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
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    body: bytes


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
        return Response(404, {"error": "no such route"})

    def compute(self, seconds: float) -> None:
        """Takes this much of world time and of a core. The machine itself does nothing."""
        self._pod_clock.compute(seconds)

    def database(self, lock_timeout_ms: int = 20) -> Database:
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
        """POSTs through the service proxy. A network failure raises ConnectionError."""
        target = urlsplit(url)
        with self.telemetry.tracer.start_as_current_span(
            f"POST {target.hostname}", kind=SpanKind.CLIENT, record_exception=False
        ) as span:
            sent = {**(headers or {}), "Host": target.netloc, "Proxy-Authorization": self.pod.world_key}
            sent[TIME_HEADER] = str(self._pod_clock.moment())
            propagate.inject(sent)
            connection = http.client.HTTPConnection(*self.pod.proxy)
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
            own = [t for t in threading.enumerate() if t not in self._known_threads and t.name != _SERVING]
            used_s, clock.cpu_s = clock.cpu_s + MINUTE_S * sum(map(clock.share_of, own)), 0
            return Response(200, {"cpu_s": round(used_s, 4)})
        return Response(200)

    def respond(self, request: Request) -> Response:
        if request.headers.get("proxy-authorization") != self.pod.world_key:
            return Response(403, {"error": "forbidden"})
        if moment := request.headers.get(TIME_HEADER.lower()):
            self._pod_clock.set(Moment.parse(moment))
        return self._serve_node(request) if request.path.startswith("/-/") else self._serve_customer(request)

    @classmethod
    def _run_in_pod(cls, pod: Pod, listener: socket.socket) -> NoReturn:
        program = cls(pod)
        program._pod_clock.count_sleeps()
        try:
            program.start()
        except Exception as error:
            program.log("error", "cannot start", error=reason(error))
            program.telemetry.flush()
            os._exit(1)
        server = ThreadingHTTPServer(listener.getsockname(), _handler_for(program), bind_and_activate=False)
        server.socket = listener
        server.serve_forever(poll_interval=60)
        os._exit(0)


def _handler_for(program: Program) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        wbufsize = -1

        def setup(self) -> None:
            threading.current_thread().name = _SERVING
            super().setup()

        def do_GET(self) -> None:
            url = urlsplit(self.path)
            headers = {name.lower(): value for name, value in self.headers.items()}
            body = self.rfile.read(int(headers.get("content-length", 0)))
            try:
                response = program.respond(
                    Request(self.command, url.path, dict(parse_qsl(url.query)), headers, body)
                )
                content = json.dumps(response.body).encode()
            except BaseException:
                os._exit(1)  # The node takes a request that is dropped for a crash, and waits for the exit.
            self.send_response_only(response.status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.send_header(TIME_HEADER, f"{program._pod_clock.at:.6f}")
            self.end_headers()
            self.wfile.write(content)
            self.wfile.flush()
            if url.path == "/-/exit":
                os._exit(program.exit_code or 0)

        do_POST = do_GET

    return Handler
