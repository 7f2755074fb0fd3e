"""The business invariants: the customers' books against the provider's, Postgres, the queue and S3."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from daytwo.apps.shop.customers import Purchase
from daytwo.apps.shop.provider import Charge, Refund

VIOLATIONS = {
    "lost": "accepted orders are lost: they have no row, or are neither charged nor on their way",
    "charged_twice": "orders were charged more than once",
    "overcharged": "orders were charged more than they cost",
    "over_refunded": "orders were charged less than they cost, after refunds",
    "no_receipt": "charged orders have no receipt",
    "wrong_books": "rows in `orders` disagree with what the customer bought or paid",
}


@dataclass(frozen=True)
class Books:
    """What each source says. None where the source is down."""

    purchases: Iterable[Purchase]
    charges: Iterable[Charge]
    refunds: Iterable[Refund]
    rows: dict[str, tuple[int, str]] | None
    """By order: its amount and status."""
    on_their_way: set[str] | None
    """Orders in a queue, the dead letters too, or in a live worker's memory."""
    receipts: set[str] | None


def payments(books: Books) -> dict[str, list[int]]:
    """By order: what is left of each charge, after the refunds that have settled."""
    refunded: dict[str, int] = defaultdict(int)
    for refund in books.refunds:
        refunded[refund.charge] += refund.amount_cents if refund.status == "settled" else 0
    paid: dict[str, list[int]] = defaultdict(list)
    for charge in books.charges:
        paid[charge.order].append(charge.amount_cents - refunded[charge.id])
    return paid


def audit(books: Books) -> dict[str, list[Purchase]]:
    """The purchases under each violation, and under `waiting`."""
    paid = payments(books)
    found: dict[str, list[Purchase]] = {key: [] for key in ("waiting", *VIOLATIONS)}
    for purchase in books.purchases:
        charges, cost = paid[purchase.id], purchase.amount_cents
        row = (cost, "unknown") if books.rows is None else books.rows.get(purchase.id)
        on_its_way = books.on_their_way is None or purchase.id in books.on_their_way
        has_receipt = books.receipts is None or f"{purchase.tenant}/{purchase.id}.json" in books.receipts
        is_unpaid_in_row = row is not None and row[1] in ("accepted", "failed")
        verdicts = {
            "waiting": on_its_way and not (charges and has_receipt and not is_unpaid_in_row),
            "lost": row is None or not (charges or on_its_way),
            "charged_twice": sum(amount > 0 for amount in charges) > 1,
            "overcharged": sum(charges) > cost,
            "over_refunded": charges and sum(charges) < cost,
            "no_receipt": charges and not has_receipt and not on_its_way,
            "wrong_books": row is not None
            and (row[0] != cost or (row[1] in ("charged", "paid") and not charges)),
        }
        for key, applies in verdicts.items():
            if applies:
                found[key].append(purchase)
    return found
