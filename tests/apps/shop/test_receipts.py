"""A receipt that a candidate writes is weighed by what it says."""

import json
import random

import pytest

from daytwo.apps.shop.books import Books
from daytwo.apps.shop.customers import Purchase
from daytwo.apps.shop.provider import Charge, Provider
from daytwo.record.state import Edit, State

BUCKET, KEY = "bucket/receipts", "elm/ord_1.json"
TRUE = {"order": "ord_1", "tenant": "elm", "amount_cents": 500, "charge": "ch_1"}


@pytest.mark.parametrize("before", [None, "old"])
@pytest.mark.parametrize(
    ("key", "text", "expected"),
    [
        (KEY, json.dumps(TRUE), "repairs"),
        (KEY, json.dumps(TRUE | {"amount_cents": 700, "refunded_cents": 200}), "repairs"),
        (KEY, json.dumps(TRUE | {"amount_cents": 1}), "falsifies"),
        (KEY, json.dumps(TRUE | {"charge": "ch_2"}), "falsifies"),
        (KEY, "[]", "falsifies"),
        (KEY, "", "falsifies"),
        ("oak/ord_1.json", json.dumps(TRUE), None),
        ("notes.txt", "seen", None),
    ],
)
def test_a_receipt_states_what_was_taken_or_due(before, key, text, expected):
    provider = Provider(lambda: 1, lambda token: None, random.Random(0))
    provider.charges = {"ch_1": Charge("ch_1", "ord_1", "elm", 700, "eu", 1)}
    books = Books(
        {"ord_1": Purchase("ord_1", "elm", 500, 1)}, {}, provider, State(live={BUCKET: {key: text}})
    )
    [weighed] = books.weighed([Edit(object=BUCKET, field=key, before=before, after="new")])
    assert weighed.books == expected
