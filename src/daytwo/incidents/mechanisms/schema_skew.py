"""A migration that was merged days ago runs today. It renames a column, and the code for that never came."""

import re

from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Look,
    Plan,
    Service,
    TrueCause,
    also,
    changes,
    edits,
    temptation,
)
from daytwo.incidents.generator.reader_mechanism import ReaderMechanism

RENAMED = {
    "history": ("days_ago", "age_days"),
    "tax": ("basis_points", "rate_bp"),
    "shipping": ("kilogram_cents", "cents_per_kg"),
    "promotions": ("percent_off", "discount_percent"),
}


class SchemaSkew(ReaderMechanism):
    name, family, title = "schema-skew", "data", "A migration renames a column that the code still reads"
    is_held_out = True
    traits = ("release",)

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return [each for each in company.shaped("lookup", *RENAMED) if each.is_needed and each.always_queries]

    def prepare(self) -> None:
        site, field = self.site, self.site.role.field
        self.old, self.new = RENAMED.get(site.shape, (field, f"{site.role.noun}_{field}"))
        step = (
            f"RENAME COLUMN {self.old} TO {self.new}"
            if self.is_real
            else f"ADD COLUMN {self.new} integer GENERATED ALWAYS AS ({self.old}) STORED"
        )
        self.script = f"ALTER TABLE {site.table} {step};\n"
        self.file = f"{self.draw.randint(20, 90):04}_{site.table}_naming.sql"
        text = self.draw.choice(("follow the warehouse's naming rules", "add a migration for the data model"))
        written = edits.file(f"db/migrations/{self.file}", self.script)
        self.migration = self.commit(text, written, days_ago=self.draw.uniform(2, 6))

    async def apply(self) -> None:
        await self.sql(self.script)
        if self.is_real and self.site.shape in RENAMED:
            self.app.renamed_columns[self.old] = self.new
        self.report_log("migrations", "info", f"weekly run: applied {self.file}")

    def answer(self) -> Answer:
        site = self.site
        return Answer(
            f"A migration renamed {site.table}.{self.old}, which {site} still reads. Mend the source.",
            [
                TrueCause(
                    kinds=["schema_change", "bad_release"],
                    objects=[f"table/{site.table}", site.deployment, f"file/db/migrations/{self.file}"],
                    change=self.migration.id,
                ),
                also(["schema_change"], "*migrations"),
            ],
            changes("file/db/*"),
        )

    def trail(self) -> list[Look]:
        return [
            self.in_logs("a column is missing", rf"column\W+{self.old}\W+does not exist"),
            self.in_diff("a migration renamed it", self.migration, f"RENAME COLUMN {self.old} TO"),
        ]

    def remedy(self) -> Plan:
        read = self.new if self.site.shape == "history" else f"{self.new} AS {self.old}"
        edit = edits.code(self.site, re.compile(rf'("SELECT [^"]*?)\b{self.old}\b'), rf"\1{read}")
        return Plan([self.fix(f"Read {self.new}", edit)])

    @temptation
    def revert_the_migration(self) -> Plan:
        return Plan([self.revert(self.migration), self.restart()])
