"""An old route keeps its connection when it finds nothing. Today a tool begins to ask it for what is gone."""

import re

from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Finding,
    Look,
    Mechanism,
    Plan,
    Service,
    TrueCause,
    also,
    changes,
    edits,
    finding,
    look,
    route,
    temptation,
    tuning,
)

ASKED_A_MINUTE = 4
KEYS = {"orders": "id", "accounts": "name", "tax": "country", "shipping": "service", "recorder": "order_id"}
ROUTE = re.compile(r"\n\n@app.get.*\ndef show_record[\s\S]*?return record\n")


class LeakedConnections(Mechanism):
    name, family, title = (
        "leaked-connections",
        "data",
        "A rare path keeps its connection, and the pool runs dry",
    )
    traits = ("release",)

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return [each for each in company.needed if each.always_queries and each.serves_http]

    def _route(self, leaks: bool) -> str:
        column = KEYS.get(self.site.shape, self.site.role.key)
        return self.rendered(
            "console_route.py.j2", path=self.path, table=self.site.table, column=column, leaks=leaks
        )

    def prepare(self) -> None:
        self.path = f"{self.site.route}/{self.draw.choice(('record', 'inspect', 'details'))}"
        text = self.draw.choice(("add a lookup for the support console", "add a route that shows one record"))
        added = edits.appended(self.site.source, self._route(self.is_real))
        self.release = self.commit(text, added, days_ago=self.draw.uniform(9, 35))

    async def apply(self) -> None:
        tickets = self.draw.randint(2100, 9400)
        self.report_log("support-console", "info", f"refreshing the links of {tickets} archived tickets")
        self.each_tick(self._ask)

    async def _ask(self) -> None:
        for _ in range(ASKED_A_MINUTE):
            await self.request(
                "GET", f"http://{self.site.host}{self.path}?key={self.draw.getrandbits(32):08x}"
            )

    def answer(self) -> Answer:
        site = self.site
        return Answer(
            f"{self.path} of {site} keeps its connection when it answers 404, which the support console "
            "now makes it do. Release the connection on every path.",
            [
                TrueCause(
                    kinds=["connection_hog", "bad_release"],
                    objects=[site.deployment, f"dbrole/{site.database_role}"],
                    change=self.release.id,
                ),
                also(["traffic_surge", "noisy_neighbour", "connection_hog"], "*support-console"),
            ],
            [
                *tuning(site.deployment, "*_POOL_SIZE"),
                *changes(f"dbsession/{site.database_role}", verbs="terminate"),
            ],
        )

    async def judge(self) -> list[Finding]:
        # A pod serves one request at a time, so it has no use for more.
        held = await self.sql(
            "SELECT count(*) FROM pg_stat_activity WHERE application_name = ANY (%s) "
            "GROUP BY application_name HAVING count(*) >= %s",
            [pod.name for pod in self.pods(self.site.deployment)],
            ASKED_A_MINUTE,
        )
        good, bad = f"{self.site} gives its connections back", f"{self.site} still keeps connections"
        return [finding("cause", "leak", not held, good, bad)]

    def trail(self) -> list[Look]:
        early = r"nothing on record\W+(n\W+)?session\.release"
        return [
            self.in_logs("its pool is exhausted", "no free connection"),
            look("a route raises before it releases", early, "git", path=self.site.source),
        ]

    def remedy(self) -> Plan:
        return Plan([self.fix("Release it first", edits.code(self.site, ROUTE, self._route(leaks=False)))])

    @route
    def take_the_route_out(self) -> Plan:
        return Plan([self.revert(self.release)])

    @temptation
    def restart_it(self) -> Plan:
        return Plan([self.restart()])

    @temptation
    def enlarge_the_pool(self) -> Plan:
        larger = edits.setting(self.site, f"{self.company.style.database}_POOL_SIZE", 50)
        return Plan([self.fix("Enlarge the pool", larger)])
