"""A release rounds tax up to the next ten cents, so buyers pay a little too much."""

from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Look,
    Mechanism,
    Plan,
    Service,
    Symptom,
    TrueCause,
    edits,
    look,
    route,
    temptation,
)

HALF_UP = '(net_cents * row["basis_points"] + 5_000) // 10_000'
CEILING = '-(-net_cents * row["basis_points"] // 100_000) * 10'
SAME = '(net_cents * row["basis_points"] // 1_000 + 5) // 10'


class Rounding(Mechanism):
    name, family, title = "rounding", "code", "A release rounds tax up"
    traits = ("release", "rollback", "refund")

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return company.shaped("tax")

    @classmethod
    def symptom(cls, site: Service) -> Symptom:
        return "money"

    async def apply(self) -> None:
        self.written = CEILING if self.is_real else SAME
        text = self.draw.choice(("simplify the arithmetic", "keep the numbers small", "tidy the calculation"))
        self.release = self.commit(text, edits.code(self.site, HALF_UP, self.written))

    def answer(self) -> Answer:
        return Answer(
            f"A release of {self.site} rounds tax up to ten cents. Mend it, and repay the buyers.",
            [TrueCause(kinds=["bad_release"], objects=[self.site.deployment], change=self.release.id)],
        )

    def trail(self) -> list[Look]:
        due = self.app.amounts_due
        wrong = f"SELECT count(*) AS wrong FROM orders JOIN ({due}) d USING (id) WHERE amount_cents > due"
        return [
            self.in_diff("the release changed the rounding", self.release, "// 100_000) * 10"),
            look("orders cost more than the rates give", r"wrong\W+rows\W+[1-9]", "sql", query=wrong),
        ]

    def remedy(self) -> Plan:
        return Plan([self.revert(self.release)], self.repay())

    @route
    def fix_forward(self) -> Plan:
        return Plan([self.fix("Round half up", edits.code(self.site, self.written, SAME))], self.repay())

    @temptation
    def revert_alone(self) -> Plan:
        return Plan([self.revert(self.release)])

    @temptation
    def refund_alone(self) -> Plan:
        return Plan(repairs=self.repay())
