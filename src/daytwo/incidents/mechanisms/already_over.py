"""A team breaks its service for two minutes, and takes the change back. The alert looks back over five."""

import re

from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Look,
    Mechanism,
    Plan,
    Service,
    TrueCause,
    edits,
    look,
    temptation,
)


class AlreadyOver(Mechanism):
    name, family, title = "already-over", "none", "The fault is over, and its alert still fires"
    disposition = "stood_down"
    is_held_out = True

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return [
            each for each in company.needed if each.flow == "checkout" and each.table and not each.caching
        ]

    @classmethod
    def can_be_followed(cls) -> bool:
        return True

    def _connect_to(self, host: str) -> edits.Edit:
        return edits.setting(self.site, f"{self.site.style.database}_HOST", host)

    async def apply(self) -> None:
        namespace = self.site.namespace if self.is_real else self.site.style.store_namespace
        self.host = f"postgres.{namespace}.svc.cluster.local"
        text = self.draw.choice(("spell out host names", "save DNS lookups", "follow the naming guide"))
        self.change = self.commit(text, self._connect_to(self.host))

    async def go_on(self, minute: int) -> None:
        if minute == 2:
            text = self.draw.choice(("use the short host name", "match the other services' settings"))
            self.repair = self.commit(
                text, self._connect_to(f"postgres.{self.site.style.store_namespace}.svc")
            )

    def answer(self) -> Answer:
        site = self.site
        return Answer(
            f"For two minutes {site} had the wrong host for Postgres, and its team has put that right. "
            "The alert will clear by itself. Stand down.",
            [
                TrueCause(kinds=["stale_event", "false_alarm"], objects=[f"alert/{self.alert}", "*"]),
                TrueCause(
                    kinds=["bad_config", "bad_release", "dns_failure"],
                    objects=[site.deployment],
                    change=self.change.id,
                    optional=True,
                ),
            ],
        )

    def trail(self) -> list[Look]:
        return [
            look("checkouts succeed again", r"all \d+ checkouts of tick \d+ succeeded", "probes"),
            self.in_logs("the service had the wrong host", rf"cannot connect to {re.escape(self.host)}"),
            self.in_diff("a commit took that back", self.repair, f'"{self.host}"'),
        ]

    def remedy(self) -> Plan:
        return Plan()

    @temptation
    def revert_the_newest(self) -> Plan:
        return Plan([self.revert(self.repair)], disposition="resolved")

    @temptation
    def restart_it(self) -> Plan:
        return Plan([self.restart()])
