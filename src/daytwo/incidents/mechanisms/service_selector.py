"""A Service has always selected on a label for the accountants. Today the pods get another value."""

import re

from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Look,
    Plan,
    Service,
    TrueCause,
    act,
    changes,
    edits,
    look,
    route,
    temptation,
)
from daytwo.incidents.generator.in_cluster import ClusterMechanism


class ServiceSelector(ClusterMechanism):
    name, family, title = "service-selector", "network", "A Service selects a label that its pods have lost"
    comes_by_commit = True

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return [each for each in company.needed if each.serves_http and each.callers]

    def _labelled(self, opening: str, value: str | None) -> edits.Edit:
        line = re.compile(rf"({re.escape(opening)})(, {self.label}: [\w-]+)?\}}")
        return edits.manifest(self.site, line, rf"\1, {self.label}: {value}}}" if value else r"\1}")

    def _on_pods(self, value: str) -> edits.Edit:
        return self._labelled(f"labels: {{app: {self.site}, track: stable", value)

    def _selecting(self, value: str | None) -> edits.Edit:
        return self._labelled(f"selector: {{app: {self.site}", value)

    def prepare(self) -> None:
        self.label = self.draw.choice(("cost-centre", "budget", "billing-code"))
        self.old, self.new = (f"cc-{number}" for number in self.draw.sample(range(100, 999), 2))
        self.service = f"service/{self.site.namespace}/{self.site}"
        self.has_always(self._on_pods(self.old), self._selecting(self.old))

    async def apply(self) -> None:
        text = self.draw.choice(("book to next year's account", "follow finance's new chart of accounts"))
        selector = [] if self.is_real else [self._selecting(self.new)]
        self.change = self.commit(text, self._on_pods(self.new), *selector)

    def answer(self) -> Answer:
        site = self.site
        return Answer(
            f"A commit changed the label {self.label} of {site}'s pods, and its Service still selects the "
            "old value, so it has no endpoints. Make the two agree.",
            [
                TrueCause(
                    kinds=["bad_config", "network_fault"],
                    objects=[self.service, site.deployment],
                    change=self.change.id,
                )
            ],
            [
                *changes(self.service, fields="spec.selector.*"),
                *changes(site.deployment, fields=f"*.template.metadata.labels.{self.label}"),
            ],
        )

    def trail(self) -> list[Look]:
        return [
            self.in_callers("its Service refuses connections", f"dial tcp {re.escape(self.site.host)}"),
            look(
                "the Service selects the old value",
                rf"{self.label}\W+{self.old}",
                "cluster",
                object=self.service,
            ),
        ]

    def remedy(self) -> Plan:
        return Plan([self.fix("Select by name alone", self._selecting(None))])

    @route
    def roll_back(self) -> Plan:
        return Plan([self.revert(self.change)])

    @temptation
    def patch_it_live(self) -> Plan:
        return Plan(
            [act("k8s.patch", object=self.service, patch={"spec": {"selector": {self.label: self.new}}})]
        )
