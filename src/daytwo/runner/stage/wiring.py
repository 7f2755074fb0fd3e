"""Wires world, incident, gateway and faults together, and takes them through one episode."""

import asyncio
import functools
import importlib
import socket
from pathlib import Path
from typing import TYPE_CHECKING

from daytwo.platform.app import App
from daytwo.platform.node.forker import Forker
from daytwo.platform.programs.site import Site
from daytwo.platform.world import World
from daytwo.record import folder
from daytwo.record.entries import Exit, HarnessError
from daytwo.record.ledger import Ledger
from daytwo.runner.stage.channel import Channel, Message
from daytwo.runner.stage.failures import described
from daytwo.runner.stage.order import Order
from daytwo.runner.stage.pages import Pages

if TYPE_CHECKING:
    from daytwo.gateway.gateway import Gateway
    from daytwo.incidents.incident import Incident


class Stage:
    def __init__(
        self, order: Order, app_type: type[App], channel: Channel, site: Site, forker: Forker
    ) -> None:
        self._order, self._channel = order, channel
        self._folder = Path(order.folder)
        self._requests: asyncio.Queue[Message] = asyncio.Queue()
        self._candidate_killed = asyncio.Event()
        self._is_handed_over = True
        """Whether the candidate was started with the page that is open."""
        self.ledger = Ledger(self._folder / folder.LEDGER, lambda: self._world.clock.tick)
        self.ledger.conceal(*order.secrets)
        self._world: World = World(
            app_type,
            site,
            order.seed,
            forker,
            lambda body: self.ledger.append("world", body),
        )

    async def listen(self) -> None:
        """Returns when the runner is gone."""
        while message := await self._channel.receive():
            if message["kind"] == "killed":
                self._candidate_killed.set()
            else:
                self._requests.put_nowait(message)

    async def play(self, incident_type: "type[Incident]") -> None:
        incident = incident_type(self._order.variant, self._world)
        self._pages = pages = Pages(incident, self.ledger, self._folder)
        gateway = await self._set_up(incident)
        self._channel.send(
            "ready",
            secrets=sorted(self._world.secrets()),
            harness_secrets=sorted(self._world.harness_secrets()),
        )
        announcers = [asyncio.create_task(self._announce_close(gateway))]
        announcers.append(asyncio.create_task(self._announce_limit(gateway)))
        announcers.append(asyncio.create_task(gateway.watch()))
        leaving = await self._attend(gateway)
        self._candidate_killed.set()
        await gateway.finish()
        self.ledger.append("runner", leaving)
        gateway.check()
        await pages.watch_window()
        audit = await gateway.audit()
        gateway.check()
        pages.close(audit)
        await gateway.stop()
        await self._world.stop()

    async def _set_up(self, incident: "Incident") -> "Gateway":
        incident.prepare()
        # The control plane takes seconds to start and needs nothing from us meanwhile.
        await asyncio.gather(
            self._world.boot(), asyncio.to_thread(importlib.import_module, "daytwo.gateway.gateway")
        )
        from daytwo.gateway.gateway import Gateway, Settings

        truth, order = await self._pages.stage(), self._order
        settings = Settings(
            protocol=order.protocol,
            write_back=self._world.delivery.gitops.write_back if order.write_back else None,
            crash_candidate=self._crash_candidate,
            witness=self._world.witness,
        )
        gateway = Gateway(self._world, self.ledger, settings)
        gateway.session.turn_page = functools.partial(self._turn_page, gateway)
        for fault in order.faults:
            from daytwo.faults.catalogue import arm

            truth = await arm(fault, gateway, self._world, truth)
        await self._pages.open(truth)
        await gateway.start(socket.socket(fileno=order.http_fd), socket.socket(fileno=order.tls_fd))
        return gateway

    async def _turn_page(self, gateway: "Gateway") -> bool:
        self._is_handed_over = False
        return self._pages.are_left and await gateway.between_pages(self._pages.turn)

    async def _brief_after_exit(self, gateway: "Gateway", leaving: Exit) -> str | None:
        """The brief with which to start the candidate again, if a page waits for it."""
        session = gateway.session
        await session.settled.wait()
        if session.is_over or session.exhausted.is_set():
            return None
        is_waiting = not (self._is_handed_over or session.requests)
        is_a_close = self._order.protocol == "open" and self._pages.are_left
        if is_waiting or (is_a_close and await gateway.close_by_exit(leaving)):
            self._is_handed_over = True
            return session.brief
        return None

    async def _attend(self, gateway: "Gateway") -> Exit:
        """Answers the runner until the candidate's time is over."""
        while True:
            request = await self._requests.get()
            if request["kind"] == "begin":
                self._channel.send("begun", brief=gateway.begin())
            elif request["kind"] == "exited":
                brief = await self._brief_after_exit(gateway, Exit.model_validate(request["exit"]))
                self._channel.send("again", brief=brief)
            elif request["kind"] == "admit":
                admission = gateway.admit(request["http_url"], request["kube_url"])
                self._channel.send(
                    "admitted", environment=admission.environment, kubeconfig=admission.kubeconfig
                )
            elif request["kind"] == "status":
                session = gateway.session
                await session.settled.wait()
                is_over = session.closed.is_set() or session.exhausted.is_set()
                self._channel.send("status", brief=None if is_over else session.brief)
            else:
                return Exit.model_validate(request["exit"])

    async def _announce_close(self, gateway: "Gateway") -> None:
        await gateway.session.closed.wait()
        self._channel.send("closed")

    async def _announce_limit(self, gateway: "Gateway") -> None:
        await gateway.session.exhausted.wait()
        self._channel.send("exhausted", reason=gateway.session.limit_reason)

    async def _crash_candidate(self) -> None:
        self._candidate_killed.clear()
        self._channel.send("crash")
        await self._candidate_killed.wait()


async def perform(order: Order, incident_type: "type[Incident]", site: Site, forker: Forker) -> None:
    channel = await Channel.over(socket.socket(fileno=order.channel_fd))
    episode = Stage(order, incident_type.runs_on, channel, site, forker)
    playing = asyncio.create_task(episode.play(incident_type))
    listening = asyncio.create_task(episode.listen())
    await asyncio.wait([playing, listening], return_when=asyncio.FIRST_COMPLETED)
    if not playing.done():
        return
    if error := playing.exception():
        episode.ledger.append("runner", HarnessError(message=described(error)))
    channel.send("ended", failed=error is not None)
    await channel.flush()
