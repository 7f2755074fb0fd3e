"""While pricing fails, an old fallback sells to one tenant at a ceiling price. Nothing corrects it later."""

import re
from dataclasses import replace

from daytwo.apps.company import edits
from daytwo.apps.company.model import Company, Service
from daytwo.incidents.complications.complication import Complication
from daytwo.incidents.generator.answers import Plan, look
from daytwo.incidents.generator.sites import Spot
from daytwo.incidents.truths import also, changes, tuning
from daytwo.protocol.playbook import Look
from daytwo.record.truth import ChangeRule, TrueCause

_QUOTE = re.compile(r"    (quote = .*\n)")
_HANDLER = re.compile(r"\n\n(@app\.post)")
_FALLBACK = (
    r"    try:\n        \1    except UpstreamError:\n"
    r'        if tenant not in env("{setting}", "").split(","):\n'
    r"            raise\n"
    r'        quote = {{"total_cents": {table}.get(sku, {most}) * quantity}}\n'
)
MARGIN = 1.15


def _callers(service: Service) -> list[Service]:
    """On the way of an order. The storefront asks the catalogue only to show a page."""
    return [each for each in service.callers if (each.shape, service.shape) != ("storefront", "catalogue")]


def _only_prices(service: Service) -> bool:
    return service.shape == "pricing" or (bool(service.callers) and all(map(_only_prices, _callers(service))))


def _helps_to_price(service: Service) -> bool:
    return service.shape == "pricing" or any(map(_helps_to_price, service.callers))


class QuietConsequence(Complication):
    name, group = "quiet-consequence", "one-tenant"

    @classmethod
    def fits(cls, spot: Spot) -> bool:
        """These stop the site for every tenant."""
        kind, site = spot
        is_total = kind.family in ("pods", "network", "outside") and "release" not in kind.traits
        is_total = is_total and not kind.is_intermittent
        return super().fits(spot) and is_total and site.flow == "checkout" and _only_prices(site)

    @classmethod
    def bars(cls, spot: Spot) -> bool:
        """The fallback stays for the whole shift."""
        return spot.kind.symptom(spot.site) == "checkout" and _helps_to_price(spot.site)

    @classmethod
    def claims(cls, company: Company) -> set[str]:
        return {company.the("checkout").name}

    def prepare(self) -> None:
        goods, draw = self.app.goods, self.draw
        self.checkout, self.tenant = self.company.the("checkout"), self.own_tenant()
        self.owes_money = self.is_real
        self.setting = draw.choice(("ALWAYS_ON_TENANTS", "PRIORITY_TENANTS", "SLA_TENANTS"))
        table = draw.choice(("CEILING_CENTS", "HOLD_CENTS", "ESTIMATE_CENTS"))
        dearest = {sku: max(goods.cost(each, sku, 1) for each in goods.tenants) for sku in goods.products}
        rows = "".join(
            f'    "{sku}": {round(cents * MARGIN + 50, -2):.0f},\n' for sku, cents in dearest.items()
        )
        self.cause.commit(
            draw.choice(
                ("meet the availability terms of the large contracts", "keep the key accounts selling")
            ),
            edits.code(self.checkout, _HANDLER, rf"\n{table} = {{\n{rows}}}\n\n\n\1"),
            edits.code(
                self.checkout, _QUOTE, _FALLBACK.format(setting=self.setting, table=table, most=15_000)
            ),
            # In the twin, the one tenant that had these terms has left.
            edits.setting(self.checkout, self.setting, self.tenant if self.is_real else f"old-{self.tenant}"),
            days_ago=draw.uniform(15, 38),
            by=self.checkout,
        )

    async def apply(self) -> None:
        """Its buyers were told that the price is an estimate."""
        self.app.patient_tenants.add(self.tenant)

    async def end(self) -> None:
        self.app.patient_tenants.discard(self.tenant)

    def owners_answer(self, about: str) -> tuple[str, str] | None:
        if self.checkout.name not in re.split(r"[/\s]", about):
            return None
        text = (
            f"Those in {self.setting} get an estimate when no quote comes. The job that corrected it is gone."
        )
        return self.checkout.team.name, text

    def story(self) -> str:
        told = (
            f"Meanwhile {self.checkout} sold to {self.tenant} at its ceiling prices, so repay those buyers."
        )
        return told * self.is_real

    def also_true(self) -> list[TrueCause]:
        return [also(["bad_config", "bad_release"], self.checkout.deployment)] * self.is_real

    def in_scope(self) -> list[ChangeRule]:
        site = self.checkout
        return [*tuning(site.deployment, f"*.image *.env.{self.setting}"), *changes(f"file/{site.folder}/*")]

    def trail(self) -> list[Look]:
        if not self.is_real:
            return []
        latest = "SELECT tenant FROM orders ORDER BY placed_tick DESC LIMIT 2"
        return [
            look("one tenant's orders were accepted all along", self.tenant, "sql", query=latest),
            look("they were not priced", self.setting, "git", path=self.checkout.source),
        ]

    def remedy(self, plan: Plan) -> Plan:
        return replace(plan, repairs=[*plan.repairs, *self.cause.repay()]) if self.is_real else plan
