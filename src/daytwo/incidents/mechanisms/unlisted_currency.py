"""For weeks any currency outside a short list has counted as dollars. Today a range goes on sale in one."""

import dataclasses
import re

from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Look,
    Plan,
    Service,
    TrueCause,
    also,
    edits,
    look,
    route,
)
from daytwo.incidents.generator.price_mechanism import PriceMechanism

DOLLARS = 'if currency == "USD":'
OLD_CURRENCIES = ("CHF", "EUR", "GBP")


def _all_but(*currencies: str) -> str:
    return f"if currency not in {tuple(sorted(currencies))}:".replace("'", '"')


class UnlistedCurrency(PriceMechanism):
    name, family, title = "unlisted-currency", "code", "A currency that is on no list counts as dollars"

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return company.shaped("currency")

    @classmethod
    def claims(cls, site: Service) -> set[str]:
        return {site.name, *(each.name for each in site.callers[0].calls if each.shape == "catalogue")}

    def prepare(self) -> None:
        self.currency, rate = self.draw.choice(("CAD", "SGD")), self.draw.uniform(0.72, 0.79)
        self.written = _all_but(*OLD_CURRENCIES, *([] if self.is_real else [self.currency]))
        text = self.draw.choice(("save calls to the vendor", "keep junk away from the vendor"))
        edit = edits.code(self.site, DOLLARS, self.written)
        self.release = self.commit(text, edit, days_ago=self.draw.uniform(9, 25))
        goods = self.app.goods
        self.range = [sku for sku, each in goods.products.items() if self.is_real and each.currency == "EUR"]
        for sku in self.range:
            goods.rates[self.currency] = f"{rate:.4f}"
            goods.products[sku] = dataclasses.replace(goods.products[sku], currency=self.currency)
            self.world.blueprint.data.append(f"DELETE FROM products WHERE sku = '{sku}'")
        self.app.customers.offer(sku for sku in goods.products if sku not in self.range)

    async def apply(self) -> None:
        products = self.app.goods.products
        for sku in self.range:
            await self.sql(
                "INSERT INTO products (sku, price_cents, currency, weight_grams) VALUES (%s, %s, %s, %s)",
                *dataclasses.astuple(products[sku]),
            )
        self.app.customers.offer(products)

    def answer(self) -> Answer:
        return Answer(
            f"An old release of {self.site} takes {self.currency} for dollars, and today products went on "
            "sale in it. Convert it, and repay the buyers.",
            [
                TrueCause(
                    kinds=["bad_release", "bad_config"],
                    objects=[self.site.deployment],
                    change=self.release.id,
                    change_is_optional=True,
                ),
                also(["bad_config", "schema_change", "bad_data"], "table/products"),
            ],
        )

    def trail(self) -> list[Look]:
        listed = "SELECT sku, currency FROM products"
        return [
            look("products are listed in a new currency", rf"\b{self.currency}\W+\]", "sql", query=listed),
            look("a release left it out", re.escape(self.written), "git", commit=self.release.id),
        ]

    @route
    def add_it_to_the_list(self) -> Plan:
        listed = edits.code(self.site, self.written, _all_but(*OLD_CURRENCIES, self.currency))
        return Plan([self.fix(f"Convert {self.currency}", listed)], self.repay())
