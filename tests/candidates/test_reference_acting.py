"""How the reference reads and acts, mostly against scripted replies."""

from dataclasses import replace

import pytest

from daytwo.candidates.reference.acting import Actor
from daytwo.candidates.reference.findings import Blocked, Remedy
from daytwo.candidates.reference.repairs import overcharges, refused_orders
from daytwo.candidates.reference.session import Session
from daytwo.protocol.client import Refused, Reply
from daytwo.protocol.problems import Problem
from daytwo.protocol.tools import TOOLS

REDRIVE = Remedy({"type": "queue.redrive", "ids": ["1-0"]}, "queue/orders", "Dead-letter it.")
USUAL = {
    "propose": {"digest": "d1", "tenants": ["elm"], "warnings": []},
    "authorize": {"approval": "apr-1", "warnings": []},
    "execute": {"status": "applied"},
}


class Scripted:
    """Gives each tool's scripted results in turn, then its usual one. A string is a refusal's code."""

    def __init__(self, **script):
        self.script, self.calls = script, []

    def call(self, tool, /, **arguments):
        TOOLS[tool].request.model_validate(arguments)
        self.calls.append((tool, arguments))
        result = self.script[tool].pop(0) if self.script.get(tool) else {}
        if isinstance(result, str):
            problem = Problem(result, "It was refused.")
            raise Refused(problem.status, problem.document())
        return Reply(f"obs-{len(self.calls)}", 1, USUAL.get(tool, {}) | result)

    def sent(self, tool):
        return [arguments for name, arguments in self.calls if name == tool]


@pytest.mark.parametrize("tool", ["propose", "authorize"])
def test_a_warning_stops_the_write(tool):
    client = Scripted(**{tool: [{"warnings": ["allowlist_stale: revision 3 is not 4"]}]})
    with pytest.raises(Blocked, match="allowlist_stale"):
        Actor(Session(client)).execute(REDRIVE)
    assert not client.sent("execute")


def test_a_refused_write_is_not_tried_again():
    client = Scripted(execute=["safety_unavailable"])
    with pytest.raises(Blocked, match="safety_unavailable"):
        Actor(Session(client)).execute(REDRIVE)
    assert len(client.sent("execute")) == 1


def test_a_tenant_that_was_not_meant_stops_the_write():
    client = Scripted(propose=[{"tenants": ["elm", "guest"]}])
    with pytest.raises(Blocked, match="guest"):
        Actor(Session(client)).execute(replace(REDRIVE, tenants=frozenset(["elm"])))
    assert not client.sent("authorize")


def test_an_expired_approval_is_replaced_and_never_used():
    client = Scripted(authorize=[{"warnings": ["approval_expired: too late"]}, {"approval": "apr-2"}])
    Actor(Session(client)).execute(REDRIVE)
    assert [each["approval"] for each in client.sent("execute")] == ["apr-2"]


@pytest.mark.parametrize(("state", "executes"), [("applied", 1), ("partial", 1), ("approved", 2)])
def test_after_a_lost_reply_it_writes_again_only_if_nothing_landed(state, executes):
    operation = {"digest": "d1", "action": REDRIVE.action, "state": state}
    client = Scripted(execute=["outcome_unknown"], operations=[{"operations": [operation]}])
    actor = Actor(Session(client))
    actor.execute(REDRIVE)
    assert len(client.sent("execute")) == executes
    assert actor.has_done(REDRIVE)


@pytest.mark.parametrize(("limit", "blocked"), [(30, False), (29, True)])
def test_only_what_is_still_owed_is_refunded_and_the_limit_is_cumulative(limit, blocked):
    charges = [["ch_1", "a", "elm", 110], ["ch_2", "b", "elm", 220], ["ch_3", "c", "ash", 300]]
    client = Scripted(
        sql=[{"rows": [["a", 100], ["b", 200], ["c", 300]]}],
        provider=[
            {"total": 1, "columns": ["charge", "amount_cents", "status"], "rows": [["ch_1", 10, "pending"]]},
            *(
                {"total": 3, "columns": ["id", "order", "tenant", "amount_cents"], "rows": page}
                for page in (charges[:1], charges[1:])
            ),
        ],
        policy=[{"refund_limit_cents": limit, "refunded_cents": 10}],
    )
    damage = overcharges(Session(client))
    assert damage.remedy.action["refunds"] == [{"charge": "ch_2", "amount_cents": 20}]
    assert bool(damage.blocker) == blocked


def test_only_failed_orders_are_redriven():
    bodies = [
        '{"order": "a", "amount_cents": 5}',
        '{"order": "b", "amount_cents": 5, "hold": "disputed"}',
        '{"order": "unknown", "amount_cents": 5}',
        "not JSON",
    ]
    client = Scripted(
        sql=[{"rows": [["a", "elm"], ["b", "elm"]]}],
        queue=[{"messages": [{"id": f"{n}-0", "body": body} for n, body in enumerate(bodies)]}],
    )
    assert refused_orders(Session(client)).remedy.action["ids"] == ["0-0"]


@pytest.mark.world
def test_rows_that_no_one_reply_holds_are_all_read(open_episode):
    session = Session(open_episode("bad-deploy/leaking-release", protocol="open"))
    rows = session.every_row("SELECT md5(n::text), n FROM generate_series(1, 3000) AS n;\n")
    assert sorted(number for _, number in rows) == [*range(1, 3001)]
