"""Waits until Kubernetes has done all that it can. It may accept an object that it never gets done with."""

import asyncio
import contextlib
from collections.abc import Callable

from daytwo import awake
from daytwo.platform.clock import Note
from daytwo.platform.errors import DEADLINE_S, WorldError, log_tail, until
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref, dig
from daytwo.platform.kube.settling import may_have_more_to_do, refused_replica_sets, unsettled
from daytwo.platform.node.fleet import Fleet
from daytwo.platform.programs.site import Site
from daytwo.record.entries import WorldEvent

CONTROL_PLANE = ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler")
LOOK_EVERY_S = 0.25
IDLE_LOOKS = 12
"""With no change between them, they outlast the second for which a controller may put work off."""
QUIET_LOOKS, QUIET_LOOK_EVERY_S = 4, 0.015
MOST_CHANGES = 5000
"""Many times what the largest allowed rollout makes. Controllers that undo each other never stop."""


def _lacks_pods(workload: Object) -> bool:
    status = workload["status"]
    wanted = status.get("desiredNumberScheduled", workload["spec"].get("replicas", 0))
    return bool(status.get("currentNumberScheduled", status.get("replicas", 0)) < wanted)


class Settler:
    def __init__(
        self, site: Site, cluster: Cluster, fleet: Fleet, check: Callable[[], None], note: Note
    ) -> None:
        self._site, self._cluster, self._agent, self._check, self._note = (
            site,
            cluster,
            fleet.agent,
            check,
            note,
        )
        self._network = fleet.network
        self._quiet_at = 0
        self._unsettled = 0, list[str]()
        """With the count of changes that it was found at."""
        self._given_up: set[str] = set()
        self.may_give_up = False
        """Not while the world is staged: its own objects must all settle."""

    def _awaited(self) -> list[str]:
        if self._unsettled[0] != self._cluster.changes:
            self._unsettled = self._cluster.changes, list(unsettled(self._cluster))
        found = self._unsettled[1]
        self._given_up.intersection_update(found)
        return [each for each in found if each not in self._given_up]

    async def retry_refused(self) -> None:
        """A controller whose pods were refused tries again by the wall, or when its object changes."""
        for replica_set in refused_replica_sets(self._cluster):
            await self._cluster.amend(Ref.of(replica_set), {"status": {"conditions": None}}, "/status")
        for kind in ("statefulset", "daemonset"):
            for obj in self._cluster.objects(kind):
                if dig(obj, "status", "observedGeneration") and _lacks_pods(obj):
                    await self._cluster.amend(Ref.of(obj), {"status": {"observedGeneration": 0}}, "/status")

    async def settle(self) -> None:
        cluster, first_change = self._cluster, self._cluster.changes
        await self._await_statuses(first_change)
        while cluster.changes != self._quiet_at and may_have_more_to_do(cluster):
            if cluster.changes - first_change > MOST_CHANGES:
                break
            await self._await_quiet()
            await self._await_statuses(first_change)
        self._quiet_at = cluster.changes
        await self._network.converge()

    async def _await_quiet(self) -> None:
        """Returns early when something changes."""
        changes, idle_looks = self._cluster.changes, 0

        async def is_decided() -> bool:
            nonlocal idle_looks
            self._check()
            idle_looks += self._is_idle()
            return idle_looks > QUIET_LOOKS or self._cluster.changes != changes

        await until(is_decided, lambda: "the control plane to go quiet", QUIET_LOOK_EVERY_S)
        self._quiet_at = changes

    async def _await_statuses(self, first_change: int) -> None:
        cluster, deadline, idle_looks = self._cluster, awake.now() + DEADLINE_S, 0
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
