"""Listeners that pass a connection's bytes, or a datagram, on to where it belongs."""

import asyncio
import contextlib
import socket
from collections.abc import Callable

from daytwo.platform.network.addresses import Address

CHUNK_BYTES = 1 << 16
MOST_QUESTIONS_OPEN = 64


class Listener:
    def __init__(self, listening: socket.socket, address: Address) -> None:
        self.socket, self._loop = listening, asyncio.get_running_loop()
        listening.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listening.bind(address)
        listening.setblocking(False)
        self._loop.add_reader(listening, self._on_readable)

    def _on_readable(self) -> None:
        with contextlib.suppress(OSError):  # The caller has left already.
            self.take()

    def take(self) -> None:
        raise NotImplementedError

    def close(self) -> None:
        """Open connections go on, as they do when a Service changes."""
        self._loop.remove_reader(self.socket)
        self.socket.close()


class StreamListener(Listener):
    def __init__(
        self,
        address: Address,
        serve: Callable[[socket.socket, str], None],
        given: socket.socket | None = None,
    ) -> None:
        """`serve` takes each connection, and the address that it came from."""
        super().__init__(given or socket.socket(), address)
        self._serve = serve
        self.socket.listen(1024)

    def take(self) -> None:
        connection, (caller, _) = self.socket.accept()
        self._serve(connection, caller)


def relay(caller: socket.socket, target: Address | None) -> None:
    """A caller that cannot be connected is cut off."""
    callee = socket.socket()
    for end in (caller, callee):
        end.setblocking(False)
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if target is None:
        caller.close()
        callee.close()
        return
    callee.connect_ex(target)
    _Joint(caller, callee)


class _Joint:
    """Two sockets, each of which is sent what the other receives. The loop holds it while they are open."""

    def __init__(self, first: socket.socket, second: socket.socket) -> None:
        self._loop, self._ends, self._flowing = asyncio.get_running_loop(), (first, second), 2
        self._loop.add_reader(first, self._read, first, second)
        self._loop.add_reader(second, self._read, second, first)

    def _read(self, source: socket.socket, sink: socket.socket) -> None:
        try:
            if data := source.recv(CHUNK_BYTES):
                self._write(source, sink, data, False)
                return
            self._loop.remove_reader(source)
            sink.shutdown(socket.SHUT_WR)
            self._flowing -= 1
        except BlockingIOError:
            return
        except OSError:
            self._flowing = 0
        if not self._flowing:
            self._close()

    def _write(self, source: socket.socket, sink: socket.socket, data: bytes, was_waiting: bool) -> None:
        try:
            data = data[sink.send(data) :]
        except BlockingIOError:
            pass
        except OSError:
            self._close()
            return
        if data:
            self._loop.remove_reader(source)
            self._loop.add_writer(sink, self._write, source, sink, data, True)
        elif was_waiting:
            self._loop.remove_writer(sink)
            self._loop.add_reader(source, self._read, source, sink)

    def _close(self) -> None:
        for end in self._ends:
            self._loop.remove_reader(end)
            self._loop.remove_writer(end)
            end.close()


class DatagramRelay(Listener):
    """Each datagram gets at most one in reply, as with DNS."""

    def __init__(self, address: Address, choose: Callable[[str], Address | None]) -> None:
        super().__init__(socket.socket(type=socket.SOCK_DGRAM), address)
        self._choose, self._asking = choose, list[socket.socket]()

    def take(self) -> None:
        question, caller = self.socket.recvfrom(CHUNK_BYTES)
        if target := self._choose(caller[0]):
            if len(self._asking) >= MOST_QUESTIONS_OPEN:
                self._forget(self._asking[0])
            self._asking.append(asking := socket.socket(type=socket.SOCK_DGRAM | socket.SOCK_NONBLOCK))
            self._loop.add_reader(asking, self._answer, asking, caller)
            asking.connect(target)
            asking.send(question)

    def _answer(self, asking: socket.socket, caller: Address) -> None:
        with contextlib.suppress(OSError):
            self.socket.sendto(asking.recv(CHUNK_BYTES), caller)
        self._forget(asking)

    def _forget(self, asking: socket.socket) -> None:
        self._asking.remove(asking)
        self._loop.remove_reader(asking)
        asking.close()

    def close(self) -> None:
        for asking in list(self._asking):
            self._forget(asking)
        super().close()
