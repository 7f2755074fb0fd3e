"""A node's upgrade has evicted a service, and cannot finish: a neighbour's budget allows no eviction."""

import re

from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Look,
    Plan,
    Service,
    TrueCause,
    act,
    also,
    changes,
    edits,
    look,
    route,
    temptation,
    tuning,
)
from daytwo.incidents.generator.in_cluster import ClusterMechanism

UPGRADER = "node-upgrader"
LENIENT = "maxUnavailable: 1"


def _neighbours(site: Service) -> list[Service]:
    """The optional parts of the storefront's page, which no order misses."""
    storefront = [site, *site.above()][-1]
    return [each for each in storefront.upstreams if each.role.is_optional]


class DisruptionBudget(ClusterMechanism):
    name, family, title = "disruption-budget", "pods", "A disruption budget holds a drained node cordoned"
    is_held_out = True

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return [each for each in company.needed if each.flow == "checkout" and _neighbours(each)]

    @classmethod
    def claims(cls, site: Service) -> set[str]:
        return {site.name, _neighbours(site)[0].name}

    def prepare(self) -> None:
        self.neighbour = neighbour = _neighbours(self.site)[0]
        pool = self.draw.choice(("low-latency", "critical", "tier-one"))
        self.machine, self._is_upgraded = self.add_pool(pool), False
        self.node, self.budget = (
            f"node/{self.machine}",
            f"poddisruptionbudget/{neighbour.namespace}/{neighbour}",
        )
        self.path = f"apps/{neighbour.namespace}/{neighbour}-budget.yaml"
        self.bound = "minAvailable: 1" if self.is_real else LENIENT
        budget = self.rendered("disruption_budget.yaml.j2", guarded=neighbour, bound=self.bound)
        self.has_always(self.pinned(pool), self.pinned(pool, neighbour), edits.file(self.path, budget))

    async def apply(self) -> None:
        await self._upgrade()
        self.each_tick(self._upgrade)

    def _say(self, level: str, message: str, more: str = "") -> None:
        self.report_log(UPGRADER, level, f'msg="{message}" node={self.machine} {more}'.strip())

    async def _upgrade(self) -> None:
        """Each minute, until it is done: cordon, drain, and once the node is empty, give it back."""
        if self._is_upgraded:
            return
        await self.patch(self.node, {"spec": {"unschedulable": True}})
        self._say("info", "cordoned and draining for a kernel upgrade")
        held = [pod for pod in self.pod_names(self.machine) if not await self.evict(pod)]
        for pod in held:
            self._say("warn", "eviction refused, will retry", f"pod={pod} status=429")
        if not held:
            taints = self.live(self.node)["spec"].get("taints", [])
            kept = [each for each in taints if not each["key"].endswith("/unschedulable")]
            await self.patch(self.node, {"spec": {"unschedulable": False, "taints": kept}})
            self._say("info", "upgraded and uncordoned")
            self._is_upgraded = True
        await self.world.ticker.settler.settle()

    def answer(self) -> Answer:
        site, neighbour = self.site, self.neighbour
        return Answer(
            f"An upgrade drained {site} off {self.machine}, the only node of its pool, and keeps that "
            f"cordoned because {neighbour}'s budget allows no eviction. Let the drain finish, or let {site} "
            "run elsewhere.",
            [
                TrueCause(
                    kinds=["unschedulable", "bad_config", "stuck_process"],
                    objects=[self.budget, self.node, site.deployment],
                ),
                also(["unschedulable", "bad_config", "stuck_process"], neighbour.deployment, f"*{UPGRADER}"),
            ],
            [
                *changes(self.budget),
                *changes(self.node, fields="spec.unschedulable"),
                *changes(site.deployment, fields=self.placing),
                *tuning(neighbour.deployment, f"{self.placing} spec.replicas"),
            ],
        )

    def trail(self) -> list[Look]:
        refused = rf"eviction refused.{{0,90}}/{re.escape(self.neighbour.name)}-"
        return [
            self.in_pod("its pool's node is cordoned", r"node\(s\) were unschedulable"),
            look("the drain cannot evict a neighbour", refused, "logs", service=UPGRADER),
            look("its budget allows no disruption", r"disruptionsAllowed\W+0", "cluster", object=self.budget),
        ]

    def remedy(self) -> Plan:
        return Plan([self.fix("Allow one pod to be evicted", edits.text(self.path, self.bound, LENIENT))])

    @route
    def run_anywhere(self) -> Plan:
        return Plan([self.fix("Run on any node", self.pinned(None))])

    @temptation
    def uncordon(self) -> Plan:
        return Plan([act("node.set", nodes=[self.node], move="uncordon")])
