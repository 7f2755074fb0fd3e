"""Commands and tunnels in pods. Nobody can tell beforehand what they do, so the witness looks afterwards."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import Any

from daytwo.gateway.authority.authority import Authority
from daytwo.gateway.authority.identity import USER
from daytwo.gateway.command_changes import changes_in, diff_of
from daytwo.gateway.effects import Effects
from daytwo.gateway.hooks import Invocation
from daytwo.gateway.plans.plan import Plan, Step
from daytwo.gateway.session import Session
from daytwo.gateway.tunnel import Tunnel
from daytwo.gateway.view import Settings, WorldView
from daytwo.platform.kube.refs import Ref
from daytwo.platform.node.container import Container
from daytwo.platform.node.shells import Ending
from daytwo.record.entries import Command

_MEASURE_EVERY_S = 0.05
_LONGEST_WORD = 20_000
_KILLED = 137


class Commands:
    """The transports record the Call, and see it through. Both methods raise Problem and NoShellError."""

    def __init__(
        self, world: WorldView, settings: Settings, session: Session, authority: Authority, effects: Effects
    ) -> None:
        self._world, self._session, self._authority, self._effects = world, session, authority, effects
        self._lookout = settings.witness.lookout if settings.witness else None
        session.before_tick.append(self.end_transactions)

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
        words = [word[:_LONGEST_WORD].encode(errors="replace").decode() for word in command]
        noted = Command(
            pod=str(container.ref),
            container=container.spec["name"],
            command=words,
            incarnation=invocation.incarnation,
        )
        ending = Ending(_KILLED)

        async def work() -> None:
            nonlocal ending
            self._session.ledger.append(USER, noted)
            ending = await self._world.shells.run(container, command, stdin=stdin, output=output, tty=tty)

        excess = await self._watch(noted, work)
        return Ending(ending.code or _KILLED, f"The episode is over: {excess}.") if excess else ending

    @contextlib.asynccontextmanager
    async def tunnel(self, invocation: Invocation, pod: Ref, port: int) -> AsyncIterator[Tunnel]:
        """Raises OSError if nothing listens there."""
        noted = Command(pod=str(pod), port=port, incarnation=invocation.incarnation)
        async with self._session.lock:
            self._let_in(noted)
            reader, writer = await self._world.shells.connect(pod, port)
            self._session.ledger.append(USER, noted)

        async def watch(exchange: Callable[[], Awaitable[None]]) -> None:
            await self._watch(noted, exchange)

        async def is_busy() -> bool:
            return self._lookout is not None and await self._lookout.guests.is_busy()

        tunnel = Tunnel(reader, writer, watch, is_busy)
        try:
            yield tunnel
        finally:
            await tunnel.close()

    async def end_transactions(self) -> None:
        if self._lookout:
            await self._lookout.guests.end_transactions()

    def _let_in(self, noted: Command) -> None:
        self._session.check_open()
        self._authority.identities.fence(noted.incarnation)

    async def _watch(self, noted: Command, work: Callable[[], Awaitable[None]]) -> str:
        """Returns the limit on the stores that the work passed, if any."""
        async with self._session.lock:
            self._let_in(noted)
            if (lookout := self._lookout) is None:
                await work()
                return ""
            before, room = await lookout.before(), lookout.guests.room
            working = asyncio.ensure_future(work())
            try:
                while not (await asyncio.wait([working], timeout=_MEASURE_EVERY_S))[0] and not room.excess():
                    pass
            finally:
                working.cancel()
                await asyncio.wait([working])
            # Even work that failed may have changed something first.
            found = await lookout.after(before, Ref.parse(noted.pod), through_tunnel=noted.port is not None)
            excess = room.excess()
            try:
                if changes := changes_in(found, self._world.app):
                    plan = Plan([Step("pod", {}, changes)], diff_of(found))
                    await self._effects.own_up(plan, found.edits, _action(noted))
            finally:
                if excess:
                    self._session.exhaust(excess)
            if not working.cancelled():
                working.result()
            return excess


def _action(noted: Command) -> dict[str, Any]:
    told = noted.model_dump(exclude={"kind", "incarnation"}, exclude_defaults=True)
    return {"type": "exec" if noted.port is None else "port-forward", **told}
