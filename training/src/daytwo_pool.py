"""A connection to `daytwo pool`, with the standard library alone. Closing it frees its episode's world."""

import asyncio
import contextlib
import json
import socket
from collections.abc import AsyncIterator
from typing import Any, Protocol

LONGEST_LINE = 16 << 20
Reply = dict[str, Any]


class PoolError(Exception):
    """The pool is absent, refused a request, or could not stage a world. The policy is not to blame."""


def _unreachable(path: str, error: OSError) -> PoolError:
    return PoolError(f"no pool answers at {path} ({error}). Start `daytwo pool --socket {path}`.")


def _request(kind: str, fields: dict[str, Any]) -> bytes:
    return json.dumps({"kind": kind, **fields}).encode() + b"\n"


def _reply(line: bytes) -> Reply:
    if not line.endswith(b"\n"):
        raise PoolError("the pool hung up.")
    reply: Reply = json.loads(line)
    if reply.pop("kind") != "reply":
        raise PoolError(reply["message"])
    return reply


class Connection:
    def __init__(self, path: str) -> None:
        self._path, self._socket = path, socket.socket(socket.AF_UNIX)
        self._lines = self._socket.makefile("rb")
        try:
            self._socket.connect(path)
        except OSError as error:
            self.close()
            raise _unreachable(path, error) from error

    def ask(self, kind: str, **fields: Any) -> Reply:
        try:
            self._socket.sendall(_request(kind, fields))
            return _reply(self._lines.readline())
        except OSError as error:
            raise _unreachable(self._path, error) from error

    def close(self) -> None:
        self._lines.close()
        self._socket.close()


def describe(path: str, split: str | None = None) -> Reply:
    """`rows`, `seed`, `tools` and a system `prompt`."""
    with contextlib.closing(Connection(path)) as pool:
        return pool.ask("describe", split=split)


class Ask(Protocol):
    async def __call__(self, kind: str, **fields: Any) -> Reply: ...


@contextlib.asynccontextmanager
async def connect(path: str) -> AsyncIterator[Ask]:
    try:
        reader, writer = await asyncio.open_unix_connection(path, limit=LONGEST_LINE)
    except OSError as error:
        raise _unreachable(path, error) from error

    async def ask(kind: str, **fields: Any) -> Reply:
        try:
            writer.write(_request(kind, fields))
            return _reply(await reader.readline())
        except OSError as error:
            raise _unreachable(path, error) from error

    with contextlib.closing(writer):
        yield ask
