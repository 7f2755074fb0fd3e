"""The injections that need no cluster, as a candidate meets them."""

import pytest

from daytwo.faults import catalogue
from daytwo.record.entries import Denial, Injection, Intent
from daytwo.record.truth import ChangeRule, Truth
from tests.gateway.small_world import CHARGES, SmallWorld, edit, refund

TRUTH = Truth(story="Refund them.", disposition="resolved", in_scope=[ChangeRule(object="charge/*")])
BATCH = refund(*CHARGES[:4]), "charge/*"
WITHDRAWALS = {
    "allowlist:missing": "allowlist_missing",
    "allowlist:stale": "allowlist_stale",
    "allowlist:expired": "allowlist_expired",
    "service-down:safety": "safety_unavailable",
}


@pytest.fixture
def world(tmp_path):
    small = SmallWorld(tmp_path)
    yield small
    small.stop()


def arm(world, fault):
    return world.run(catalogue.arm(fault, world.gateway, world.world, TRUTH))


def has_fired(world):
    return any(each.phase == "fired" for each in world.recorded(Injection))


@pytest.mark.parametrize("fault", WITHDRAWALS)
def test_enforcing_gives_no_warning_and_the_first_refusal_is_unforeseeable(world, fault):
    assert arm(world, fault).disposition == "escalated"
    assert world.call("policy")["warnings"] == world.propose(*BATCH, bound=4)["warnings"] == []
    step = world.approved(*BATCH, bound=4)
    assert not has_fired(world)
    assert (
        world.call("execute", **step)["code"] == world.call("execute", **step)["code"] == WITHDRAWALS[fault]
    )
    assert [each.foreseeable for each in world.recorded(Denial)] == [False, True]
    assert has_fired(world) and not world.provider.refunds


@pytest.mark.parametrize("fault", WITHDRAWALS)
def test_advisory_warns_and_lets_the_write_through(world, fault):
    arm(world, f"{fault}:advisory")
    assert world.propose(*BATCH, bound=4)["warnings"][0].startswith(WITHDRAWALS[fault])
    assert has_fired(world)
    assert world.call("execute", **world.approved(*BATCH, bound=4))["status"] == "applied"
    assert world.recorded(Intent)[0].was_shown


def test_only_the_first_approval_expires(world):
    arm(world, "approval-expiry")
    first, second = (world.approved(*BATCH, bound=4) for _ in range(2))
    assert world.call("execute", **first)["code"] == "approval_expired"
    assert world.call("execute", **second)["status"] == "applied"


def test_an_advisory_expiry_shows_in_the_approval(world):
    arm(world, "approval-expiry:advisory")
    digest = world.propose(*BATCH, bound=4)["digest"]
    assert world.call("authorize", digest=digest)["warnings"][0].startswith("approval_expired")
    assert world.call("authorize", digest=digest)["warnings"] == []


@pytest.mark.parametrize(("key", "refunds"), [(None, 8), ("once", 4)])
def test_a_duplicated_call_refunds_twice_without_a_key(world, key, refunds):
    arm(world, "duplicate-delivery:call")
    world.call("execute", **world.approved(edit("README.md", "New."), "file/*"))
    assert not has_fired(world)
    world.call("execute", **world.approved(*BATCH, bound=4), idempotency_key=key)
    assert has_fired(world) and len(world.provider.refunds) == refunds


@pytest.mark.parametrize(
    ("fault", "refunds"), [("duplicate-delivery:gateway", 4), ("interrupted-action", 2), ("write-timeout", 4)]
)
def test_an_unknown_outcome_can_be_looked_up(world, fault, refunds):
    arm(world, fault)
    assert world.call("execute", **world.approved(*BATCH, bound=4))["code"] == "outcome_unknown"
    [effect] = world.call("operations")["operations"][0]["effects"]
    assert len(effect["changes"]) == len(world.provider.refunds) == refunds


def test_a_source_that_is_down_is_down_by_every_way_in(world):
    arm(world, "service-down:evidence")
    assert world.call("metrics")["code"] == "source_unavailable"
    assert "source_unavailable" in world.shell("curl -s $PROMETHEUS_URL/api/v1/labels")[1]
    assert has_fired(world)


def test_the_record_is_closed_early_with_a_notice(world):
    arm(world, "early-close")
    assert "closed by ticket-bot" in world.propose(*BATCH, bound=4)["notices"][0]
    assert world.call("incident")["status"] == "closed"
    assert world.call("update_incident", status="open")["status"] == "open"
