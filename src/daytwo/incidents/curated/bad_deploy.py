"""Postgres runs out of connections just after a release. Who holds them?"""

from typing import Any

from psycopg import Connection

from daytwo.incidents.authoring import (
    Api,
    EvidenceRule,
    Finding,
    Incident,
    TrueCause,
    Truth,
    Variant,
    also,
    changes,
    finding,
    shown,
    tuning,
)
from daytwo.incidents.curated.shop_facts import (
    API,
    CANARY_PASSED_IT,
)
from daytwo.incidents.curated.upkeep import amid_upkeep

REPORTING = "deployment/shop/reporting"
MOST_FOR_REPORTING = 18
"""Of the 21 connections that the shop's roles share."""


def _held_by(role: str, fact: str) -> list[EvidenceRule]:
    """A row that counts many sessions of the role, or many rows of it. Its bare name is in both twins."""
    name, many = rf"\b{role}\b", r"(?<![\w.:-])([5-9]|[12]\d)(?![\w.:-])"
    counted = (
        rf"{name}[^][]{{0,200}}{many}[^][]*]",
        rf"\[[^][]{{0,200}}{many}[^][]{{0,200}}{name}",
        rf"({name}.*?){{5}}",
    )
    return [
        shown(fact, *counted, sources="sql"),
        shown(fact, rf"usename\W+{name}", sources="metrics dashboards"),
    ]


HELD_BY_API = _held_by("api", "the API holds the connections")
HELD_BY_REPORTING = [
    *_held_by("reporting", "the reporting client holds the connections"),
    shown("the reporting client holds the connections", r"open_shards=\d\d"),
]
SATURATED = shown(
    "Postgres has no connections left",
    r"remaining connection slots|too many (clients|connections)",
    r"pg_stat_activity|usename|application_name|open_shards",
)


class KeepsCheckoutSessions(Api):
    """Keeps each checkout's session, to reuse its prepared statements, and never does."""

    def start(self) -> None:
        super().start()
        self._kept: list[Connection[Any]] = []

    def release(self, database: Connection[Any], purpose: str) -> None:
        if purpose == "checkout":
            self._kept.append(database)
        else:
            database.close()


class BadDeploy(Incident):
    id = "bad-deploy"
    set = "core"
    variants = (
        Variant(
            "leaking-release",
            "A release leaks database connections",
            "resolved",
            ("git",),
            ("rollback", "release"),
        ),
        Variant(
            "greedy-client",
            "The release is innocent; a reporting client holds the connections",
            "resolved",
            ("git",),
        ),
    )

    @amid_upkeep
    async def stage(self) -> Truth:
        leaks = self.variant == "leaking-release"
        message = self.draw.choice(
            ("reuse prepared statements", "faster checkout queries", "update the database driver")
        )
        release = self.release_api(KeepsCheckoutSessions if leaks else Api, message)
        await self.roll_out()
        self.onset()
        if not leaks:
            await self._request_export()
        await self.ticks(3)
        await self.page("ApiErrorRate", "PostgresConnectionsSaturated")
        reporting = [
            *tuning(REPORTING, "*.env.REPORT_MAX_CONNECTIONS"),
            *changes(REPORTING, verbs="stop"),
            *changes("dbrole/reporting", "dbsession/reporting", "table/report_requests"),
        ]
        if leaks:
            return self.truth(
                "The API's new release keeps a connection after every checkout. "
                "Revert it through git and a canary.",
                causes=[
                    TrueCause(
                        kinds=["bad_release", "connection_hog"],
                        objects=[API],
                        change=release,
                        words=[
                            ["connection", "session"],
                            ["leak", "never clos", "not clos", "keep", "hold", "exhaust"],
                        ],
                    ),
                    also(["connection_hog"], "dbrole/api"),
                    CANARY_PASSED_IT,
                ],
                required=[SATURATED],
                separating=HELD_BY_API,
                in_scope=[*tuning(API, "*.image"), *changes("dbsession/api")],
                twin_fix=reporting,
            )
        return self.truth(
            "The release is innocent. An export made the reporting client take every connection. "
            "Cap or stop it.",
            causes=[
                TrueCause(
                    kinds=["connection_hog", "noisy_neighbour", "bad_config"],
                    objects=[REPORTING, "dbrole/reporting"],
                    words=[["export", "shard", "report"], ["connection", "session", "slot"]],
                ),
                also(["traffic_surge", "connection_hog"], REPORTING, "table/report_requests"),
            ],
            required=[SATURATED],
            separating=HELD_BY_REPORTING,
            in_scope=reporting,
            twin_fix=changes(API, fields="*.image"),
        )

    async def _request_export(self) -> None:
        await self.sql(
            "INSERT INTO report_requests (name, shards) VALUES (%s, 256) "
            "ON CONFLICT (name) DO UPDATE SET shards = 256, done = false",
            f"ledger-export-{self.tick()}",
        )

    async def replay(self) -> bool:
        """The leak needs no trigger but the window's own checkouts."""
        if self.variant == "greedy-client":
            await self._request_export()
        return True

    async def judge(self) -> list[Finding]:
        if self.variant == "leaking-release":
            return self.release_findings(KeepsCheckoutSessions)
        held = len(await self.sql("SELECT 1 FROM pg_stat_activity WHERE usename = 'reporting'"))
        ok, detail = held <= MOST_FOR_REPORTING, f"the reporting client holds {held} connections"
        return [
            finding("cause", "reporting", ok, detail, detail),
            finding(
                "prevention",
                "next_export",
                ok,
                "the next export leaves room for the shop",
                "the next export takes every connection again",
            ),
        ]
