"""What looks and plans read: the world, and clients for it under the responder's own identities."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

import aiohttp

from daytwo.gateway import limits
from daytwo.gateway.authority.refusals import Refusals
from daytwo.gateway.view import WorldView
from daytwo.platform.app import Payments
from daytwo.platform.kube.client import Kube
from daytwo.platform.profile import Queues
from daytwo.protocol.problems import Problem

DRY_RUN = "dry-run"
"""How a request that changes nothing names itself to a source, so that the audit can leave it out."""


def lacking(what: str) -> Problem:
    return Problem("not_offered", f"This application has no {what}. The brief says what it has.")


class Sources:
    def __init__(self, world: WorldView, refusals: Refusals) -> None:
        self.world, self.refusals = world, refusals
        self.profile, self.repository = world.app.profile, world.repository
        self.access = access = world.access
        self.as_candidate = Kube(access.kube_url, access.kube_ca, access.kube_tokens["candidate"], DRY_RUN)
        self.as_executor = Kube(access.kube_url, access.kube_ca, access.kube_tokens["executor"], DRY_RUN)
        self.http = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=limits.SOURCE_SECONDS))
        self.outages: dict[str, str] = {}
        """Those that are down, and what they say."""
        self._turns: dict[str, asyncio.Semaphore] = {}

    @property
    def payments(self) -> Payments:
        if (payments := self.world.app.payments) is None:
            raise lacking("payment provider")
        return payments

    def queue_named(self, name: str | None) -> tuple[str, Queues]:
        """Its plain name, and the pair that it is one of. With no name, it is the main queue."""
        if self.profile.queues is None:
            raise lacking("queue")
        name, streams = (name or self.profile.queues.live).removeprefix("queue/"), self.profile.streams
        if name not in streams:
            raise Problem("invalid_arguments", f"queue: choose {' or '.join(streams)}.")
        return name, streams[name]

    @contextlib.asynccontextmanager
    async def turn_at(self, source: str | None) -> AsyncIterator[None]:
        """Looks queue here, so that however many come at once, no source refuses one or times out."""
        if source is None:
            yield
            return
        most = {"sql": limits.SQL_LOOKS_AT_ONCE, "logql": limits.LOGQL_AT_ONCE}.get(
            source, limits.LOOKS_AT_ONCE
        )
        async with self._turns.setdefault(source, asyncio.Semaphore(most)):
            yield

    async def close(self) -> None:
        for client in (self.as_candidate, self.as_executor, self.http):
            await client.close()
