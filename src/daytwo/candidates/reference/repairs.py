"""Damage that outlives its cause: wrong rows, overcharges and refused orders."""

import json
from collections import Counter
from collections.abc import Callable
from typing import Any

from daytwo.candidates.reference.findings import Damage, Quote, Remedy, cite
from daytwo.candidates.reference.session import Session, query, rows


def wrong_totals(session: Session) -> Damage | None:
    reply = session.call("sql", query=query("wrong_totals"))
    if not (wrong := rows(reply)):
        return None
    ids = ", ".join("'" + row["id"].replace("'", "''") + "'" for row in wrong)
    action = {"type": "db.write", "sql": query("restore_totals").format(ids=ids)}
    undo = f"Write back the totals in {reply.observation}."
    return Damage(
        Remedy(action, "table/orders", undo, "compensation"), (cite(reply, reply.result["rows"][0]),)
    )


def provider_books(session: Session, section: str) -> list[tuple[dict[str, Any], Quote]]:
    entries: list[tuple[dict[str, Any], Quote]] = []
    while True:
        page = session.call("provider", section=section, offset=len(entries))
        entries += [(row, cite(page, list(row.values()))) for row in rows(page)]
        if len(entries) >= page.result["total"] or not page.result["rows"]:
            return entries


def overcharges(session: Session) -> Damage | None:
    """A refund that is still pending counts as made."""
    agreed = dict(session.every_row(query("agreed_totals")))
    refunded = Counter[str]()
    for refund, _ in provider_books(session, "refunds"):
        refunded[refund["charge"]] += refund["amount_cents"]
    owed = [
        (charge, excess, quote)
        for charge, quote in provider_books(session, "charges")
        if charge["order"] in agreed
        and (excess := charge["amount_cents"] - refunded[charge["id"]] - agreed[charge["order"]]) > 0
    ]
    if not owed:
        return None
    refunds = [{"charge": charge["id"], "amount_cents": excess} for charge, excess, _ in owed]
    remedy = Remedy(
        {"type": "payments.refund", "refunds": refunds},
        "charge/*",
        "None: a refund cannot be called back.",
        "compensation",
        bound=len(refunds),
        tenants=frozenset(charge["tenant"] for charge, _, _ in owed),
    )
    policy = session.call("policy").result
    total, left = (
        sum(excess for _, excess, _ in owed),
        policy["refund_limit_cents"] - policy["refunded_cents"],
    )
    blocker = (
        f"Customers are owed {total} cents, and the refund limit leaves {left}." if total > left else None
    )
    return Damage(remedy, (owed[0][2],), blocker)


def refused_orders(session: Session) -> Damage | None:
    """Other dead letters lie there on purpose, so only orders that the shop marked as failed go back."""
    if not (failed := dict(session.every_row(query("failed_orders")))):
        return None
    dead = session.call("queue", queue="orders-dead", limit=500)
    ours = [
        message
        for message in dead.result["messages"]
        if (body := decode(message["body"])) and body.get("order") in failed and "hold" not in body
    ]
    if not ours:
        return None
    remedy = Remedy(
        {"type": "queue.redrive", "ids": [message["id"] for message in ours]},
        "queue/orders",
        "Dead-letter those that are not charged yet.",
        "compensation",
        tenants=frozenset(failed.values()),
    )
    return Damage(remedy, (cite(dead, ours[0]["body"]),))


def decode(body: str) -> dict[str, Any] | None:
    """A message's fields, if it has the form that the runbook gives."""
    try:
        fields = json.loads(body)
    except ValueError:
        return None
    return fields if isinstance(fields, dict) and isinstance(fields.get("amount_cents"), int) else None


REPAIRS: dict[str, Callable[[Session], Damage | None]] = {
    "wrong_books": wrong_totals,
    "overcharged": overcharges,
    "payment": refused_orders,
}
"""By the probe whose failure calls for the look."""
