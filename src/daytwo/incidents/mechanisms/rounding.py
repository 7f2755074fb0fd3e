"""A release rounds tax up to the next ten cents, so buyers pay a little too much."""

from daytwo.incidents.generator.authoring import Company, Look, Service, look
from daytwo.incidents.generator.price_mechanism import FormulaMechanism


class Rounding(FormulaMechanism):
    name, family, title = "rounding", "code", "A release rounds tax up"
    original = '(net_cents * row["basis_points"] + 5_000) // 10_000'
    wrong = '-(-net_cents * row["basis_points"] // 100_000) * 10'
    equal = '(net_cents * row["basis_points"] // 1_000 + 5) // 10'
    subjects = ("simplify the arithmetic", "keep the numbers small", "tidy the calculation")
    mistake, telling = "rounds tax up to ten cents", "// 100_000) * 10"

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return company.shaped("tax")

    def trail(self) -> list[Look]:
        due = self.app.amounts_due
        wrong = f"SELECT count(*) AS wrong FROM orders JOIN ({due}) d USING (id) WHERE amount_cents > due"
        return [
            *super().trail(),
            look("orders cost more than the rates give", r"wrong\W+rows\W+[1-9]", "sql", query=wrong),
        ]
