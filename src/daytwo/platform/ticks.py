"""Moves a world by ticks. The order of a tick's steps is here, and nowhere else."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal

import aiohttp

from daytwo.platform.app import App
from daytwo.platform.clock import MINUTE_S, Clock, Note
from daytwo.platform.delivery.delivery import Delivery
from daytwo.platform.delivery.desired import ALERTS_FILE
from daytwo.platform.errors import WorldError
from daytwo.platform.kube.client import KubeError
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.node.fleet import Fleet
from daytwo.platform.probes import Probes
from daytwo.platform.settler import Settler
from daytwo.platform.telemetry.telemetry import Telemetry
from daytwo.record.entries import Tick

Reason = Literal["staging", "wait", "effect", "canary", "window", "drain"]
BROWSING_ROUNDS = 6
WORK_SECOND = 45
"""Customers come before this second of a minute, and pods do their own work after it."""


@dataclass
class Ticker:
    clock: Clock
    note: Note
    check: Callable[[], None]
    """Raises WorldError if a part has failed, or was ended by something outside the world."""
    app: App
    cluster: Cluster
    settler: Settler
    fleet: Fleet
    delivery: Delivery
    telemetry: Telemetry
    probes: Probes
    after_customers: list[Callable[[], Awaitable[None]]] = field(default_factory=list)
    _moving: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def advance(self, reason: Reason) -> None:
        """One tick, and then as many as a canary in progress needs."""
        by_candidate, rollouts = reason in ("wait", "effect"), self.delivery.rollouts
        await self.tick(reason)
        # A canary ends after its tick's traffic, so only one more tick shows the candidate what it left.
        while rollouts.progressing or (by_candidate and rollouts.ended_after_traffic):
            await self.tick("canary" if by_candidate else reason)

    async def tick(self, reason: Reason) -> None:
        async with self._minute():
            self.clock.tick += 1
            self.settler.may_give_up = reason != "staging"
            await self._reconcile(after_write=reason == "effect")
            on_trial = bool(self.fleet.proxy.canary_weights)
            await self._serve(has_customers=reason != "drain")
            await self.settler.settle()  # A canary that its requests have crashed must show as not ready.
            await self.delivery.after_traffic()
            await self.settler.settle()
            self.fleet.agent.end_tick()
            await self.delivery.report()
            monitor = self.telemetry.monitor
            sample = await self.probes.sample(reason != "drain", on_trial, monitor.firing())
            self.check()  # Requests that failed on a killed store must not be held against the candidate.
            self.probes.samples.append(sample)
            self.note(Tick(reason=reason, sample=sample))
            monitor.hear_customers(self.app.complaint(sample) if sample.is_hurt else None)

    async def browse_for_a_minute(self) -> None:
        """It changes no data, and counts as no tick."""
        async with self._minute():
            for done in range(BROWSING_ROUNDS):
                self.clock.pass_to(1 + done * MINUTE_S / BROWSING_ROUNDS)
                await self.app.browse()
            await self.telemetry.publish()

    @contextlib.asynccontextmanager
    async def _minute(self) -> AsyncIterator[None]:
        async with self._moving:
            self.check()
            self.clock.begin_minute()
            self.clock.pass_to(1)
            try:
                yield
            except (KubeError, aiohttp.ClientError, OSError) as error:
                # To the gateway these would look like a source that the candidate broke.
                self.check()
                raise WorldError(f"tick {self.clock.tick} failed: {error!r}") from error

    async def _reconcile(self, after_write: bool) -> None:
        delivery = self.delivery
        await self.cluster.refresh(rare_too=after_write)
        delivery.builds.catch_up()
        await delivery.gitops.sync()
        await self.telemetry.rules.load(delivery.repository.files().get(ALERTS_FILE, ""))
        await delivery.schedules.tick()
        await self.fleet.tick()
        await delivery.autoscaler.tick(self.app.load())
        await self.settler.retry_refused()
        await self.settler.settle()
        await delivery.rollouts.before_traffic()
        await self.settler.settle()
        self.fleet.agent.watch()
        await self.settler.settle()

    async def _serve(self, has_customers: bool) -> None:
        self.fleet.proxy.begin_tick()
        if has_customers:
            await self.app.receive_customers()
        await self.app.browse()
        for hook in list(self.after_customers):
            await hook()
        self.clock.pass_to(WORK_SECOND)
        await self.app.work()
        await self.telemetry.publish()
