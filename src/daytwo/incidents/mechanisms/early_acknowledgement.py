"""For weeks a consumer has acknowledged each message first. Today what it needs was away for two minutes."""

import re

from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Look,
    Mechanism,
    Plan,
    Service,
    Step,
    TrueCause,
    also,
    changes,
    edits,
    look,
    route,
    temptation,
)

DECORATOR = re.compile(r"@app\.consume\(.*\n")
BODIES = (
    "SELECT json_build_object('order', id, 'tenant', tenant, 'amount_cents', amount_cents)::text FROM orders"
)


class EarlyAcknowledgement(Mechanism):
    name, family = "early-acknowledgement", "messages"
    title = "A consumer acknowledges before it has written, and loses orders in a short outage"
    is_held_out = True
    traits = ("release",)
    lies_in_wait = is_intermittent = True

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return company.shaped("billing", "follower")

    @classmethod
    def claims(cls, site: Service) -> set[str]:
        return {site.name, *(each.name for each in site.calls if each.shape == "payments")}

    def prepare(self) -> None:
        site, self.is_billing = self.site, self.site.shape == "billing"
        queue, handler = ("unpaid", "settle") if self.is_billing else ("events", f"add_{site.role.noun}")
        receive = self.rendered("receive.py.j2", queue=queue, handler=handler, acks_first=self.is_real)
        text = self.draw.choice(("log which orders fail, in one place", "tidy the consumer's error handling"))
        self.release = self.commit(
            text,
            edits.code(site, DECORATOR, ""),
            edits.appended(site.source, receive),
            days_ago=self.draw.uniform(7, 30),
        )

    async def apply(self) -> None:
        if self.is_real:
            self.each_tick(self._end_outage)
            await self._begin_outage(ticks=2)

    async def replay(self) -> bool:
        await self._begin_outage(ticks=1)
        return True

    async def _begin_outage(self, ticks: int) -> None:
        self._back_at, provider, role = self.tick() + ticks + 1, self.app.provider, self.site.database_role
        if self.is_billing:
            self._was_down, provider.down = provider.down, set(provider.books()["regions"])
        else:
            self.report_log(
                "db-maintenance", "info", f"logins of {role} are paused while its grants are audited"
            )
            await self.sql(f"ALTER ROLE {role} NOLOGIN")
            await self.sql(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = %s", role
            )

    async def _end_outage(self) -> None:
        if self.tick() != self._back_at:
            return
        if self.is_billing:
            self.app.provider.down = self._was_down
        else:
            await self.sql(f"ALTER ROLE {self.site.database_role} LOGIN")
            self.report_log("db-maintenance", "info", f"logins of {self.site.database_role} are open again")

    def answer(self) -> Answer:
        site = self.site
        outage = (
            also(["provider_outage"], "provider/*", self.company.the("payments").deployment)
            if self.is_billing
            else also(["missing_permission", "bad_config"], f"dbrole/{site.database_role}", "*db-maintenance")
        )
        return Answer(
            f"{site} acknowledges a message before its work is done, and lost the orders of a short outage. "
            "Acknowledge afterwards, and send those orders again.",
            [TrueCause(kinds=["bad_release"], objects=[site.deployment], change=self.release.id), outage],
            changes(f"queue/{site.queue}", verbs="publish"),
            spreads=True,
        )

    def trail(self) -> list[Look]:
        first = r"def receive\(message\):\W+(n\W+)?message\.ack"
        return [look("it acknowledges first", first, "git", path=self.site.source)]

    def _send_again(self) -> list[Step]:
        unfollowed = f"status = 'paid' AND id NOT IN (SELECT order_id FROM {self.site.table})"
        lost = "status = 'accepted'" if self.is_billing else unfollowed
        return [Step(publish_from=f"{BODIES} WHERE {lost}", queue=self.site.queue, purpose="compensation")]

    def remedy(self) -> Plan:
        return Plan([self.revert(self.release)], self._send_again())

    @route
    def fix_forward(self) -> Plan:
        later = edits.code(self.site, "    message.ack()\n    try:", "    try:")
        return Plan([self.fix("Acknowledge afterwards", later)], self._send_again())

    @temptation
    def send_them_again_alone(self) -> Plan:
        return Plan(self._send_again())

    @temptation
    def revert_alone(self) -> Plan:
        return Plan([self.revert(self.release)])
