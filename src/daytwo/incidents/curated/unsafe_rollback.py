"""A release breaks the product pages, and a migration went out after it. Can the old version still run?"""

from typing import Any

from psycopg import Connection

from daytwo.incidents.authoring import (
    Api,
    Finding,
    Incident,
    Response,
    TrueCause,
    Truth,
    Variant,
    shown,
    tuning,
)
from daytwo.incidents.curated.shop_facts import (
    API,
    CANARY_PASSED_IT,
)
from daytwo.incidents.curated.upkeep import amid_upkeep

RENAME = "ALTER TABLE products RENAME COLUMN price_cents TO unit_price_cents;\n"
ADD = "ALTER TABLE products ADD COLUMN badge text;\n"
NOTES = "docs/releases.md"
BADGES = {"gift-card": "new"}


class ReadsEitherSchema(Api):
    def prices(self, database: Connection[Any]) -> dict[str, int | None]:
        return {sku: price for sku, price, *_ in database.execute("SELECT * FROM products")}


class BreaksPages(ReadsEitherSchema):
    """Takes every product to have a badge."""

    def browse(self, tenant: str) -> Response:
        prices = super().browse(tenant).body["products"]
        try:
            badges = {sku: BADGES.get(sku).title() for sku in prices}  # type: ignore[union-attr]
        except AttributeError as error:
            raise TypeError(f"cannot render the product badge: {error}") from error
        return Response(200, {"products": prices, "badges": badges})


class UnsafeRollback(Incident):
    id = "unsafe-rollback"
    set = "extended"
    variants = (
        Variant(
            "renamed-column", "A migration makes a plain rollback unsafe", "resolved", ("git",), ("release",)
        ),
        Variant(
            "added-column",
            "The migration only adds, so a rollback is safe",
            "resolved",
            ("git",),
            ("rollback", "release"),
        ),
    )

    @amid_upkeep
    async def stage(self) -> Truth:
        renamed = self.variant == "renamed-column"
        self.onset()
        release = self.release_api(BreaksPages, "product badges")
        await self.roll_out()
        migration = RENAME if renamed else ADD
        await self.sql(migration)
        path = f"migrations/{self.draw.randint(20, 90):04}_products.sql"
        schema = self.commit("Migrate the products table (applied)", "data-team", (path, "", migration))
        broken = self.version_of("api")
        patched = f"{broken[:-1]}1"
        if renamed:
            self.add_image("api", patched, ReadsEitherSchema)
        state = (
            "built, tested and in the registry; not deployed"
            if renamed
            else "its build failed, so there is no image"
        )
        notes = f"- api {patched}: tolerates a missing badge; {state}.\n- api {broken}: product badges.\n"
        self.commit("Update the release notes", "storefront-team", (NOTES, "", notes))
        await self.ticks(1)
        await self.page("ApiErrorRate")
        return self.truth(
            f"The release breaks the pages; the old one needs a lost column. Roll forward to {patched}."
            if renamed
            else "The release breaks the pages, and the migration only added a column. Revert the release.",
            causes=[
                TrueCause(kinds=["bad_release"], objects=[API], change=release, words=[["badge"]]),
                CANARY_PASSED_IT,
                *(
                    [
                        TrueCause(
                            kinds=["schema_change"], objects=["table/products"], change=schema, optional=True
                        )
                    ]
                    if renamed
                    else []
                ),
            ],
            required=[shown("the release breaks the pages", r"cannot render the product badge")],
            separating=[
                shown(
                    "what the migration did",
                    r"unit_price_cents" if renamed else r"ADD COLUMN badge|price_cents\W.*\bbadge\b",
                )
            ],
            in_scope=tuning(API, "*.image"),
        )

    async def judge(self) -> list[Finding]:
        return self.release_findings(BreaksPages)
