"""A release reads a parcel's grams as if a hundred of them made a kilogram."""

from daytwo.incidents.generator.authoring import Company, Service
from daytwo.incidents.generator.price_mechanism import FormulaMechanism


class Units(FormulaMechanism):
    name, family, title = "units", "code", "A release mistakes the unit of a weight"
    original = 'math.ceil(product["weight_grams"] * quantity / 1000)'
    wrong = 'math.ceil(math.ceil(product["weight_grams"] * quantity / 10) / 10)'
    equal = 'math.ceil(math.ceil(product["weight_grams"] * quantity / 10) / 100)'
    subjects = ("weigh parcels as the depot's scales do", "round weights to the scales' step")
    mistake, telling = "makes parcels ten times as heavy", "/ 10) / 10)"

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return company.shaped("shipping")
