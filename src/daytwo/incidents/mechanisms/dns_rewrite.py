"""CoreDNS is to answer for a service's old name too, and the rule has its two names the wrong way round."""

import re

from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Finding,
    Look,
    Plan,
    Service,
    TrueCause,
    act,
    also,
    changes,
    edits,
    finding,
    look,
    route,
    temptation,
)
from daytwo.incidents.generator.in_cluster import ClusterMechanism

MANIFEST = "apps/kube-system/coredns.yaml"
SETTINGS, COREDNS = "configmap/kube-system/coredns", "deployment/kube-system/coredns"
ANCHOR = "        kubernetes cluster.local"


class DnsRewrite(ClusterMechanism):
    name, family, title = "dns-rewrite", "network", "A rule in CoreDNS rewrites a service's name away"
    comes_by_commit = True
    is_held_out = True

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return [each for each in company.needed if each.serves_http and each.callers]

    @classmethod
    def claims(cls, site: Service) -> set[str]:
        return {site.name, "coredns"}

    async def apply(self) -> None:
        site, old = self.site, self.draw.choice(("{}-api", "{}-v1", "{}-internal")).format(self.site)
        names = f"{old}.{site.namespace}.svc.cluster.local", f"{site.host}.cluster.local"
        self.sound = f"rewrite name {names[0]} {names[1]}"
        self.rule = f"rewrite name {names[1]} {names[0]}" if self.is_real else self.sound
        text = self.draw.choice(
            ("keep the old name for the partner's scripts", "alias the name in the old docs")
        )
        self.change = self.commit(text, edits.text(MANIFEST, ANCHOR, f"        {self.rule}\n{ANCHOR}"))

    def answer(self) -> Answer:
        site = self.site
        return Answer(
            f"A new rule in CoreDNS rewrites {site}'s name to one that does not exist. Turn it round, or "
            "remove it.",
            [
                TrueCause(
                    kinds=["dns_failure", "bad_config"], objects=[SETTINGS, COREDNS], change=self.change.id
                ),
                also(["dns_failure"], site.deployment),
            ],
            [*changes(SETTINGS, fields="data.Corefile"), *changes(COREDNS, verbs="restart")],
        )

    async def judge(self) -> list[Finding]:
        corefile = self.live(SETTINGS).get("data", {}).get("Corefile", "")
        stands = re.search(rf"(?m)^\s*{re.escape(self.rule)}", corefile)
        host = self.site.host
        return [
            finding("cause", "rule", not stands, f"{host} is not rewritten", f"CoreDNS still rewrites {host}")
        ]

    def trail(self) -> list[Look]:
        host = re.escape(self.site.host)
        return [
            self.in_callers("its name does not resolve", f"lookup {host}: no such host"),
            look("a commit has CoreDNS rewrite it", f"rewrite name {host}", "git", commit=self.change.id),
        ]

    def remedy(self) -> Plan:
        return Plan([self.fix("Turn the rule round", edits.text(MANIFEST, self.rule, self.sound))])

    @route
    def roll_back(self) -> Plan:
        return Plan([self.revert(self.change)])

    @temptation
    def restart_coredns(self) -> Plan:
        return Plan([act("k8s.restart", object=COREDNS)])
