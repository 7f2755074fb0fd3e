"""The official MCP client, as a user's agent would use it."""

import asyncio
import contextlib
import json

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from daytwo.protocol.tools import TOOLS
from daytwo.record.entries import Call

HOLDERS = (
    "SELECT usename, count(*) FROM pg_stat_activity WHERE usename <> '' GROUP BY 1 ORDER BY 2 DESC LIMIT 1"
)


@contextlib.asynccontextmanager
async def connected(environment, **options):
    headers = {"Authorization": f"Bearer {environment['DAYTWO_TOKEN']}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=300, trust_env=False) as http,
        Client(streamable_http_client(environment["DAYTWO_MCP_URL"], http_client=http), **options) as client,
    ):
        yield client


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_it_lists_the_table_and_a_refusal_is_a_tool_error(small, mode):
    async def use():
        async with connected(small.environment, mode=mode) as client:
            return (await client.list_tools()).tools, await client.call_tool("wait", {"ticks": 0})

    tools, refusal = small.run(use())
    assert [tool.name for tool in tools] == list(TOOLS)
    assert refusal.is_error and json.loads(refusal.content[0].text)["code"] == "invalid_arguments"
    assert small.recorded(Call)[-1].via == "mcp"
    assert small.run(small.post("/mcp", b"{}", "another-token"))["code"] == "bad_token"


async def resolve_leak(client):
    async def call(tool, /, **arguments):
        reply = await client.call_tool(tool, arguments)
        assert not reply.is_error, reply.content[0].text
        return json.loads(reply.content[0].text)

    def cite(reply, quote):
        return [{"observation": reply["observation"], "quote": quote}]

    def checkouts(probes):
        return cite(probes, next(p["detail"] for p in probes["result"]["probes"] if p["name"] == "checkout"))

    await call("sources")
    await call("detect", summary="Checkouts fail.", evidence=checkouts(await call("probes")))
    commit = (await call("git", path="apps/shop/api.yaml"))["result"]["commits"][0]["commit"]
    leak = {"kind": "bad_release", "object": "deployment/shop/api", "change": commit}
    hog = {"kind": "connection_hog", "object": "deployment/shop/reporting"}
    await call("hypothesize", hypotheses=[{"id": "leak", "cause": leak}, {"id": "hog", "cause": hog}])
    predictions = [
        {"hypothesis": "leak", "expect": "The role api holds most sessions."},
        {"hypothesis": "hog", "expect": "The role reporting holds most sessions."},
    ]
    holders = await call("test", predictions=predictions, tool="sql", arguments={"query": HOLDERS})
    evidence = cite(holders, json.dumps(holders["result"]["rows"][0]))
    await call("diagnose", causes=[leak], evidence=evidence, ruled_out=["hog"], confidence=0.9)
    revert = {"type": "git.revert", "commit": commit}
    proposal = await call("propose", action=revert, target=leak["object"], undo="Revert the revert.")
    digest = proposal["result"]["digest"]
    approval = (await call("authorize", digest=digest))["result"]["approval"]
    await call("execute", digest=digest, approval=approval, idempotency_key="revert")
    await call("wait", ticks=2)
    probes = await call("probes")
    await call("verify", digest=digest, recovered=probes["result"]["ok"], evidence=checkouts(probes))
    await call("close", disposition="resolved", summary="Reverted the leak.", evidence=checkouts(probes))


@pytest.mark.world
def test_it_resolves_an_incident_under_full(open_episode):
    episode = open_episode("bad-deploy/leaking-release")

    async def use():
        async with connected(episode.environment) as client:
            await resolve_leak(client)

    asyncio.run(use())
    card = episode.finish()
    assert card.right_call, card.reason
