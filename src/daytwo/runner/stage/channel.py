"""The line between the runner and a stage: one JSON object a line, over a socket pair."""

import asyncio
import json
import socket
from typing import Any

Message = dict[str, Any]
LONGEST_MESSAGE = 16 << 20


def encode(kind: str, **fields: Any) -> bytes:
    return json.dumps({"kind": kind, **fields}).encode() + b"\n"


class Channel:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    @classmethod
    async def over(cls, end: socket.socket) -> "Channel":
        return cls(*await asyncio.open_unix_connection(sock=end, limit=LONGEST_MESSAGE))

    def send(self, kind: str, **fields: Any) -> None:
        if not self._writer.is_closing():
            self._writer.write(encode(kind, **fields))

    async def receive(self) -> Message | None:
        """None once the other side is gone."""
        try:
            line = await self._reader.readline()
        except ConnectionError:
            return None
        return json.loads(line) if line.endswith(b"\n") else None

    async def flush(self) -> None:
        await self._writer.drain()

    def finish(self) -> None:
        """Says that nothing more will be sent, and goes on listening."""
        self._writer.write_eof()

    def close(self) -> None:
        self._writer.close()
