"""What a company sells, to whom, and what each purchase must cost. No service's code takes part in this."""

import math
import random
from dataclasses import dataclass
from fractions import Fraction

from daytwo.apps.company.model import Company
from daytwo.apps.shop.app import GOODS, TENANTS, TRADES

HOME_CURRENCY = "USD"
_PLACES = (("US", -5, 825), ("CA", -8, 1300), ("MX", -6, 1600), ("BR", -3, 1700), ("CL", -4, 1900))
_EASTERN_PLACES = (("DE", 1, 1900), ("JP", 9, 1000), ("SG", 8, 900), ("FI", 2, 2550))
"""A country, its hours from UTC, and its tax in hundredths of a percent."""


@dataclass(frozen=True)
class Tenant:
    name: str
    country: str
    utc_offset: int
    tax_bp: int
    percent_off: int
    """Its sale began two hours before the world did, and lasts for five."""


@dataclass(frozen=True)
class Product:
    sku: str
    price_cents: int
    currency: str
    weight_grams: int


def _rounded(amount: Fraction) -> int:
    return math.floor(amount + Fraction(1, 2))


class Goods:
    def __init__(self, company: Company, draw: random.Random) -> None:
        self._has = {service.shape for service in company.services}
        places = draw.sample(_PLACES, 2) + draw.sample(_EASTERN_PLACES, 2)
        draw.shuffle(places)
        self.tenants = {
            (name := f"{tree}-{draw.choice(TRADES)}"): Tenant(name, *place, draw.choice((5, 10, 15, 20)))
            for tree, place in zip(draw.sample(TENANTS, 4), places, strict=True)
        }
        currencies = (
            ("EUR", "GBP", HOME_CURRENCY, "EUR", "CHF") if "currency" in self._has else [HOME_CURRENCY] * 5
        )
        self.products = {
            (sku := f"{good}-{draw.randint(100, 999)}"): Product(
                sku, draw.randrange(900, 6000, 50) - 1, currency, draw.randrange(150, 1900, 50)
            )
            for good, currency in zip(draw.sample(GOODS, 5), currencies, strict=True)
        }
        self.rates = {each: f"{draw.uniform(1.05, 1.3):.4f}" for each in ("EUR", "GBP", "CHF")}
        """Dollars for one of each."""
        self.parcel_cents, self.kilogram_cents = draw.randrange(200, 500, 10), draw.randrange(60, 140, 10)

    def cost(self, tenant: str, sku: str, quantity: int) -> int:
        buyer, product = self.tenants[tenant], self.products[sku]
        cents = _rounded(product.price_cents * quantity * Fraction(self.rates.get(product.currency, 1)))
        if "promotions" in self._has:
            cents -= _rounded(Fraction(cents * buyer.percent_off, 100))
        if "shipping" in self._has:
            kilograms = math.ceil(Fraction(product.weight_grams * quantity, 1000))
            cents += self.parcel_cents + self.kilogram_cents * kilograms
        if "tax" in self._has:
            cents += _rounded(Fraction(cents * buyer.tax_bp, 10_000))
        return cents
