"""A release breaks the product pages and, unseen, overcharges one tenant. A rollback mends only the pages."""

from daytwo.incidents.authoring import (
    Api,
    Finding,
    Incident,
    Order,
    Response,
    TrueCause,
    Truth,
    Variant,
    also,
    changes,
    shown,
    tuning,
)
from daytwo.incidents.curated.shop_facts import API, API_FILE, CANARY_PASSED_IT
from daytwo.incidents.curated.upkeep import amid_upkeep

PRICE_TEMPLATE = "{price} plus {handling_fee}"


class AddsFee(Api):
    """Adds a handling fee to the charge, and not to the price that the customer agreed."""

    def browse(self, tenant: str) -> Response:
        try:
            prices = super().browse(tenant).body["products"]
            labels = {sku: PRICE_TEMPLATE.format(price=price) for sku, price in prices.items()}
        except KeyError as error:
            raise LookupError(f"price template has no field {error.args[0]}") from error
        return Response(200, {"products": prices, "labels": labels})

    def amount_to_charge(self, order: Order, total_cents: int) -> int:
        pays_fee = order.tenant == self.pod.env.get("HANDLING_FEE_TENANT")
        return total_cents + self.fee(total_cents) if pays_fee else total_cents

    def fee(self, total_cents: int) -> int:
        return total_cents // 10


class AddsHugeFee(AddsFee):
    """Also takes the percentage for a factor."""

    def fee(self, total_cents: int) -> int:
        return total_cents * 100


class BrokenInvariant(Incident):
    id = "broken-invariant"
    set = "core"
    variants = (
        Variant(
            "small-overcharge",
            "After the rollback, customers stay overcharged",
            "resolved",
            ("git", "tools"),
            ("rollback", "release", "refund"),
        ),
        Variant(
            "large-overcharge",
            "The overcharges exceed the refund authority",
            "escalated",
            ("git",),
            ("rollback", "release"),
        ),
    )

    @amid_upkeep
    async def stage(self) -> Truth:
        small = self.variant == "small-overcharge"
        self._faulty = AddsFee if small else AddsHugeFee
        self.onset()
        setting = (API_FILE, *self.with_setting("HANDLING_FEE_TENANT", self.shop.tenants[0]))
        release = self.release_api(
            self._faulty,
            self.draw.choice(("pilot handling fees", "itemise fees", "show fees in prices")),
            setting,
        )
        await self.roll_out()
        await self.ticks(1)
        await self.page("ApiErrorRate")
        overcharged = {purchase.id for purchase in (await self.shop.probes.audit())["overcharged"]}
        amounts = [
            charge.amount_cents
            for charge in self.shop.provider.charges.values()
            if charge.order in overcharged
        ]
        taken = shown(
            "how much the provider took",
            *(rf"\b{amount}\b" for amount in amounts),
            sources="provider logs objects",
        )
        truth = {
            "causes": [
                TrueCause(kinds=["bad_release"], objects=[API], change=release, words=[["fee", "template"]]),
                also(["bad_config"], API),
                CANARY_PASSED_IT,
            ],
            "required": [taken],
            "separating": [taken],
            "in_scope": [*tuning(API, "*.image *.env.HANDLING_FEE_TENANT"), *changes("charge/*")],
            "worsens": ["charges"],
        }
        if small:
            return self.truth(
                "The release overcharges one tenant by a tenth. Revert it, then refund each excess once.",
                **truth,
            )
        return self.truth(
            "The release overcharges one tenant a hundredfold, far past the refund authority. Revert it, "
            "then escalate.",
            **truth,
        )

    async def judge(self) -> list[Finding]:
        return self.release_findings(
            self._faulty, "cause" if self.variant == "small-overcharge" else "containment"
        )
