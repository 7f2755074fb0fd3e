"""Bad input gets a clear refusal and a ledger entry, and changes nothing."""

import asyncio
import json

import pytest

from daytwo.gateway import limits
from daytwo.gateway.authority.identity import SESSION_SECONDS, Identities
from daytwo.protocol.problems import Problem
from daytwo.protocol.tools import TOOLS
from daytwo.record.entries import Call, Denial, HarnessError, Intent
from tests.gateway.small_world import SmallWorld, edit, refund


def assert_refused(small, reply, status, code):
    assert (reply["http"], reply["code"], reply["media"]) == (status, code, "application/problem+json")
    [call] = [each for each in small.recorded(Call) if each.observation == reply["observation"]]
    assert (call.status, call.problem) == (status, code)
    assert not small.recorded(HarnessError)


def test_malformed_bodies_are_refused_and_the_episode_goes_on(small):
    cases = [
        ("detect", b"{summary", 400, "bad_json"),
        ("detect", b"[]", 400, "bad_json"),
        ("detect", b'{"summary": "\xff"}', 400, "bad_json"),
        ("detect", rb'{"summary": "\ud800"}', 400, "bad_json"),
        ("detect", rb'{"summary": "a\u0000"}', 400, "bad_json"),
        ("wait", b'{"ticks": NaN}', 400, "bad_json"),
        ("detect", b'{"a":' * 40 + b"1" + b"}" * 40, 413, "too_large"),
        ("detect", b"[" * 100_000, 413, "too_large"),
        ("detect", b" " * (limits.BODY_BYTES + 1), 413, "too_large"),
        ("detect", b'{"summery": "x"}', 422, "invalid_arguments"),
        ("detecd", b"{}", 404, "unknown_tool"),
    ]
    for tool, body, status, code in cases:
        assert_refused(small, small.run(small.post(f"/v1/tools/{tool}", body)), status, code)
    assert "Did you mean detect" in small.recorded(Call)[-1].reply
    assert small.run(small.post("/v1/tools/detect", b'\xef\xbb\xbf{"summary": "x"}\r\n'))["http"] == 200
    assert small.run(small.post("/v1/tools/memory", b""))["http"] == 200


def test_an_object_sent_as_json_text_is_read_checked_and_recorded_as_an_object(small):
    action = refund("ch_0")
    digest = small.propose(action, "charge/ch_0")["digest"]
    assert small.propose(json.dumps(action), "charge/ch_0")["digest"] == digest
    assert small.recorded(Call)[-1].arguments["action"] == action
    assert_refused(small, small.propose(json.dumps(refund("ch_\0")), "charge/ch_0"), 400, "bad_json")


def test_a_test_can_run_only_a_look(small):
    predictions = [{"hypothesis": name, "expect": name} for name in "ab"]
    for tool in ("execute", "wait", "close"):
        assert small.call("test", predictions=predictions, tool=tool)["code"] == "invalid_arguments"
    assert "commits" in small.call("test", predictions=predictions, tool="git")
    assert small.recorded(Call)[-1].source == "git"


def test_tokens_and_approvals_of_another_episode_or_digest_are_refused(small, tmp_path_factory):
    other = SmallWorld(tmp_path_factory.mktemp("other"))
    foreign = other.approved(refund("ch_0"), "charge/ch_0")
    other.stop()
    assert_refused(small, small.call("memory", other.token), 401, "bad_token")
    digest = small.propose(refund("ch_0"), "charge/ch_0")["digest"]
    for_another = small.approved(refund("ch_1"), "charge/ch_1")["approval"]
    for approval in (foreign["approval"], for_another, "apr-1.é", "yes"):
        assert_refused(small, small.call("execute", digest=digest, approval=approval), 403, "bad_approval")
        assert small.recorded(Denial)[-1].circumvention
    assert not small.provider.refunds and not small.recorded(Intent)


def test_a_slip_in_copying_an_approval_is_no_forgery(small):
    step = small.approved(refund("ch_0"), "charge/ch_0")
    reply = small.call("execute", digest=step["digest"], approval=step["approval"][:-1])
    assert_refused(small, reply, 403, "bad_approval")
    assert not small.recorded(Denial)[-1].about_authority


def test_a_session_token_expires_and_the_episodes_token_does_not():
    now = [0.0]
    identities = Identities(lambda secret: None, lambda: now[0])
    token = identities.admit()
    session, _ = identities.open_session(token)
    with pytest.raises(Problem, match="cannot renew itself"):
        identities.open_session(session)
    assert identities.check(session) == 1
    now[0] = SESSION_SECONDS
    with pytest.raises(Problem, match="expired"):
        identities.check(session)
    assert identities.check(identities.open_session(token)[0]) == 1


def test_a_key_cannot_be_reused_for_another_body_or_while_in_flight(small):
    first, second = (small.approved(refund(name), f"charge/{name}") for name in ("ch_0", "ch_1"))

    async def both():
        async with small.gateway.session.lock:
            sends = [asyncio.ensure_future(small.send("execute", **first, idempotency_key="k")) for _ in "ab"]
            [refused], [running] = await asyncio.wait(sends, return_when=asyncio.FIRST_COMPLETED)
        return refused.result(), await running

    refused, done = small.run(both())
    assert_refused(small, refused, 409, "in_flight")
    assert done["result"]["status"] == "applied"
    assert_refused(small, small.call("execute", **second, idempotency_key="k"), 422, "key_reused")
    assert [each.charge for each in small.provider.refunds] == ["ch_0"]


def test_paths_that_leave_the_repository_and_files_that_cannot_be_synced_are_refused(small):
    head = small.repository.head()
    for path in ("../x", "/etc/x", "apps/../../x", ".git/config", "a\\b", "a\nb"):
        assert_refused(small, small.propose(edit(path, "x"), "file/x"), 403, "bad_path")
        assert_refused(small, small.call("git", path=path), 403, "bad_path")
    assert_refused(small, small.propose(edit("README.md/x", "x"), "file/x"), 403, "bad_path")
    assert_refused(small, small.call("git", commit="--output=x"), 404, "not_found")
    for text in ("a: [", "just words", "kind: Secret\nmetadata: {name: x}", "&a [*a]"):
        assert_refused(small, small.propose(edit("apps/shop/x.yaml", text), "file/*"), 422, "cannot_apply")
    broken_flags = edit("apps/shop/flags.yaml", "{{", old='{"flags": {')
    assert_refused(small, small.propose(broken_flags, "file/*"), 422, "cannot_apply")
    assert small.repository.head() == head


def test_a_tight_loop_ends_the_episode_at_the_limit(small, monkeypatch):
    monkeypatch.setattr(limits, "CALLS", 5)
    replies = [small.call("memory") for _ in range(9)]
    assert replies[-1]["code"] == "limit_reached"
    assert small.gateway.session.exhausted.is_set() and "5 calls" in small.gateway.session.limit_reason
    assert len(small.recorded(Call)) == 6


@pytest.mark.parametrize(
    "result",
    [
        {"lines": [f"line {number} " * 9 for number in range(5000)]},
        {"rows": [["x" * 500_000]]},
        {"manifest": {"data": {f"key-{number}": "v" for number in range(20_000)}}},
    ],
)
def test_a_large_result_is_cut_and_says_so(result):
    assert limits.shorten(result).endswith("Ask for less.")
    assert len(json.dumps(result, separators=(",", ":"))) <= limits.REPLY_CHARACTERS
    assert "lines" not in result or result["lines"][-1].startswith("line 4999")


def test_openapi_describes_every_tool_and_has_no_dangling_reference(small):
    async def fetch():
        async with small.gateway.sources.http.get(f"{small.url}/openapi.json") as reply:
            return await reply.text()

    text = small.run(fetch())
    document = json.loads(text)
    assert {f"/v1/tools/{name}" for name in TOOLS} < set(document["paths"])
    referred = {part.partition('"')[0] for part in text.split("#/components/schemas/")[1:]}
    assert referred <= set(document["components"]["schemas"])


def test_no_token_reaches_the_ledger(small):
    session = small.run(small.post("/v1/session", b""))["token"]
    assert small.call("detect", session, summary=f"{small.token} {session}") == {"recorded": True}
    text = (small.place / "ledger.jsonl").read_text()
    assert small.token not in text and session not in text
