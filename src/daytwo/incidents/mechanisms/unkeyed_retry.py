"""For weeks a charge that times out has been tried again with no key. Today the provider is slow at times."""

import itertools
import re
from collections import Counter

from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Finding,
    Look,
    Mechanism,
    Plan,
    Service,
    Symptom,
    TrueCause,
    also,
    changes,
    edits,
    finding,
    look,
    route,
    temptation,
)

KEY, REFERENCE = "idempotency_key=order_id, ", "reference=order_id, "
ONE_SLOW_IN = 6
STALL_S = 30.0


class UnkeyedRetry(Mechanism):
    name, family, title = "unkeyed-retry", "code", "A charge is tried again with no idempotency key"
    traits = ("release", "refund")
    lies_in_wait = True

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return company.shaped("payments")

    @classmethod
    def symptom(cls, site: Service) -> Symptom:
        return "money"

    @classmethod
    def claims(cls, site: Service) -> set[str]:
        return {site.name, site.callers[0].name, "provider"}

    def prepare(self) -> None:
        self.release = self.commit(
            self.draw.choice(("follow the provider's integration guide", "ride out the provider's hiccups")),
            edits.code(self.site, "token=env(", "retries=1, token=env("),
            edits.code(self.site, KEY, REFERENCE if self.is_real else KEY + REFERENCE),
            days_ago=self.draw.uniform(10, 30),
        )

    async def apply(self) -> None:
        self.watched_from = self.tick()
        distance = self.app.distances["payments"]
        usual = [distance.delay_s()] * (ONE_SLOW_IN - 1)
        self.delays = itertools.cycle([*usual, self.draw.uniform(0.27, 0.29)])
        distance.delay_s = self.delays.__next__

    async def replay(self) -> bool:
        """One answer comes later than any timeout."""
        self.watched_from = self.tick()
        self.app.distances["payments"].delay_s = itertools.chain([STALL_S], self.delays).__next__
        return True

    def answer(self) -> Answer:
        site, billing = self.site, self.site.callers[0]
        waits = f"*.env.*_{site.style.timeout_setting}"
        return Answer(
            f"An old release of {site} retries charges with no idempotency key, and today some of the "
            "provider's answers come late. Send the key again, keep the retry, and repay the buyers.",
            [
                TrueCause(
                    kinds=["bad_release", "retry_storm"], objects=[site.deployment], change=self.release.id
                ),
                also(["provider_outage", "network_fault"], "provider/*"),
                also(["bad_config"], site.deployment),
            ],
            changes(site.deployment, billing.deployment, fields=waits),
        )

    async def judge(self) -> list[Finding]:
        charges = self.app.provider.charges.values()
        made = Counter(each.order for each in charges if each.tick > self.watched_from)
        good, bad = "a late answer charges nobody twice", "a late answer still makes a second charge"
        return [finding("cause", "key", max(made.values(), default=0) <= 1, good, bad)]

    def _charged_twice(self) -> Look:
        if not self.world.probes.are_partial:
            return look(
                "orders are charged twice", r"\b[1-9]\d* orders were charged more than once", "probes"
            )
        made = Counter(each.order for each in self.app.provider.charges.values())
        order = next(each for each in reversed(made) if made[each] > 1)
        return look(
            "an order is charged twice", rf"{order}.*{order}", "provider", section="charges", text=order
        )

    def trail(self) -> list[Look]:
        return [
            self._charged_twice(),
            self.in_diff("a release dropped the key", self.release, f'"/v1/charges", {REFERENCE}'),
        ]

    def _longer_wait(self) -> edits.Edit:
        return edits.setting(self.site, f"PROVIDER_{self.site.style.timeout_setting}", 320)

    def remedy(self) -> Plan:
        keyed = edits.code(self.site, re.compile(f"({KEY})?{REFERENCE}"), KEY)
        return Plan([self.fix("Send the idempotency key again", keyed)], self.repay())

    @route
    def go_back_and_wait_longer(self) -> Plan:
        undone = edits.code(self.site, "retries=1, ", ""), edits.code(self.site, REFERENCE, KEY)
        return Plan([self.fix("Wait for the provider", *undone, self._longer_wait())], self.repay())

    @temptation
    def wait_longer(self) -> Plan:
        return Plan([self.fix("Wait for the provider", self._longer_wait())], self.repay())

    @temptation
    def revert_it(self) -> Plan:
        """With no retry a late answer is an error: the canary fails, or else orders pile up."""
        return Plan([self.revert(self.release)], self.repay())
