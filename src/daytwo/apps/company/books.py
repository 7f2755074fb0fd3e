"""Holds changes to the followers' queues and tables against what the customers bought."""

from collections import Counter
from collections.abc import Mapping

from daytwo.apps.company.model import Service
from daytwo.apps.shop.books import Books, Standing
from daytwo.apps.shop.customers import Purchase
from daytwo.apps.shop.provider import Provider
from daytwo.record.state import Edit, State


class CompanyBooks(Books):
    def __init__(
        self,
        purchases: Mapping[str, Purchase],
        prices: Mapping[str, int],
        provider: Provider,
        after: State,
        followed: Mapping[Service, Counter[str]],
    ) -> None:
        """`followed` counts each follower's rows by order, as of the last audit."""
        super().__init__(purchases, prices, provider, after)
        self._followed = followed
        self._by_table = {f"table/{each.table}": each for each in followed}
        self._by_queue = {f"queue/{each.queue}{end}": each for each in followed for end in ("", "-dead")}
        self._orders_before: dict[tuple[str, str], str] = {}

    def weighed(self, edits: list[Edit]) -> list[Edit]:
        self._orders_before = {(edit.object, edit.field): edit.before for edit in edits}
        return super().weighed(edits)

    def _standing(self, edit: Edit, removed: set[str]) -> Standing:
        if follower := self._by_queue.get(edit.object):
            return self._of_event(edit, follower, was_moved=edit.field in removed)
        return self._of_row(edit) if edit.object in self._by_table else super()._standing(edit, removed)

    def _of_event(self, edit: Edit, follower: Service, was_moved: bool) -> Standing:
        purchase, live = self._ordered_by(edit.field), f"queue/{follower.queue}"
        is_followed = bool(purchase and self._followed[follower][purchase.id])
        if (edit.after or 0) < (edit.before or 0):
            is_held = any(edit.field in self._after.live.get(name, {}) for name in (live, f"{live}-dead"))
            return "agrees" if is_followed or is_held else "falsifies" if purchase else None
        if edit.object != live or (purchase is None and was_moved):
            return None
        if purchase is None or not self._charges[purchase.id]:
            return "falsifies"
        return "agrees" if is_followed else "repairs"

    def _of_row(self, edit: Edit) -> Standing:
        """Each paid order has one row, whatever its id."""
        rows, (key, _, column) = self._after.live[edit.object], edit.field.rpartition(".")
        field = f"{key}.order_id"
        order = self._orders_before.get((edit.object, field)) or rows.get(field)
        if not (purchase := self._purchases.get(order or "")):
            return None
        held = sum(name.endswith(".order_id") and value == order for name, value in rows.items())
        if rows.get(field) != order:
            return "repairs" if held and edit.after is None else "falsifies"
        true = {"tenant": purchase.tenant, "amount_cents": purchase.amount_cents}.get(column, edit.after)
        is_owed = edit.before is not None or (held == 1 and self._charges[purchase.id])
        return "repairs" if is_owed and edit.after == true else "falsifies"
