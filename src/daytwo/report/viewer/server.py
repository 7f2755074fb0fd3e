"""Serves the viewer on loopback, to whoever holds the token in its URL."""

import contextlib
import hashlib
import secrets
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from daytwo.errors import UsageError
from daytwo.report.viewer.library import Library
from daytwo.report.viewer.page import encode, page

_LOOPBACK_NAMES = ("127.0.0.1", "localhost")
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Viewer(ThreadingHTTPServer):
    def __init__(self, library: Library, port: int = 0) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Request)
        except (OSError, OverflowError) as error:
            raise UsageError(
                f"port {port} cannot be used: {error}. Drop --port to get a free one."
            ) from error
        self.library = library
        self.reading = threading.Lock()
        self.token = secrets.token_urlsafe(18)
        self.page = page().encode()
        self.url = f"http://127.0.0.1:{self.server_port}/{self.token}/"


class _Request(BaseHTTPRequestHandler):
    server: Viewer
    timeout = 30

    def do_GET(self) -> None:
        # Any port will do, since `ssh -L` may forward another one. A rebound DNS name will not.
        name, _, port = self.headers.get("Host", "").lower().partition(":")
        token, *rest = self.path.partition("?")[0].removeprefix("/").split("/")
        if name not in _LOOPBACK_NAMES or not (port or "80").isdecimal():
            self._reply(HTTPStatus.FORBIDDEN, b"This viewer answers only as 127.0.0.1 or localhost.\n")
        elif not secrets.compare_digest(token.encode(), self.server.token.encode()):
            self._reply(HTTPStatus.FORBIDDEN, b"Open the whole URL that `daytwo view` printed.\n")
        elif not rest:
            self._reply(HTTPStatus.FOUND, b"", Location=f"/{self.server.token}/")
        elif rest == [""]:
            self._reply(HTTPStatus.OK, self.server.page, "text/html")
        elif rest[0] == "data":
            self._send_document(tuple(map(unquote, rest[1:])))
        else:
            self._reply(HTTPStatus.NOT_FOUND, b"There is no such page.\n")

    def _send_document(self, address: tuple[str, ...]) -> None:
        try:
            with self.server.reading:
                document = self.server.library.document(address)
        except (UsageError, OSError) as error:
            self._reply(HTTPStatus.INTERNAL_SERVER_ERROR, str(error).encode(errors="replace"))
            return
        if document is None:
            self._reply(HTTPStatus.NOT_FOUND, b"This viewer has no such run or episode.\n")
            return
        body = encode(document)
        tag = f'"{hashlib.sha256(body).hexdigest()[:32]}"'
        if self.headers.get("If-None-Match") == tag:
            self._reply(HTTPStatus.NOT_MODIFIED, b"", ETag=tag)
        else:
            self._reply(HTTPStatus.OK, body, "application/json", ETag=tag)

    def _reply(self, status: HTTPStatus, body: bytes, kind: str = "text/plain", **extra: str) -> None:
        self.send_response(status)
        content = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (_HEADERS | content | extra).items():
            self.send_header(name, value)
        with contextlib.suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Each path holds the token, so none is logged."""
