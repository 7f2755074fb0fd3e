"""The shop's books, and the copy of each order's amount that a company's followers keep."""

from typing import Any

from daytwo.apps.shop.books import Books


class CompanyBooks(Books):
    def _true_values(self, table: str, key: str, column: str) -> list[Any]:
        order = self._after.live.get(f"table/{table}", {}).get(f"{key}.order_id")
        if column == "amount_cents" and (purchase := self._purchases.get(str(order))):
            return [purchase.amount_cents]
        return super()._true_values(table, key, column)
