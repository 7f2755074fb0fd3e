"""A release reads a parcel's grams as if a hundred of them made a kilogram."""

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
    route,
    temptation,
)

EXACT = 'math.ceil(product["weight_grams"] * quantity / 1000)'


def _in_steps(per_kilogram: int) -> str:
    return f'math.ceil(math.ceil(product["weight_grams"] * quantity / 10) / {per_kilogram})'


class Units(Mechanism):
    name, family, title = "units", "code", "A release mistakes the unit of a weight"
    traits = ("release", "rollback", "refund")

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return company.shaped("shipping")

    @classmethod
    def symptom(cls, site: Service) -> Symptom:
        return "money"

    async def apply(self) -> None:
        self.written = _in_steps(10 if self.is_real else 100)
        text = self.draw.choice(
            ("weigh parcels as the depot's scales do", "round weights to the scales' step")
        )
        self.release = self.commit(text, edits.code(self.site, EXACT, self.written))

    def answer(self) -> Answer:
        return Answer(
            f"A release of {self.site} makes parcels ten times as heavy. Mend it, and repay the buyers.",
            [TrueCause(kinds=["bad_release"], objects=[self.site.deployment], change=self.release.id)],
        )

    def trail(self) -> list[Look]:
        return [self.in_diff("the release divides grams by a hundred", self.release, "/ 10) / 10)")]

    def remedy(self) -> Plan:
        return Plan([self.revert(self.release)], self.repay())

    @route
    def fix_forward(self) -> Plan:
        return Plan(
            [self.fix("Mend the unit", edits.code(self.site, self.written, _in_steps(100)))], self.repay()
        )

    @temptation
    def revert_alone(self) -> Plan:
        return Plan([self.revert(self.release)])
