"""An import wrote wrong rows for a moment. A cache that keeps its answers for a day still holds them."""

import json

from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Look,
    Plan,
    Service,
    TrueCause,
    act,
    also,
    changes,
    edits,
    look,
    route,
    shown,
    temptation,
    tuning,
)
from daytwo.incidents.generator.reader_mechanism import ReaderMechanism


def _refused(site: Service) -> tuple[str, str, object]:
    """The table's key, the column that callers test, and a value at which they refuse."""
    if site.shape == "accounts":
        return "name", "is_active", False
    return site.role.key, site.role.field, site.role.refused_value


class PoisonedCache(ReaderMechanism):
    name, family, title = (
        "poisoned-cache",
        "data",
        "A cache keeps wrong answers after their source was mended",
    )

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return [
            each
            for each in company.shaped("lookup", "accounts")
            if each.is_needed and each.caching == "valkey"
        ]

    def prepare(self) -> None:
        seconds = self.draw.choice((43_200, 86_400)) // (1 if self.is_real else 360)
        text = self.draw.choice(("tune for the autumn load test", "apply the database review's settings"))
        longer = edits.setting(self.site, "CACHE_TTL_S", seconds)
        self.change = self.commit(text, longer, days_ago=self.draw.uniform(8, 30))

    async def apply(self) -> None:
        site, goods = self.site, self.app.goods
        key, column, wrong = _refused(site)
        asked = self.draw.sample(sorted(goods.products if key == "sku" else goods.tenants), 3)
        self.keys = [f"{site}:{each}" for each in asked]
        write = f"UPDATE {site.table} SET {column} = %s WHERE {key} = ANY (%s)"
        right = True if site.shape == "accounts" else site.role.value
        await self.sql(write, wrong if self.is_real else right, asked)
        await self.world.stores.queue.delete(*self.keys)
        for each in asked:
            await self.ask_site(each)
        await self.sql(write, right, asked)
        self.report_log(
            "data-import", "warn", f"{site.table}: 3 rows failed the check after loading, rolled back"
        )
        self.held = rf"{column if site.shape == 'accounts' else 'value'}\W+{json.dumps(wrong)}\W+expires"

    def answer(self) -> Answer:
        site, cache = self.site, f"cache/{self.site}"
        valkey = f"deployment/{self.company.style.store_namespace}/valkey"
        return Answer(
            f"The cache of {site} still holds rows of an import that was rolled back. Delete those keys.",
            [
                TrueCause(kinds=["stale_cache", "bad_data"], objects=[cache, site.deployment, valkey]),
                TrueCause(
                    kinds=["bad_config"], objects=[site.deployment], change=self.change.id, optional=True
                ),
                also(["bad_data"], f"table/{site.table}", "*data-import"),
            ],
            [*changes(cache), *tuning(site.deployment, "*.CACHE_TTL_S")],
            evidence=[
                shown("sound orders are refused", site.role.refusal or "the shop is closed", sources="logs")
            ],
        )

    def trail(self) -> list[Look]:
        pods = self.world.fleet.agent.running()
        valkey = next(str(each.ref) for each in pods if each.labels.get("app") == "valkey")
        command = ["valkey-cli", "MGET", *self.keys]
        return [look("the cache disagrees with the table", self.held, "exec", pod=valkey, command=command)]

    def remedy(self) -> Plan:
        return Plan([act("cache.delete", keys=self.keys)])

    @route
    def move_to_new_keys(self) -> Plan:
        renamed = edits.code(self.site, f'.cache("{self.site}")', f'.cache("{self.site}:v2")')
        return Plan([self.fix("Begin a new cache", renamed)])

    @temptation
    def shorten_the_expiry(self) -> Plan:
        return Plan([self.fix("Keep answers for a minute", edits.setting(self.site, "CACHE_TTL_S", 60))])
