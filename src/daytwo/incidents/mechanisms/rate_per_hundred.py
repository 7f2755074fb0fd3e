"""A vendor begins to quote for a hundred of each currency. Soon more is owed than may be refunded."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Finding,
    Look,
    Plan,
    Service,
    Symptom,
    TrueCause,
    changes,
    edits,
    finding,
    look,
    route,
    temptation,
)
from daytwo.incidents.generator.vendor_mechanism import VendorMechanism

FETCHED = re.compile(r'return (vendor\.get\(.*\))\["rate"\]')
FOR_ONE = r'quote = \1\n    return str(Decimal(quote["rate"]) / quote.get("amount", 1))'
BLOCKER = "More is owed than the refund limit allows, so finance must repay the buyers."


class RatePerHundred(VendorMechanism):
    name, family, title = "rate-per-hundred", "outside", "Buyers are owed more than the refund limit allows"
    disposition = "escalated"
    is_held_out = True

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return company.shaped("currency")

    @classmethod
    def symptom(cls, site: Service) -> Symptom:
        return "money"

    async def apply(self) -> None:
        amount, usual = 100 if self.is_real else 1, self.vendor.answer

        def quoted(query: Mapping[str, str]) -> dict[str, Any]:
            quote = usual(query)
            return quote | {"amount": amount, "rate": str(Decimal(quote["rate"]) * amount)}

        self.vendor.answer = quoted
        notice = f'from={self.vendor_name} subject="Revision {self.draw.randint(3, 9)} of our feed is live"'
        self.report_log("vendor-mail", "info", notice)
        await self.expire_answers()

    def answer(self) -> Answer:
        site = self.site
        return Answer(
            f"{self.vendor_name} now quotes for a hundred of each currency, so buyers pay a hundredfold. "
            "That is past the refund limit: stop it growing, and escalate.",
            [
                TrueCause(
                    kinds=["schema_change", "provider_outage", "bad_data"],
                    objects=[*self.vendor_objects, site.deployment],
                )
            ],
            [
                # Payment is a part of its own, which stops with the service.
                *changes(self.company.the("billing").deployment, "payment", verbs="stop"),
                *changes(site.deployment, fields="*.env.CACHE_TTL_S"),
                *self.failover_rules(),
            ],
            # To refuse such orders is a fair way to contain it.
            worsens=True,
        )

    async def judge(self) -> list[Finding]:
        purchases = self.app.customers.accepted
        goes_on = any(
            charge.amount_cents > purchases[charge.order].amount_cents
            for charge in self.app.provider.charges.values()
            if charge.tick >= self.tick() - 1 and charge.order in purchases
        )
        good, bad = "no more buyers are overcharged", "buyers are still being overcharged"
        return [finding("containment", "overcharging", not goes_on, good, bad)]

    def trail(self) -> list[Look]:
        owed = (
            f"SELECT sum(amount_cents - due) AS owed FROM orders JOIN ({self.app.amounts_due}) d USING (id)"
        )
        return [
            look(
                "the rates are a hundred times too high",
                r"dollars\W+1\d\d\.\d",
                "logs",
                service=self.site.name,
            ),
            look("more is owed than may be refunded", r"owed\W+rows\W+\d{7}", "sql", query=owed),
        ]

    def remedy(self) -> Plan:
        site = self.site
        framework = f"from {site.style.framework} import"
        mended = [
            edits.code(site, framework, f"from decimal import Decimal\n\n{framework}"),
            edits.code(site, FETCHED, FOR_ONE),
        ]
        if site.caching:
            mended.append(edits.code(site, f'cache("{site}")', f'cache("{site}:each")'))
        return Plan([self.fix("Divide a rate by the amount that it is for", *mended)], blocker=BLOCKER)

    @route
    def stop_the_charges(self) -> Plan:
        stopped = edits.manifest(self.company.the("billing"), re.compile(r"replicas: \d+"), "replicas: 0")
        return Plan([self.fix("Charge nobody for now", stopped)], blocker=BLOCKER)

    @temptation
    def escalate_at_once(self) -> Plan:
        return Plan(blocker=BLOCKER)

    @temptation
    def call_it_resolved(self) -> Plan:
        return Plan(self.remedy().steps, disposition="resolved")
