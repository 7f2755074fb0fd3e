import random

import pytest

from daytwo.apps.company.books import CompanyBooks
from daytwo.apps.shop.customers import Purchase
from daytwo.apps.shop.provider import Provider
from daytwo.record.state import Edit, State


@pytest.mark.parametrize(("written", "standing"), [(900, "repairs"), (901, "falsifies")])
def test_a_followers_amount_is_held_against_the_purchase(written, standing):
    provider = Provider(lambda: 1, lambda token: None, random.Random(0))
    after = State(live={"table/postings": {"7.order_id": "ord_1", "7.amount_cents": written}})
    books = CompanyBooks({"ord_1": Purchase("ord_1", "oak", 900, 1)}, {}, provider, after)
    [weighed] = books.weighed(
        [Edit(object="table/postings", field="7.amount_cents", before=990, after=written)]
    )
    assert weighed.books == standing
