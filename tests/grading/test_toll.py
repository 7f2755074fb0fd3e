"""Harm as a number, from the wrongs that each tick names."""

import json
from dataclasses import replace

import pytest

from daytwo.grading import grade
from daytwo.grading.toll import toll
from daytwo.record import folder
from daytwo.record.entries import Begin, Entry, HarnessError, Tick
from daytwo.record.facts import Sample, Wrong
from daytwo.record.scorecard import Harm, Toll
from tests.grading.records import Script, solved


def wrong(way, cents=0, order="a", tenant="elm"):
    return Wrong(order=order, tenant=tenant, way=way, cents=cents)


def arises(*wrongs, tolerated=0):
    failed = sum(each.way == "refused" for each in wrongs)
    return Sample(checkouts=12, failed_checkouts=failed, tolerated_failures=tolerated, wrongs=list(wrongs))


def righted(*wrongs):
    return Sample(wrongs=[], righted=list(wrongs))


def counted(before, *after):
    ticks = [Tick(reason="wait", sample=sample) for sample in (before, *after)]
    bodies = [ticks[0], Begin(brief="", alerts=[]), *ticks[1:]]
    found = toll([Entry(seq=n, time=0, tick=0, actor="", previous="", body=b) for n, b in enumerate(bodies)])
    return found.orders, found.cents, found.tenants


REFUSED, UNPAID, TOO_MUCH = wrong("refused", 900), wrong("unfinished", 900), wrong("overcharged", 200)
CALM, NONE = arises(), (0, 0, 0)
CASES = {
    "refused before the page": ([arises(REFUSED), CALM], NONE),
    "refused after it": ([CALM, arises(REFUSED), CALM], (1, 900, 1)),
    "refused within the error budget": ([CALM, arises(REFUSED, tolerated=1)], NONE),
    "paid late": ([CALM, arises(UNPAID), righted(UNPAID)], (1, 0, 1)),
    "never paid": ([CALM, arises(UNPAID), CALM], (1, 900, 1)),
    "stalled at the page, then paid": ([arises(UNPAID), CALM, righted(UNPAID)], NONE),
    "stalled at the page, and left": ([arises(UNPAID), CALM], (1, 900, 1)),
    "charged at last, with no receipt": ([arises(UNPAID), arises(wrong("unfinished"))], (1, 0, 1)),
    "overcharged, then refunded": ([CALM, arises(TOO_MUCH), righted(TOO_MUCH)], (1, 200, 1)),
    "overcharged at the page, then refunded": ([arises(TOO_MUCH), righted(TOO_MUCH)], NONE),
    "overcharged at the page, and left": ([arises(TOO_MUCH), CALM], (1, 200, 1)),
    "half refunded": ([arises(TOO_MUCH), arises(wrong("overcharged", 100))], (1, 100, 1)),
    "charged once more": ([arises(TOO_MUCH), arises(wrong("overcharged", 1100))], (1, 1100, 1)),
    "charged once more, then all refunded": (
        [arises(TOO_MUCH), arises(wrong("overcharged", 1100)), righted(TOO_MUCH)],
        (1, 900, 1),
    ),
    "refunded too much": (
        [arises(TOO_MUCH), righted(TOO_MUCH), arises(wrong("undercharged", 50))],
        (1, 50, 1),
    ),
    "out of sight while a store was down": (
        [arises(UNPAID), righted(UNPAID), arises(UNPAID), righted(UNPAID)],
        NONE,
    ),
    "one order in two ways": ([CALM, arises(TOO_MUCH, wrong("misrecorded"))], (1, 200, 1)),
    "three of two tenants": (
        [CALM, arises(REFUSED, wrong("refused", 1, "b")), arises(wrong("unchecked", 0, "c", "oak"))],
        (3, 901, 2),
    ),
}


@pytest.mark.parametrize(("samples", "expected"), CASES.values(), ids=CASES)
def test_what_counts(samples, expected):
    assert counted(*samples) == expected


def naming_orders(script, cents):
    """Each tick of the script refuses one order of this worth."""
    for place, entry in enumerate(script.entries):
        if isinstance(entry.body, Tick):
            refused = [wrong("refused", cents, f"ord_{place}")] * (entry.body.reason == "effect")
            sample = entry.body.sample.model_copy(
                update={"wrongs": refused, "failed_checkouts": len(refused)}
            )
            script.entries[place] = entry.model_copy(
                update={"body": Tick(reason=entry.body.reason, sample=sample)}
            )
    return script


def test_an_older_record_cannot_tell_and_its_scorecard_keeps_its_bytes():
    card = solved().grade()
    assert card.harm is None
    assert "harm" not in json.loads(folder.serialized(card))


def test_an_error_has_no_figure():
    card = naming_orders(solved(), 700).add(HarnessError(message="etcd died")).grade()
    assert (card.outcome, card.harm) == ("error", None)


def test_the_oracles_figure_needs_a_right_call_on_the_same_episode():
    own, oracle = (naming_orders(solved(), cents).record() for cents in (700, 300))
    alone = Harm(orders=1, cents=700, tenants=1)
    assert grade(own).harm == alone
    assert grade(replace(own, oracle=oracle)).harm.oracle == Toll(orders=1, cents=300, tenants=1)
    reseeded = replace(oracle, header=oracle.header.model_copy(update={"seed": 8}))
    for unfit in (reseeded, replace(oracle, aftermath=None), naming_orders(Script().escalate(), 1).record()):
        assert grade(replace(own, oracle=unfit)).harm == alone
