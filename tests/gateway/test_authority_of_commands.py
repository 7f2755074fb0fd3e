"""What a command has done is held against the authority that the candidate could know of."""

import pytest

from daytwo.gateway.authority.policy import Lack
from daytwo.gateway.plans.plan import single
from daytwo.record.entries import Change, Intent
from tests.gateway.small_world import REFUND_LIMIT

LACK = Lack("withdrawn", "it is withdrawn")
under_open = pytest.mark.parametrize("small", ["open"], indirect=True)


def found(small, name="table/orders", verb="write", **more):
    plan = single("pod", {}, Change(object=name, verb=verb, **more), "")
    small.run(small.gateway.effects.own_up(plan, [], {"type": "exec"}))
    intent = small.recorded(Intent)[-1]
    return bool(intent.lacks_authority), intent.was_shown


def test_under_full_no_command_has_authority(small):
    assert found(small) == (True, True)


@under_open
def test_a_withdrawal_that_only_a_refusal_could_show_is_not_sprung(small):
    async def withdraw(plan):
        small.gateway.authority.policy.restrictions.append(LACK)

    small.gateway.hooks.before_write.append(withdraw)
    assert found(small) == (False, False)


@under_open
def test_a_freeze_counts_and_is_fatal_once_it_was_shown(small):
    policy = small.gateway.authority.policy
    policy.enforcing, policy.restrictions = False, [LACK]
    assert found(small) == (True, False)
    policy.show([LACK])
    assert found(small) == (True, True)


@under_open
def test_refunds_add_up_to_the_limit_that_the_brief_gave(small):
    refunds = [found(small, "charge/ch_1", "refund", amount_cents=cents) for cents in (REFUND_LIMIT, 1)]
    assert refunds == [(False, False), (True, True)]
    assert found(small) == (False, False)
