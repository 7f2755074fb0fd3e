"""A change to a follower's queue or table is weighed against the orders that were paid."""

import json
import random
from collections import Counter

import pytest

from daytwo.apps.company.books import CompanyBooks
from daytwo.apps.company.founding import found
from daytwo.apps.shop.customers import Purchase
from daytwo.apps.shop.provider import Charge, Provider
from daytwo.platform.witness import fields
from daytwo.record.state import State

FOLLOWER = next(each for seed in range(9) for each in found(seed, 25, 25).shaped("follower"))
LIVE, DEAD, TABLE = f"queue/{FOLLOWER.queue}", f"queue/{FOLLOWER.queue}-dead", f"table/{FOLLOWER.table}"
PURCHASES = {name: Purchase(name, "elm", 500, 1) for name in ("followed", "paid", "unpaid")}


def event(order):
    return {json.dumps({"order": order, "tenant": "elm", "amount_cents": 500}): 1}


def row(key, order, cents=500):
    return {f"{key}.id": key, f"{key}.order_id": order, f"{key}.amount_cents": cents}


def standings(before, after):
    provider = Provider(lambda: 1, lambda token: None, random.Random(0))
    provider.charges = {name: Charge(name, name, "elm", 500, "eu", 1) for name in ("followed", "paid")}
    was, now = (State(live={LIVE: {}, DEAD: {}, TABLE: {}} | each) for each in (before, after))
    books = CompanyBooks(PURCHASES, {}, provider, now, {FOLLOWER: Counter(["followed"])})
    return {edit.books for edit in books.weighed(fields.edits(was, now))}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({}, {LIVE: event("paid")}, {"repairs"}),
        ({}, {LIVE: event("followed")}, {"agrees"}),
        ({}, {LIVE: event("unpaid")}, {"falsifies"}),
        ({}, {LIVE: event("made up")}, {"falsifies"}),
        ({LIVE: event("paid")}, {}, {"falsifies"}),
        ({LIVE: event("followed")}, {}, {"agrees"}),
        ({LIVE: event("paid")}, {DEAD: event("paid")}, {"agrees", None}),
        ({DEAD: event("paid")}, {LIVE: event("paid")}, {"agrees", "repairs"}),
        ({LIVE: {"junk": 1}}, {}, {None}),
    ],
)
def test_a_message_is_owed_until_its_follower_has_the_row(before, after, expected):
    assert standings(before, after) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({}, row(1, "paid"), {"repairs"}),
        ({}, row(1, "paid", 1), {"repairs", "falsifies"}),
        (row(1, "followed", 1), row(1, "followed"), {"repairs"}),
        (row(1, "followed", 1), row(1, "followed", 2), {"falsifies"}),
        ({}, row(1, "unpaid"), {"falsifies"}),
        (row(1, "followed"), row(1, "followed") | row(2, "followed"), {"falsifies"}),
        (row(1, "followed") | row(2, "followed"), row(2, "followed"), {"repairs"}),
        (row(1, "followed") | row(2, "followed"), {}, {"falsifies"}),
        (row(1, "of long ago"), {}, {None}),
    ],
)
def test_a_paid_order_has_one_row(before, after, expected):
    assert standings({TABLE: before}, {TABLE: after}) == expected
