"""Kubernetes' streams over a WebSocket: each message begins with the number of its channel."""

import functools

from daytwo.gateway.transports.upgrades import Line, Stream

PROTOCOLS = ("v5.channel.k8s.io", "v4.channel.k8s.io")
_CLOSE = 255


class Channels:
    def __init__(self, line: Line, count: int) -> None:
        self._line = line
        self.streams = [Stream(functools.partial(self._send, number)) for number in range(count)]

    async def listen(self) -> None:
        try:
            while message := await self._line.read():
                if message[0] < len(self.streams):
                    self.streams[message[0]].feed(message[1:])
                elif message[0] == _CLOSE and len(message) == 2 and message[1] < len(self.streams):
                    self.streams[message[1]].end()
        finally:
            for stream in self.streams:
                stream.lose()

    async def _send(self, number: int, data: bytes) -> None:
        await self._line.write(bytes([number]) + data)
