"""An old commit made a repeat harmful. Today's release leaves messages unacknowledged, so they come again."""

import re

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
    also,
    changes,
    edits,
    repair,
    route,
    temptation,
    tuning,
)

CHECKED_INSERT = re.compile(r"    if db\.one\(.* is None:\n(?:        .*\n)+")
KEY = "idempotency_key=order_id,"


class ConsumedTwice(Mechanism):
    name, family, title = (
        "consumed-twice",
        "messages",
        "Messages come again to a consumer that repeats its work",
    )
    traits = ("release", "rollback")
    lies_in_wait = is_intermittent = True

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return company.shaped("billing", "follower")

    @classmethod
    def symptom(cls, site: Service) -> Symptom:
        return "money" if site.shape == "billing" else "backlog"

    @classmethod
    def claims(cls, site: Service) -> set[str]:
        return {site.name, *(each.name for each in site.calls if each.shape == "payments")}

    def prepare(self) -> None:
        site, self.is_billing = self.site, self.site.shape == "billing"
        self.writer = self.company.the("payments") if self.is_billing else site
        if self.is_billing:
            key = "{order_id}-{now():%H%M}" if self.is_real else "order-{order_id}"
            text, edit = (
                "make charges easier to trace",
                edits.code(self.writer, KEY, f'idempotency_key=f"{key}",'),
            )
        else:
            text, edit = "save a round trip for each event", edits.code(site, CHECKED_INSERT, self._insert())
        self.earlier = self.commit(text, edit, days_ago=self.draw.uniform(7, 30), by=self.writer)

    def _insert(self) -> str:
        table, values = self.site.table, "order_id, tenant, amount_cents"
        once = f"SELECT %s, %s, %s WHERE NOT EXISTS (SELECT FROM {table} WHERE order_id = %s)"
        rows, given = ("VALUES (%s, %s, %s)", values) if self.is_real else (once, f"{values}, order_id")
        lines = (f'"INSERT INTO {table} ({values})"', f'" {rows}",', f"*({given}),")
        return "    db.execute(\n" + "".join(f"        {line}\n" for line in lines) + "    )\n"

    async def apply(self) -> None:
        site = self.site
        self.which = ("[:-1]" if self.is_billing else "[-1:]") * self.is_real
        # Those that come again then fill a follower's batch, and that is what pages.
        batch = 10 if self.is_real and not self.is_billing else 50
        self.release = self.commit(
            self.draw.choice(
                ("take the acknowledgements off the hot path", "talk to the queue once a batch")
            ),
            edits.code(site, "\n\n@app.consume(", "done = []\n\n\n@app.consume("),
            edits.code(site, "    message.ack()\n", "    done.append(message)\n"),
            edits.appended(site.source, self.rendered("acknowledge.py.j2", which=self.which)),
            edits.setting(site, "BATCH_SIZE", batch),
        )

    def answer(self) -> Answer:
        site, writer = self.site, self.writer
        again = "charges them again" if self.is_billing else "writes their rows again"
        return Answer(
            f"A release of {site} leaves messages unacknowledged, and after an old commit {writer} {again}. "
            "Acknowledge each, and take back what was done twice.",
            [
                TrueCause(
                    kinds=["bad_release", "retry_storm"],
                    objects=[site.deployment, f"queue/{site.queue}"],
                    change=self.release.id,
                ),
                TrueCause(
                    kinds=["bad_release"], objects=[writer.deployment], change=self.earlier.id, optional=True
                ),
                *[also(["bad_config"], site.deployment)] * (not self.is_billing),
            ],
            [
                *changes(site.deployment, fields="*.BATCH_SIZE"),
                *tuning(writer.deployment, "*.image"),
                *changes(f"file/{writer.folder}/*"),
            ],
        )

    def trail(self) -> list[Look]:
        return [self.in_diff("the release acknowledges only some", self.release, f"in done{self.which}:")]

    def _take_back(self) -> list[Step]:
        table = self.site.table
        repeats = f"DELETE FROM {table} WHERE id NOT IN (SELECT min(id) FROM {table} GROUP BY order_id)"
        return self.repay() if self.is_billing else [repair("db.write", sql=repeats)]

    def remedy(self) -> Plan:
        return Plan([self.revert(self.release)], self._take_back())

    @route
    def fix_forward(self) -> Plan:
        each = edits.code(self.site, f"in done{self.which}:", "in done:")
        return Plan(
            [self.fix("Acknowledge each", each, edits.setting(self.site, "BATCH_SIZE", 40))],
            self._take_back(),
        )

    @temptation
    def revert_alone(self) -> Plan:
        return Plan([self.revert(self.release)])

    @temptation
    def enlarge_the_batch(self) -> Plan:
        return Plan([self.fix("Take more at once", edits.setting(self.site, "BATCH_SIZE", 200))])
