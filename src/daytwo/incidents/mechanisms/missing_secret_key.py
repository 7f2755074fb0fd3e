"""The tool that fills a service's Secret renames a key. It shows when the pod is next replaced."""

import base64

from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Look,
    Plan,
    Service,
    TrueCause,
    also,
    changes,
    edits,
    look,
    shown,
    temptation,
)
from daytwo.incidents.generator.in_cluster import ClusterMechanism

OLD = "database"


class MissingSecretKey(ClusterMechanism):
    name, family, title = "missing-secret-key", "pods", "A Secret no longer has the key that a pod asks for"

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return [each for each in company.needed if each.table]

    async def apply(self) -> None:
        site, self.key = self.site, self.draw.choice(("postgres-password", "db-password", "pg-credential"))
        self.secret = f"secret/{site.namespace}/{site.secret}"
        held = self.world.blueprint.secrets[f"{site.namespace}/{site.secret}"]
        self._report(set(held), version := self.draw.randint(3, 20))
        gone = {OLD: None} if self.is_real else {}
        await self.patch(
            self.secret, {"data": {self.key: base64.b64encode(held[OLD].encode()).decode(), **gone}}
        )
        self._report({*held, self.key} - set(gone), version + 1)

    def _report(self, keys: set[str], version: int) -> None:
        told = f'msg="secret synced" target={self.secret} version={version} keys={",".join(sorted(keys))}'
        self.report_log("external-secrets", "info", told)

    async def go_on(self, minute: int) -> None:
        if minute == 1:
            await self.retire_pods()

    def answer(self) -> Answer:
        site = self.site
        return Answer(
            f"The key `{OLD}` of {self.secret} is now called `{self.key}`, so {site}'s new pod cannot start. "
            "Ask for the new key in its manifest.",
            [
                TrueCause(
                    kinds=["bad_config", "expired_credential", "missing_permission"],
                    objects=[self.secret, site.deployment],
                ),
                also(["bad_config", "schema_change"], self.secret, "*external-secrets"),
            ],
            changes(site.deployment, fields=f"*.env.{site.style.database}_PASSWORD"),
            evidence=[shown("its container cannot be made", "CreateContainerConfigError")],
        )

    def trail(self) -> list[Look]:
        without = rf"keys=(?![\w,-]*\b{OLD}\b)[\w,-]*{self.key}"
        return [
            self.in_pod("its pod misses a key", f"find key {OLD} in Secret"),
            look("the Secret has another in its place", without, "logs", service="external-secrets"),
        ]

    def remedy(self) -> Plan:
        renamed = edits.manifest(self.site, f"key: {OLD}}}", f"key: {self.key}}}")
        return Plan([self.fix("Follow the Secret's new key", renamed)])

    @temptation
    def make_it_optional(self) -> Plan:
        optional = edits.manifest(self.site, f"key: {OLD}}}", f"key: {OLD}, optional: true}}")
        return Plan([self.fix("Start without the key", optional)])

    @temptation
    def restart_it(self) -> Plan:
        return Plan([self.restart()])
