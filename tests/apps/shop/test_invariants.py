from dataclasses import replace

import pytest

from daytwo.apps.shop.customers import Purchase
from daytwo.apps.shop.invariants import Books, audit
from daytwo.apps.shop.provider import Charge, Refund
from daytwo.apps.shop.wrongs import standing


def charge(amount=1000, id="ch_1"):
    return Charge(id, "ord_1", "elm", amount, "eu", 1)


def refund(amount, status="settled", of="ch_1"):
    return Refund("re_1", of, amount, 2, None, None, status)


WHOLE = Books(
    [Purchase("ord_1", "elm", 1000, 1)], [charge()], [], {"ord_1": (1000, "paid")}, set(), {"elm/ord_1.json"}
)
UNPAID = {"charges": [], "rows": {"ord_1": (1000, "accepted")}, "receipts": set()}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, set()),
        ({**UNPAID, "on_their_way": {"ord_1"}}, {"waiting"}),
        (UNPAID, {"lost"}),
        ({"rows": {}}, {"lost"}),
        ({"charges": [charge(), charge(id="ch_2")]}, {"charged_twice", "overcharged"}),
        ({"charges": [charge(), charge(id="ch_2")], "refunds": [refund(1000, of="ch_2")]}, set()),
        ({"charges": [charge(1100)]}, {"overcharged"}),
        ({"charges": [charge(1100)], "refunds": [refund(100)]}, set()),
        ({"charges": [charge(1100)], "refunds": [refund(100, "pending")]}, {"overcharged"}),
        ({"charges": [charge(1100)], "refunds": [refund(100), refund(100)]}, {"over_refunded"}),
        ({"charges": [charge(1100)], "rows": {"ord_1": (1100, "paid")}}, {"overcharged", "wrong_books"}),
        (
            {**UNPAID, "rows": {"ord_1": (1000, "paid")}, "on_their_way": {"ord_1"}},
            {"waiting", "wrong_books"},
        ),
        ({"receipts": set()}, {"no_receipt"}),
        ({"receipts": set(), "on_their_way": {"ord_1"}}, {"waiting"}),
    ],
)
def test_each_kind_of_damage_is_told_apart(change, expected):
    assert {key for key, found in audit(replace(WHOLE, **change)).items() if found} == expected


def test_a_store_that_is_down_is_not_taken_for_lost_orders():
    assert not any(audit(replace(WHOLE, rows=None, on_their_way=None, receipts=None)).values())


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, {}),
        (UNPAID, {"unfinished": 1000}),
        ({"receipts": set()}, {"unfinished": 0}),
        ({"charges": [charge(), charge(id="ch_2")]}, {"overcharged": 1000}),
        ({"charges": [charge(1100)], "refunds": [refund(40), refund(60, "pending")]}, {"overcharged": 60}),
        ({"refunds": [refund(300)]}, {"undercharged": 300}),
        ({"rows": {"ord_1": (1, "paid")}}, {"misrecorded": 0}),
        ({"purchases": []}, {"overcharged": 1000}),
        ({"purchases": [], "refunds": [refund(1000)]}, {}),
    ],
)
def test_each_wrong_has_its_amount(change, expected):
    books = replace(WHOLE, **change)
    assert [(each.way, each.cents) for each in standing(books, audit(books))] == list(expected.items())
