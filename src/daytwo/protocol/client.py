"""The Python client of the gateway. It uses the standard library alone, so it imports at once."""

import http.client
import json
import os
import selectors
import socket
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import quote, urlsplit

from daytwo.errors import UsageError

__all__ = ["Client", "Refused", "Reply", "Unreachable"]


@dataclass(frozen=True)
class Reply:
    observation: str
    """The id by which to cite this reply, such as obs-7."""
    tick: int
    result: Any
    cut: str | None = None
    """What was left out to bound the size."""
    time: str = ""


class Refused(Exception):
    """The gateway's RFC 9457 problem. `code` is stable; `detail` says what to do next."""

    def __init__(self, status: int, body: dict[str, Any]) -> None:
        self.status = status
        self.body = body
        self.code = str(body.get("code", "unknown"))
        self.detail = str(body.get("detail") or body.get("title") or "")
        super().__init__(f"{self.code} ({status}): {self.detail}")


class Unreachable(ConnectionError):
    """No answer came. A call that was sent may still have taken effect: `operations` says."""


class Client:
    """Calls tools, and renews its short-lived session with the episode's credential. Thread-safe."""

    def __init__(self, url: str, token: str, *, timeout: float = 600) -> None:
        try:
            self._url = urlsplit(url.strip())
            valid = self._url.scheme in ("http", "https") and self._url.hostname and self._url.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise UsageError(f"{url!r} is not the gateway's URL. It looks like http://127.0.0.1:7400.")
        self._credential = token.strip()
        if not (self._credential.isascii() and self._credential.isprintable()):
            raise UsageError("the token has characters that no token has. Copy DAYTWO_TOKEN again.")
        self._timeout = timeout
        self._session: str | None = None

    @classmethod
    def from_environment(cls) -> Self:
        return cls(variable("DAYTWO_URL"), variable("DAYTWO_TOKEN"))

    def call(self, tool: str, /, **arguments: Any) -> Reply:
        path = f"/v1/tools/{quote(tool, safe='')}"
        try:
            body = self._request("POST", path, self._session or self._renew(), arguments)
        except Refused as refusal:
            if refusal.status != 401 or self._session is None:
                raise
            # A call that was refused at the door did nothing, so it is safe to send again.
            body = self._request("POST", path, self._renew(), arguments)
        return Reply(body["observation"], body["tick"], body["result"], body.get("cut"), body.get("time", ""))

    def _renew(self) -> str:
        self._session = None
        self._session = token = str(self._request("POST", "/v1/session", self._credential, {})["token"])
        return token

    def _request(self, method: str, path: str, token: str, body: dict[str, Any]) -> dict[str, Any]:
        kind = http.client.HTTPSConnection if self._url.scheme == "https" else http.client.HTTPConnection
        connection = kind(self._url.hostname or "", self._url.port, timeout=self._timeout)
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        try:
            connection.request(method, self._url.path.rstrip("/") + path, json.dumps(body), headers)
            _await_reply(connection.sock, self._timeout)
            response = connection.getresponse()
            status, payload = response.status, response.read()
        except (OSError, http.client.HTTPException) as error:
            raise Unreachable(
                f"the gateway at {self._url.hostname}:{connection.port} did not answer ({error}). "
                "The episode may be over."
            ) from error
        finally:
            connection.close()
        try:
            answer = json.loads(payload)
        except ValueError:
            answer = None
        if not isinstance(answer, dict):
            detail = f"this is no answer of a daytwo gateway: {payload[:200]!r}. Check DAYTWO_URL."
            raise Refused(status, {"code": "not_a_gateway", "detail": detail})
        if status >= 400:
            raise Refused(status, answer)
        return answer


def _await_reply(line: socket.socket, timeout: float) -> None:
    """Waits a second at a time, so that a long stop of the whole run counts as one second."""
    with selectors.DefaultSelector() as selector:
        selector.register(line, selectors.EVENT_READ)
        while not selector.select(min(1, timeout)):
            if (timeout := timeout - 1) <= 0:
                raise TimeoutError("timed out")


def variable(name: str) -> str:
    """One of the variables that every candidate is given."""
    if value := os.environ.get(name, "").strip():
        return value
    raise UsageError(
        f"{name} is not set. Run this as a candidate (`daytwo run -- COMMAND`), "
        "or export the variables that `daytwo up` prints."
    )
