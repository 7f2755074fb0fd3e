"""Sequences, caches and a follower's queue, which only a company has."""

import pytest

from daytwo.api import Refused
from daytwo.incidents.generator import scenarios
from daytwo.record import folder
from daytwo.record.audit import mismatches
from daytwo.record.entries import Effect

pytestmark = [pytest.mark.world, pytest.mark.long]


@pytest.fixture(scope="module")
def name():
    names = (each for each in scenarios.draw_ids(1, "test", 1, only="scanner") if each.cause == "scanner")
    return next(each for each in names if of(each).shaped("follower") and of(each).the("accounts").caching)


@pytest.fixture(scope="module")
def episode(open_shared_episode, name):
    return open_shared_episode(str(name))


@pytest.fixture
def follower(name):
    return of(name).the("follower")


def of(name):
    return scenarios.company_of(name.level, name.seed)


def propose(episode, kind, **fields):
    return episode.call("propose", action={"type": kind, **fields}, target="*", bound=9, undo="-").result


def act(episode, kind, **fields):
    digest = propose(episode, kind, **fields)["digest"]
    approval = episode.call("authorize", digest=digest).result["approval"]
    assert episode.call("execute", digest=digest, approval=approval).result["status"] == "applied"


def test_a_dry_run_moves_no_sequence(episode, follower):
    sequence, read = f"{follower.table}_id_seq", "SELECT data_type::text, last_value FROM pg_sequences"
    before = episode.call("sql", query=read).result["rows"]
    assert (
        "integer -> bigint" in propose(episode, "db.sequence", object=sequence, widen=True, restart=7)["diff"]
    )
    with pytest.raises(Refused, match="cannot be greater than MAXVALUE"):
        propose(episode, "db.sequence", object=sequence, restart=2**40)
    assert episode.call("sql", query=read).result["rows"] == before


def test_a_widened_sequence_fills_its_column_with_large_numbers(episode, follower):
    act(episode, "db.sequence", object=f"sequence/{follower.table}_id_seq", widen=True, restart=2**40)
    assert episode.call("sql", query=f"SELECT max(id) FROM {follower.table}").result["rows"][0][0] > 2**40


def test_no_glob_reaches_a_queue(episode, follower, name):
    assert not propose(episode, "cache.delete", keys=["orders*", follower.queue])["changes"]
    assert {each["object"][:6] for each in propose(episode, "cache.delete", keys=["*"])["changes"]} == {
        "cache/"
    }
    act(episode, "cache.delete", keys=[f"{of(name).the('accounts')}:*"])


def test_a_followers_message_goes_to_its_own_dead_letters(episode, follower):
    act(episode, "queue.publish", queue=follower.queue, bodies=["no order"])
    stuck = episode.call("queue", queue=follower.queue).result["messages"][0]
    act(episode, "queue.dead_letter", queue=follower.queue, ids=[stuck["id"]])
    others = episode.call("queue").result["others"]
    assert {name: length for name, length in others.items() if length} == {f"{follower.queue}-dead": 1}


def test_each_effect_is_witnessed_and_in_an_audit(episode, follower, name):
    episode.finish()
    record = folder.read_record(episode.folder)
    assert mismatches(record.entries, record.aftermath.audit) == []
    edits = [edit for each in record.entries if isinstance(each.body, Effect) for edit in each.body.edits]
    assert {edit.field for edit in edits if edit.object.startswith("sequence/")} >= {"type", "next"}
    assert {f"cache/{of(name).the('accounts')}", f"queue/{follower.queue}-dead"} < {
        edit.object for edit in edits
    }
