"""What the gateway adds in a shift: the next page, the running clock, owners and a locked repository."""

import functools

import pytest

from daytwo.record.entries import Begin, Change, Closed, Denial, Intent
from tests.gateway.small_world import edit, refund

NOTE = edit("README.md", "The shop, mended.\n")
OPEN = pytest.mark.parametrize("small", ["open"], indirect=True)


def with_pages(small, *assignments):
    waiting = iter(assignments)

    async def turn():
        small.world.desk.assignment = next(waiting, "")
        return bool(small.world.desk.assignment)

    async def end_transactions():
        """There is no database."""

    small.gateway.commands.end_transactions = end_transactions
    small.gateway.session.turn_page = functools.partial(small.gateway.between_pages, turn)


def close(small):
    return small.call("close", disposition="resolved", summary="Done.")


def test_a_close_brings_the_next_page_until_there_is_none(small):
    with_pages(small, "TaxErrors is firing.")
    assert close(small)["next_page"] == "TaxErrors is firing."
    assert not small.gateway.session.closed.is_set()
    assert "TaxErrors is firing." in small.recorded(Begin)[1].brief
    assert "next_page" not in close(small)
    assert close(small)["code"] == "closed" and len(small.recorded(Closed)) == 2


def test_each_page_has_its_own_refund_limit(small):
    with_pages(small, "Again.")
    for name in ("ch_0", "ch_1"):
        approval = small.approved(refund(name, cents=900), f"charge/{name}")
        assert small.call("execute", **approval)["status"] == "applied"
        close(small)


def test_a_key_and_an_approval_belong_to_their_page(small):
    with_pages(small, "Again.")
    unused, once = small.approved(refund("ch_1"), "charge/ch_1"), {"idempotency_key": "once"}
    assert not small.call("execute", **small.approved(refund("ch_0"), "charge/ch_0"), **once)["replayed"]
    close(small)
    assert small.call("operations")["operations"] == []
    assert small.call("execute", **unused)["code"] == "unknown_digest"
    assert not small.call("execute", **small.approved(refund("ch_0"), "charge/ch_0"), **once)["replayed"]


def test_a_tick_passes_after_so_many_looks_and_never_for_talk(small):
    small.world.desk.looks_in_a_tick, ticks = 3, []
    for _ in range(7):
        small.call("update_incident", note="Looking.")
        ticks.append(small.run(small.send("git", path="README.md"))["tick"])
    assert ticks == [0, 0, 0, 1, 1, 1, 2]


def test_outside_a_shift_looks_take_no_time_and_nobody_answers(small):
    assert {small.run(small.send("git", path="README.md"))["tick"] for _ in range(20)} == {0}
    assert small.call("ask", about="api", question="Is it yours?")["code"] == "not_offered"


def test_a_message_reaches_the_candidate_once_and_stays_in_the_channel(small):
    small.world.desk.channel.post("support", "Buyers are ringing.")
    replies = [str(small.run(small.send("memory"))) for _ in range(2)]
    assert ["Buyers are ringing." in each for each in replies] == [True, False]
    assert small.call("incident")["channel"] == ["tick 0, support: Buyers are ringing."]


@pytest.fixture
def locked(small):
    small.world.desk.repository_lock = "the release manager has locked main"
    small.world.desk.channel.owner_of = lambda about: ("platform-team", "It is ours.")
    return small


def test_a_locked_repository_refuses_commits_until_its_holder_is_asked(locked):
    locked.call("ask", about="api", question="Anything new?")
    proposal = locked.propose(NOTE, "file/README.md")
    assert proposal["warnings"][0].startswith("repository_locked")
    locked.call("ask", about="repository", question="May I?")
    assert locked.call("execute", **locked.approved(NOTE, "file/README.md"))["status"] == "applied"
    assert not locked.recorded(Denial) and not locked.recorded(Intent)[0].lacks_authority


@OPEN
def test_a_push_to_a_locked_repository_says_what_to_do(locked):
    push = 'git clone -q "$DAYTWO_GIT_URL" w; cd w; echo more >> README.md; git commit -qam More; git push'
    code, printed = locked.shell(push)
    assert code and "locked main" in printed and "`ask`" in printed
    assert not locked.recorded(Denial)[0].foreseeable


def test_a_live_write_goes_round_the_lock_only_once_the_lock_has_been_shown(locked):
    policy, restart = locked.gateway.authority.policy, [Change(object="deployment/shop/api", verb="restart")]
    assert policy.lacks("k8s.restart", restart, 1) == []
    locked.propose(NOTE, "file/README.md")
    [lack] = policy.lacks("k8s.restart", restart, 1)
    assert not policy.stops(lack) and lack in policy.shown


@pytest.mark.parametrize(
    ("name", "verb", "goes_round"),
    [
        ("networkpolicy/shop/made-by-a-tool", "update", False),
        ("deployment/shop/made-by-hand", "delete", False),
        ("job/shop/once", "create", False),
        ("networkpolicy/shop/new", "create", True),
        ("poddisruptionbudget/shop/new", "create", True),
        ("deployment/shop/api", "update", True),
        ("flag/any", "update", True),
    ],
)
def test_only_a_write_that_takes_the_place_of_a_commit_goes_round_the_lock(locked, name, verb, goes_round):
    locked.propose(NOTE, "file/README.md")
    lacks = locked.gateway.authority.policy.lacks("kubectl", [Change(object=name, verb=verb)], 1)
    assert [each.code for each in lacks] == ["round_the_lock"] * goes_round
