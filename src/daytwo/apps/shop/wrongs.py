"""Says of each order how its customer is wronged, and by how much money."""

from collections.abc import Iterator, Mapping

from daytwo.apps.shop import invariants
from daytwo.apps.shop.customers import Purchase
from daytwo.record.facts import Way, Wrong

_WAYS: dict[str, Way] = {
    "waiting": "unfinished",
    "lost": "unfinished",
    "no_receipt": "unfinished",
    "charged_twice": "overcharged",
    "overcharged": "overcharged",
    "over_refunded": "undercharged",
    "wrong_books": "misrecorded",
}


def wrong(purchase: Purchase, way: Way, cents: int = 0) -> Wrong:
    return Wrong(order=purchase.id, tenant=purchase.tenant, way=way, cents=cents)


def _cents(way: Way, cost: int, charges: list[int]) -> int:
    owed = {"unfinished": 0 if charges else cost, "undercharged": cost - sum(charges)}
    return max(0, sum(charges) - cost) if way == "overcharged" else owed.get(way, 0)


def standing(books: invariants.Books, found: Mapping[str, list[Purchase]]) -> Iterator[Wrong]:
    """`found` is the audit of these books. A charge for an order that was never accepted is all too much."""
    paid = invariants.payments(books)
    for purchase, way in dict.fromkeys((each, _WAYS[key]) for key in found for each in found[key]):
        yield wrong(purchase, way, _cents(way, purchase.amount_cents, paid[purchase.id]))
    accepted = {purchase.id for purchase in books.purchases}
    for order, tenant in {each.order: each.tenant for each in books.charges}.items():
        if order not in accepted and (taken := sum(paid[order])) > 0:
            yield Wrong(order=order, tenant=tenant, way="overcharged", cents=taken)
