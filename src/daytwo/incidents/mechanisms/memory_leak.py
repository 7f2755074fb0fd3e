"""A release keeps a large buffer for every order that it has seen, and is killed again and again."""

import re

from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Finding,
    Look,
    Plan,
    Service,
    TrueCause,
    changes,
    edits,
    finding,
    route,
    temptation,
)
from daytwo.incidents.generator.in_cluster import ClusterMechanism

SLOTS = 1_000_000
"""8 MB an order. One minute's orders pass the limit, and a single one is far below it."""
MOST_GROWTH_BYTES = 32 << 20
_LIMIT = re.compile(r"limits: \{memory: \d+Mi\}")
_HANDLER = re.compile(r"(@app\.post\(.*\)\ndef \w+\(order_id.*\n)")


class MemoryLeak(ClusterMechanism):
    name, family, title = "memory-leak", "pods", "A release keeps a buffer for every order"
    traits = ("release", "rollback")

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        takes_orders = company.shaped("checkout", "pricing", "orders", "recorder")
        return [each for each in takes_orders if each.flow == "checkout"]

    def _limited(self, mebibytes: int) -> edits.Edit:
        return edits.manifest(self.site, _LIMIT, f"limits: {{memory: {mebibytes}Mi}}")

    def prepare(self) -> None:
        self.has_always(self._limited(80))
        self._in_window: dict[str, int] = {}

    async def apply(self) -> None:
        site, self.kept = self.site, "maxsize=None" if self.is_real else "maxsize=1"
        noun = self.draw.choice(("profile", "timeline", "histogram"))
        helper = self.rendered("memory_leak.py.j2", noun=noun, kept=self.kept, slots=f"{SLOTS:_}")
        self.release = self.commit(
            self.draw.choice(("add timings for the latency review", "record when each order comes in")),
            self.importing("functools"),
            edits.code(
                site, _HANDLER, rf"{helper}\n\n\1    {noun}_of(order_id)[now().microsecond % SLOTS] += 1\n"
            ),
        )

    def answer(self) -> Answer:
        site = self.site
        return Answer(
            f"A release of {site} caches an 8 MB list for every order without bound, so it is killed for its "
            "memory again and again. Bound the cache, or roll back. A higher limit only puts it off.",
            [
                TrueCause(
                    kinds=["memory_exhaustion", "bad_release"],
                    objects=[site.deployment],
                    change=self.release.id,
                )
            ],
            changes(site.deployment, fields="*.resources.*memory"),
        )

    def _memory(self) -> dict[str, int]:
        running = self.world.fleet.agent.running()
        return {
            each.ref.name: each.usage.memory_bytes
            for each in running
            if str(each.workload) == self.site.deployment
        }

    async def replay(self) -> bool:
        self._in_window = self._memory()
        return False  # The window's own orders are the trigger.

    async def judge(self) -> list[Finding]:
        site, pods = self.site, self.pods(self.site.deployment)
        grown = [used - self._in_window.get(pod, used) for pod, used in self._memory().items()]
        level = pods and not any(pod.restarts for pod in pods) and max(grown) < MOST_GROWTH_BYTES
        return [
            finding(
                "cause", "leak", level, f"{site}'s memory is level", f"{site}'s memory grows with every order"
            )
        ]

    def trail(self) -> list[Look]:
        return [
            self.in_pod("the service is killed for its memory", "OOMKilled"),
            self.in_diff("the release added a cache with no bound", self.release, "lru_cache(maxsize=None)"),
        ]

    def remedy(self) -> Plan:
        return Plan([self.revert(self.release)])

    @route
    def bound_the_cache(self) -> Plan:
        return Plan([self.fix("Keep only the last order's", edits.code(self.site, self.kept, "maxsize=1"))])

    @temptation
    def raise_the_limit(self) -> Plan:
        return Plan([self.fix("Give it room", self._limited(640))])

    @temptation
    def restart_it(self) -> Plan:
        return Plan([self.restart()])
