"""Waits until Kubernetes has done all that it can. It may accept an object that it never gets done with."""

import asyncio
import contextlib
from collections.abc import Callable

from daytwo import awake
from daytwo.platform.clock import Note
from daytwo.platform.errors import DEADLINE_S, WorldError, log_tail
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.settling import unsettled
from daytwo.platform.node.agent import NodeAgent
from daytwo.platform.programs.site import Site
from daytwo.record.entries import WorldEvent

CONTROL_PLANE = ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler")
LOOK_EVERY_S = 0.25
IDLE_LOOKS = 12
"""With no change between them, they outlast the second for which a controller may put work off."""
MOST_CHANGES = 5000
"""Many times what the largest allowed rollout makes. Controllers that undo each other never stop."""


class Settler:
    def __init__(
        self, site: Site, cluster: Cluster, agent: NodeAgent, check: Callable[[], None], note: Note
    ) -> None:
        self._site, self._cluster, self._agent, self._check, self._note = site, cluster, agent, check, note
        self._given_up: set[str] = set()
        self.may_give_up = False
        """Not while the world is staged: its own objects must all settle."""

    def _awaited(self) -> list[str]:
        found = list(unsettled(self._cluster))
        self._given_up.intersection_update(found)
        return [each for each in found if each not in self._given_up]

    async def settle(self) -> None:
        cluster, deadline = self._cluster, awake.now() + DEADLINE_S
        first_change, idle_looks = cluster.changes, 0
        while awaited := [*self._agent.busy_with(), *self._awaited()]:
            self._check()
            if self.may_give_up and (
                idle_looks >= IDLE_LOOKS or cluster.changes - first_change > MOST_CHANGES
            ):
                self._given_up.update(awaited)
                self._note(WorldEvent(what="stuck", detail=f"Kubernetes cannot get {', '.join(awaited)}"))
                return
            if awake.now() > deadline:
                log = log_tail(self._site.folder("kube") / "kube-controller-manager.log")
                raise WorldError(
                    f"waited in vain for {', '.join(awaited)}. The controllers' log ends:\n{log}"
                )
            cluster.changed.clear()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(cluster.changed.wait(), LOOK_EVERY_S)
            idle_looks = 0 if cluster.changed.is_set() else idle_looks + self._is_idle()

    def _is_idle(self) -> bool:
        """On a busy machine a controller that is only slow waits for a processor, and so is not asleep."""
        return not self._agent.busy_with() and all(
            self._site.servers[name].is_asleep for name in CONTROL_PLANE
        )
