"""The base of every pod: an HTTP server, a slice of work on each tick, and clients for what it depends on."""

import http.client
import json
import os
import socket
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NoReturn
from urllib.parse import parse_qsl, urlsplit

import psycopg
import valkey
from opentelemetry import propagate
from opentelemetry.trace import SpanKind, StatusCode

from daytwo.shop.pod import Pod
from daytwo.shop.telemetry import Telemetry

Database = psycopg.Connection[tuple[Any, ...]]
FLAGS_FILE = "/etc/flags/flags.json"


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
        self.telemetry = Telemetry(pod)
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
        """The orders that exist only in this process's memory."""
        return []

    def handle(self, request: Request) -> Response:
        return Response(404, {"error": "no such route"})

    def database(self, lock_timeout_ms: int = 20) -> Database:
        host, port = self.pod.resolve("DB_HOST")
        return psycopg.connect(
            host=host,
            port=port,
            dbname="shop",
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
            propagate.inject(sent)
            connection = http.client.HTTPConnection(*self.pod.proxy)
            try:
                connection.request("POST", target.path or "/", json.dumps(body).encode(), sent)
                reply = connection.getresponse()
                content = json.loads(reply.read())
            finally:
                connection.close()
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
        started = time.monotonic()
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
        self._durations.record(time.monotonic() - started, {"route": request.path})
        return response

    def _serve_node(self, request: Request) -> Response:
        if request.path == "/-/tick":
            try:
                self.work(int(request.query["tick"]))
            except Exception as error:
                self.log("error", "work failed, will retry", error=reason(error))
        elif request.path == "/-/flush":
            self.telemetry.flush()
        return Response(200, {"exit_code": self.exit_code, "holding": self.holding()})

    def respond(self, request: Request) -> Response:
        if request.headers.get("proxy-authorization") != self.pod.world_key:
            return Response(403, {"error": "forbidden"})
        return self._serve_node(request) if request.path.startswith("/-/") else self._serve_customer(request)


def _handler_for(program: Program) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        wbufsize = -1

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
            self.end_headers()
            self.wfile.write(content)
            self.wfile.flush()
            if url.path == "/-/exit":
                os._exit(program.exit_code or 0)

        do_POST = do_GET

    return Handler


def run(program_type: type[Program], pod: Pod, listener: socket.socket) -> NoReturn:
    """A container's main process."""
    program = program_type(pod)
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
