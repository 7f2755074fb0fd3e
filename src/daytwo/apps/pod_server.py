"""A pod's HTTP server. It serves the node's line and the pod's own port alike."""

import contextlib
import json
import os
import select
import socket
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from typing import Any, NamedTuple, NoReturn
from urllib.parse import parse_qsl, urlsplit

THREAD = "serving"
LARGEST_BODY = 1 << 20
PATIENCE_S, MOST_CALLERS = 5, 64


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    body: bytes


class Answer(NamedTuple):
    status: int
    body: Any
    headers: dict[str, str]
    exit_code: int | None
    """The process ends with it, once the answer is sent."""


def serve(listeners: list[socket.socket], answer: Callable[[Request], Answer]) -> NoReturn:
    """With a thread for each caller."""
    handler = _handler_for(answer)

    def attend(connection: socket.socket, caller: Any) -> None:
        with connection, contextlib.suppress(OSError, ValueError):
            if connection.recv(1, socket.MSG_PEEK).isalpha():  # Another protocol would wait for ever.
                handler(connection, caller, None)

    while True:
        for listener in select.select(listeners, [], [])[0]:
            with contextlib.suppress(OSError, RuntimeError):  # A command may use up descriptors or threads.
                threading.Thread(target=attend, args=listener.accept(), name=THREAD, daemon=True).start()


def serve_in_turn(listeners: Mapping[socket.socket, Callable[[Request], Answer]]) -> NoReturn:
    """One request at a time, with no thread."""
    handlers = {listener: _handler_for(answer, only_one=True) for listener, answer in listeners.items()}
    callers: dict[socket.socket, socket.socket] = {}
    while True:
        for ready in select.select([*listeners, *callers], [], [])[0]:
            goes_on = False
            with contextlib.suppress(OSError, ValueError):
                if ready in listeners:
                    connection = ready.accept()[0]
                    connection.settimeout(PATIENCE_S)
                    callers[connection] = ready
                elif ready.recv(1, socket.MSG_PEEK).isalpha():
                    goes_on = not handlers[callers[ready]](ready, ("", 0), None).close_connection
            if ready in callers and not goes_on:
                del callers[ready]
                ready.close()
        # Those on the first listener are the node's own.
        for idle in [each for each, via in callers.items() if via is not next(iter(listeners))][
            :-MOST_CALLERS
        ]:
            del callers[idle]
            idle.close()


def _handler_for(
    answer: Callable[[Request], Answer], only_one: bool = False
) -> Callable[[socket.socket, Any, Any], BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        wbufsize = -1

        def handle(self) -> None:
            self.close_connection = True
            self.handle_one_request() if only_one else super().handle()

        def do_GET(self) -> None:
            url = urlsplit(self.path)
            headers = {name.lower(): value for name, value in self.headers.items()}
            if not 0 <= (length := int(headers.get("content-length", 0))) <= LARGEST_BODY:
                self.send_error(413)
                return
            request = Request(
                self.command, url.path, dict(parse_qsl(url.query)), headers, self.rfile.read(length)
            )
            try:
                reply = answer(request)
                content = json.dumps(reply.body).encode()
            except BaseException:
                os._exit(1)  # The node takes a request that is dropped for a crash, and waits for the exit.
            self.send_response_only(reply.status)
            sized = {"Content-Type": "application/json", "Content-Length": str(len(content))}
            for name, value in (sized | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content if self.command != "HEAD" else b"")
            self.wfile.flush()
            if reply.exit_code is not None:
                os._exit(reply.exit_code)

        do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = do_GET

    return Handler
