"""A tunnel carries nothing to a server but inside a watched exchange."""

import asyncio
import socket

import pytest

from daytwo.gateway import tunnel as module
from daytwo.gateway.tunnel import Tunnel
from daytwo.protocol.problems import Problem


class Line:
    """A tunnel whose server is the test. The witness has looked when `may_end` is set."""

    async def open(self):
        near, far = socket.socketpair()
        self.lock, self.may_end, self.exchanges, self.busy = asyncio.Lock(), asyncio.Event(), 0, False
        self.may_end.set()
        self.tunnel = Tunnel(*await asyncio.open_connection(sock=near), self._watch, self._is_busy)
        self.heard, self.server = await asyncio.open_connection(sock=far)

    async def _watch(self, exchange):
        async with self.lock:
            await exchange()
            self.exchanges += 1
            await self.may_end.wait()

    async def _is_busy(self):
        return self.busy


def on_a_line(test):
    async def run():
        line = Line()
        await line.open()
        async with asyncio.timeout(20):
            await test(line)
            await line.tunnel.close()
        line.server.close()

    return lambda: asyncio.run(run())


async def is_pending(task):
    return not (await asyncio.wait([task], timeout=0.05))[0]


@on_a_line
async def test_nothing_is_sent_while_the_world_moves(line):
    async with line.lock:
        sending = asyncio.create_task(line.tunnel.send(b"ask"))
        hearing = asyncio.create_task(line.heard.read(9))
        assert await is_pending(hearing)
    await sending
    assert await hearing == b"ask"
    line.server.close()


@on_a_line
async def test_an_answer_waits_for_the_server_to_rest_and_for_the_witness(line):
    line.busy = True
    line.may_end.clear()
    await line.tunnel.send(b"head ")
    await line.tunnel.send(b"body")
    line.server.write(await line.heard.readexactly(9))
    answer = asyncio.create_task(line.tunnel.receive())
    assert await is_pending(answer)
    assert line.exchanges == 0
    line.busy = False
    assert await is_pending(answer)
    line.may_end.set()
    assert (await answer, line.exchanges) == (b"head body", 1)


@on_a_line
async def test_an_idle_tunnel_holds_no_lock_and_passes_on_both_ends(line):
    line.server.write(b"hello")
    assert (await line.tunnel.receive(), line.lock.locked()) == (b"hello", False)
    line.tunnel.close_sending()
    assert await line.heard.read() == b""
    line.server.close()
    assert await line.tunnel.receive() == b""


@on_a_line
async def test_what_was_sent_before_hanging_up_is_still_watched(line):
    await line.tunnel.send(b"last word")
    await line.tunnel.close()
    assert (await line.heard.read(9), line.exchanges) == (b"last word", 1)


@on_a_line
async def test_a_server_that_never_answers_is_cut_off(line):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "EXCHANGE_SECONDS", 0.05)
        await line.tunnel.send(b"ask")
        with pytest.raises(Problem, match="to answer"):
            await line.tunnel.receive()
    assert (line.exchanges, line.lock.locked()) == (1, False)


@on_a_line
async def test_an_endless_answer_is_cut_off(line):
    line.busy = True
    await line.tunnel.send(b"ask")
    line.server.write(b"x" * (module.EXCHANGE_BYTES + 1))
    with pytest.raises(Problem, match="4,000,000 bytes"):
        await line.tunnel.receive()
