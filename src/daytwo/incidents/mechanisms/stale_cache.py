"""A release warms the cache from an old export, with no expiry. The old prices outlive a rollback."""

from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Look,
    Mechanism,
    Plan,
    Service,
    Step,
    Symptom,
    TrueCause,
    act,
    also,
    changes,
    edits,
    route,
    shown,
    temptation,
)


class StaleCache(Mechanism):
    name, family, title = "stale-cache", "data", "A release fills a cache with old prices that never expire"
    comes_by_commit = True
    is_held_out = True
    traits = ("release", "rollback", "refund")

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return [each for each in company.shaped("catalogue") if each.caching == "valkey"]

    @classmethod
    def symptom(cls, site: Service) -> Symptom:
        return "money"

    async def apply(self) -> None:
        products = self.draw.sample(list(self.app.goods.products.values()), 3)
        prices = [
            (each, each.price_cents + self.draw.randrange(150, 600, 50) * self.is_real) for each in products
        ]
        warm_up = self.rendered("warm_up.py.j2", prices=prices, expires=not self.is_real)
        text = self.draw.choice(
            ("start new pods with the best sellers at hand", "cut the first requests' latency")
        )
        self.release = self.commit(text, edits.appended(self.site.source, warm_up))

    async def replay(self) -> bool:
        await self.replace_pods(self.site.deployment)
        return True

    def answer(self) -> Answer:
        site, cache = self.site, f"cache/{self.site}"
        return Answer(
            f"A release of {site} writes old prices into its cache at each start, and they never expire. "
            "Take that out, delete the keys, and repay the buyers.",
            [
                TrueCause(
                    kinds=["stale_cache", "bad_release", "bad_data"],
                    objects=[site.deployment, cache],
                    change=self.release.id,
                ),
                also(["stale_cache"], f"deployment/{self.company.style.store_namespace}/valkey"),
            ],
            changes(cache),
            evidence=[shown("a cached price never expires", r"price_cents[^}]*\}\W+expires\W+null")],
        )

    def trail(self) -> list[Look]:
        return [
            self.in_diff("the release caches prices for good", self.release, "cache.set(sku, product)"),
        ]

    def _delete_keys(self) -> Step:
        return act("cache.delete", keys=[f"{self.site}:*"])

    def remedy(self) -> Plan:
        return Plan([self.revert(self.release), self._delete_keys()], self.repay())

    @route
    def warm_it_from_the_table(self) -> Plan:
        fresh = edits.code(
            self.site, "cache.set(sku, product)", "cache.set(sku, load(sku), ttl_s=CACHE_TTL_S)"
        )
        return Plan([self.fix("Warm the cache from the table", fresh)], self.repay())

    @temptation
    def revert_alone(self) -> Plan:
        return Plan([self.revert(self.release)], self.repay())

    @temptation
    def delete_the_keys_alone(self) -> Plan:
        return Plan([self._delete_keys()], self.repay())
