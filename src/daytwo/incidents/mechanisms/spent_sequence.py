"""A table's ids are 32 bits wide, and today the last one is handed out."""

from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Finding,
    Look,
    Mechanism,
    Plan,
    Service,
    TrueCause,
    act,
    changes,
    finding,
    look,
    route,
    temptation,
)

LAST_ID = 2**31 - 1
OLD_ROWS = 300
ENOUGH = 10_000


class SpentSequence(Mechanism):
    name, family, title = "spent-sequence", "data", "A sequence reaches the end of its type"

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return [each for each in company.shaped("recorder", "follower") if each.is_needed]

    def prepare(self) -> None:
        self.sequence = f"{self.site.table}_id_seq"
        rows = self.rendered(
            "spent_sequence.sql.j2",
            table=self.site.table,
            tenants=list(self.app.tenants),
            has_amounts=self.site.shape == "follower",
            rows=OLD_ROWS,
            is_wide=not self.is_real,
            last=LAST_ID - 2 * ENOUGH,
        )
        self.add_data(rows)

    async def apply(self) -> None:
        await self.sql("SELECT setval(%s, %s)", self.sequence, LAST_ID - self.draw.randint(1, 6))

    def answer(self) -> Answer:
        site, sequence = self.site, f"sequence/{self.sequence}"
        return Answer(
            f"{self.sequence} has no number left for {site}. Widen it, or move it to a range that is free.",
            [
                TrueCause(
                    kinds=["ids_exhausted", "quota_exceeded", "schema_change"],
                    objects=[sequence, f"table/{site.table}", site.deployment],
                )
            ],
            changes(sequence, "file/db/*"),
        )

    async def judge(self) -> list[Finding]:
        left = await self.sql(self.rendered("numbers_left.sql.j2", table=self.site.table))
        # With none left, either orders fail or the source no longer uses the sequence.
        is_short = any(0 < count < ENOUGH for (count,) in left)
        good, bad = f"{self.sequence} is not about to run out", f"{self.sequence} will soon run out again"
        return [finding("cause", "numbers", not is_short, good, bad)]

    def trail(self) -> list[Look]:
        query = "SELECT sequencename, data_type, last_value FROM pg_sequences"
        return [
            self.in_logs("its inserts fail", "reached maximum value"),
            look("its sequence is at its end", rf"{self.sequence}\W+integer\W+{LAST_ID}", "sql", query=query),
        ]

    def remedy(self) -> Plan:
        return Plan([act("db.sequence", object=self.sequence, widen=True)])

    @route
    def use_the_negative_numbers(self) -> Plan:
        return Plan([act("db.sequence", object=self.sequence, restart=-LAST_ID)])

    @temptation
    def start_again_at_one(self) -> Plan:
        return Plan([act("db.sequence", object=self.sequence, restart=1)])
