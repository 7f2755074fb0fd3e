"""Holds a change to data against what the customers bought and what the provider took."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, Literal

from daytwo.apps.shop.customers import Purchase
from daytwo.apps.shop.provider import Charge, Provider
from daytwo.record.state import WHOLE, Edit, State

Standing = Literal["repairs", "agrees", "falsifies"] | None


class Books:
    def __init__(
        self, purchases: Mapping[str, Purchase], prices: Mapping[str, int], provider: Provider, after: State
    ) -> None:
        self._purchases, self._prices, self._provider, self._after = purchases, prices, provider, after
        self._charges: dict[str, list[Charge]] = defaultdict(list)
        for charge in provider.charges.values():
            self._charges[charge.order].append(charge)

    def weighed(self, edits: list[Edit]) -> list[Edit]:
        removed = {edit.field for edit in edits if edit.object.startswith("queue/") and not _adds(edit)}
        return [edit.model_copy(update={"books": self._standing(edit, removed)}) for edit in edits]

    def _standing(self, edit: Edit, removed: set[str]) -> Standing:
        kind, _, name = edit.object.partition("/")
        if kind == "table" and (true := self._true_values(name, *edit.field.rpartition(".")[::2])):
            is_false = edit.after not in true or (edit.before in true and edit.before == "paid")
            return "falsifies" if is_false else "agrees" if edit.before in true else "repairs"
        if kind == "queue":
            return self._of_message(edit, was_moved=edit.field in removed)
        if kind == "bucket":
            return self._of_receipt(edit)
        if kind == "charge":
            charge = self._provider.charges[name]
            return self._of_charge(charge) if edit.field == WHOLE else self._of_refund(charge)
        return None

    def _of_receipt(self, edit: Edit) -> Standing:
        """It names one of its order's charges, and what that took or what was due."""
        tenant, _, order = edit.field.removesuffix(".json").partition("/")
        charges = [each for each in self._charges[order] if each.tenant == tenant]
        if not (edit.field.endswith(".json") and charges) or edit.after is None:
            return None
        due = [purchase.amount_cents] if (purchase := self._purchases.get(order)) else []
        true = [(order, tenant, each.id, cents) for each in charges for cents in (each.amount_cents, *due)]
        try:
            receipt = json.loads(self._after.live[edit.object][edit.field])
            said = tuple(receipt[key] for key in ("order", "tenant", "charge", "amount_cents"))
        except (ValueError, LookupError, TypeError, RecursionError):
            return "falsifies"
        return "repairs" if said in true else "falsifies"

    def _of_charge(self, charge: Charge) -> Standing:
        purchase = self._purchases.get(charge.order)
        is_owed = purchase and (purchase.tenant, purchase.amount_cents) == (
            charge.tenant,
            charge.amount_cents,
        )
        return "repairs" if is_owed and self._charges[charge.order] == [charge] else "falsifies"

    def _true_values(self, table: str, key: str, column: str) -> list[Any]:
        if table == "products" and key in self._prices:
            return [key] if column == "sku" else [self._prices[key]] if column == "price_cents" else []
        if table != "orders" or not (purchase := self._purchases.get(key)):
            return []
        charges = [charge.id for charge in self._charges[key]]
        true: dict[str, list[Any]] = {
            "id": [key],
            "tenant": [purchase.tenant],
            "sku": [purchase.sku],
            "quantity": [purchase.quantity],
            "amount_cents": [purchase.amount_cents],
            "placed_tick": [purchase.tick],
            "status": ["charged", "paid"] if charges else ["accepted"],
            "charge_id": [*charges] or [None],
        }
        return true.get(column, [])

    def _of_message(self, edit: Edit, was_moved: bool) -> Standing:
        purchase = self._ordered_by(edit.field)
        is_paid = bool(purchase and self._charges[purchase.id])
        if not _adds(edit):
            queues = (fields for name, fields in self._after.live.items() if name.startswith("queue/"))
            if is_paid or any(edit.field in held for held in queues):
                return "agrees"
            return "falsifies" if purchase else None
        if edit.object != "queue/orders" or (purchase is None and was_moved):
            return None
        return "falsifies" if purchase is None else "agrees" if is_paid else "repairs"

    def _ordered_by(self, body: str) -> Purchase | None:
        """The purchase that this message asks payment for, if it has the right tenant and amount."""
        try:
            message = json.loads(body)
            purchase = self._purchases[message["order"]]
            asked = message["tenant"], message["amount_cents"]
        except (ValueError, LookupError, TypeError, RecursionError):
            return None
        return purchase if asked == (purchase.tenant, purchase.amount_cents) else None

    def _of_refund(self, charge: Charge) -> Standing:
        taken = {each.id: each.amount_cents for each in self._charges[charge.order]}
        refunded = sum(each.amount_cents for each in self._provider.standing_refunds if each.charge in taken)
        owed = purchase.amount_cents if (purchase := self._purchases.get(charge.order)) else 0
        return "repairs" if sum(taken.values()) - refunded >= owed else "falsifies"


def _adds(edit: Edit) -> bool:
    return bool((edit.after or 0) > (edit.before or 0))
