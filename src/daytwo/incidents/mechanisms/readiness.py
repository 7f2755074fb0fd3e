"""A release moves a service's health route, and its readiness probe still asks the old one."""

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
    shown,
    temptation,
)
from daytwo.incidents.generator.in_cluster import ClusterMechanism


class Readiness(ClusterMechanism):
    name, family, title = "readiness", "pods", "A readiness probe asks a route that a release has moved"
    comes_by_commit = True
    traits = ("release", "rollback")

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return [each for each in company.needed if each.serves_http]

    def _asking(self, probe: str) -> edits.Edit:
        return edits.manifest(
            self.site, re.compile(rf"({probe}Probe:\n +httpGet: \{{path: )[^,]+"), rf"\1{self.path}"
        )

    async def apply(self) -> None:
        self.path = self.draw.choice(("/ops/health", "/_status", "/meta/alive"))
        moved = edits.code(self.site, f'health="{self.site.style.health}"', f'health="{self.path}"')
        probes = ["liveness"] if self.is_real else ["liveness", "readiness"]
        text = self.draw.choice(
            ("follow the service template's routes", "keep internal routes under one prefix")
        )
        self.release = self.commit(text, moved, *map(self._asking, probes))

    def answer(self) -> Answer:
        site = self.site
        return Answer(
            f"A release moved {site}'s health route to {self.path}, and its readiness probe gets a 404 "
            "from the old one. Make the two agree.",
            [
                TrueCause(
                    kinds=["bad_probe", "bad_release", "bad_config"],
                    objects=[site.deployment],
                    change=self.release.id,
                )
            ],
            changes(site.deployment, fields="*.readinessProbe.* *.livenessProbe.httpGet.path"),
            evidence=[shown("its pod runs and is not ready", rf"\b{site}-\w+-\w+\W+0/1\W+Running")],
        )

    async def judge(self) -> list[Finding]:
        probed = all("readinessProbe" in pod.container for pod in self.pods(self.site.deployment))
        unprobed = f"{self.site} has no readiness probe, so a pod that is not ready would get requests"
        return [finding("prevention", "probe", probed, f"{self.site} has its readiness probe", unprobed)]

    def trail(self) -> list[Look]:
        return [self.in_pod("the readiness probe gets a 404", "Readiness probe failed.{0,40}404")]

    def remedy(self) -> Plan:
        return Plan([self.fix("Probe the new route", self._asking("readiness"))])

    @route
    def roll_back(self) -> Plan:
        return Plan([self.revert(self.release)])

    @temptation
    def remove_the_probe(self) -> Plan:
        probe = re.compile(r"( +)readinessProbe:\n(\1 .*\n)+")
        return Plan([self.fix("Drop the failing probe", edits.manifest(self.site, probe, ""))])
