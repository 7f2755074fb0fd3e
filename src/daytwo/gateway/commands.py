"""Commands and tunnels in pods. Nobody can tell beforehand what they do, so the witness looks afterwards."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence

from daytwo.gateway.authority.authority import Authority
from daytwo.gateway.hooks import Invocation
from daytwo.gateway.session import Session
from daytwo.gateway.view import WorldView
from daytwo.platform.kube.refs import Ref
from daytwo.platform.node.container import Container
from daytwo.platform.node.shells import Ending


class Tunnel:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def send(self, data: bytes) -> None:
        self._writer.write(data)
        await self._writer.drain()

    async def receive(self) -> bytes:
        """Empty at the end."""
        return await self._reader.read(1 << 16)

    def close_sending(self) -> None:
        self._writer.write_eof()


class Commands:
    """The transports record the Call. Both methods raise Problem and NoShellError."""

    def __init__(self, world: WorldView, session: Session, authority: Authority) -> None:
        self._world, self._session, self._authority = world, session, authority

    async def run(
        self,
        invocation: Invocation,
        container: Container,
        command: Sequence[str],
        *,
        stdin: AsyncIterator[bytes] | None = None,
        output: Callable[[int, bytes], Awaitable[None]],
        tty: bool = False,
    ) -> Ending:
        async with self._session.lock:
            self._session.check_open()
            self._authority.identities.fence(invocation.incarnation)
            return await self._world.shells.run(container, command, stdin=stdin, output=output, tty=tty)

    @contextlib.asynccontextmanager
    async def tunnel(self, invocation: Invocation, pod: Ref, port: int) -> AsyncIterator[Tunnel]:
        """Raises OSError if nothing listens there."""
        reader, writer = await self._world.shells.connect(pod, port)
        try:
            yield Tunnel(reader, writer)
        finally:
            writer.close()
