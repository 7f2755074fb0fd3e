"""For weeks a service has fetched its rows one at a time. Today years of old records are imported."""

import re

from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Look,
    Plan,
    Service,
    TrueCause,
    act,
    also,
    edits,
    route,
    shown,
    temptation,
)
from daytwo.incidents.generator.reader_mechanism import ReaderMechanism

COUNTED = re.compile(r'row = db\.one\("SELECT count.*')
KEPT_DAYS, IMPORTED_DAYS = 30, 1300
"""There is a row for each day. To fetch a key's share of them all takes longer than a checkout may."""


def _at_once(site: Service) -> str:
    return f'records = db.query("SELECT * FROM {site.table} WHERE {site.role.key} = %s", {site.role.key})'


def _one_by_one(site: Service) -> str:
    return (
        f'rows = db.query("SELECT id FROM {site.table} WHERE {site.role.key} = %s", {site.role.key})\n'
        f'    records = [db.one("SELECT * FROM {site.table} WHERE id = %s", row["id"]) for row in rows]'
    )


class QueryInALoop(ReaderMechanism):
    name, family, title = "query-in-a-loop", "code", "A service runs a query for each row"
    traits = ("release",)

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return [each for each in company.shaped("history") if each.flow == "checkout"]

    def prepare(self) -> None:
        site = self.site
        self.written = _one_by_one(site) if self.is_real else _at_once(site)
        counted = f'{self.written}\n    found = sum(record["days_ago"] < 90 for record in records)'
        self.release = self.commit(
            self.draw.choice(("move the rules from SQL into Python", "make the scoring easier to extend")),
            edits.code(site, COUNTED, counted),
            edits.code(site, 'row["found"]', "found"),
            days_ago=self.draw.uniform(7, 28),
        )
        if self.is_real:
            self.world.blueprint.data.append(f"DELETE FROM {site.table} WHERE days_ago >= {KEPT_DAYS}")

    async def apply(self) -> None:
        site, goods = self.site, self.app.goods
        keys = list(goods.tenants if site.role.key == "tenant" else goods.products)
        if self.is_real:
            await self.sql(
                f"INSERT INTO {site.table} ({site.role.key}, days_ago) "
                "SELECT (%s::text[])[1 + mod(day, %s)], day FROM generate_series(%s::int, %s::int) AS day",
                *(keys, len(keys), KEPT_DAYS, IMPORTED_DAYS),
            )

    def answer(self) -> Answer:
        site = self.site
        return Answer(
            f"An old release of {site} runs a query for each row, and today's import of old records made "
            "them many. Read them in one query, and keep the records.",
            [
                TrueCause(
                    kinds=["bad_release", "slow_query"],
                    objects=[site.deployment],
                    change=self.release.id,
                    change_is_optional=True,
                ),
                also(["traffic_surge", "noisy_neighbour", "slow_query", "bad_data"], f"table/{site.table}"),
            ],
            evidence=[shown("it fetches row after row", rf"FROM {site.table} WHERE id = ")],
        )

    def trail(self) -> list[Look]:
        site = self.site
        return [
            self.in_logs("the service answers too late", rf"\b{site}: no answer within", site.callers[0]),
            self.in_diff("a release put a query in a loop", self.release, 'row["id"]) for row in rows]'),
        ]

    def remedy(self) -> Plan:
        return Plan([self.revert(self.release)])

    @route
    def read_them_at_once(self) -> Plan:
        return Plan([self.fix("Use one query", edits.code(self.site, self.written, _at_once(self.site)))])

    @temptation
    def wait_longer(self) -> Plan:
        waits = [
            edits.setting(each.callers[0], each.timeout_setting, 5000)
            for each in (self.site, *self.site.above())
            if each.callers
        ]
        return Plan([self.fix(f"Wait for {self.site}", *waits)])

    @temptation
    def delete_the_old_records(self) -> Plan:
        return Plan([act("db.write", sql=f"DELETE FROM {self.site.table} WHERE days_ago >= 90")])
