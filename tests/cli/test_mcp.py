import asyncio
import json
import socket
import sys

from mcp import Client, StdioServerParameters

from daytwo.cli import main
from daytwo.protocol.tools import TOOLS
from tests.candidates.stand_in_gateway import StandInGateway


def test_the_official_client_lists_and_calls_tools_through_the_bridge():
    async def use(variables):
        bridge = StdioServerParameters(command=sys.executable, args=["-m", "daytwo", "mcp"], env=variables)
        async with Client(bridge, mode="legacy") as client:
            listed = await client.list_tools()
            return (
                listed.tools,
                await client.call_tool("alerts"),
                await client.call_tool("wait", {"ticks": 0}),
            )

    with StandInGateway(alerts=["HighErrorRate"]) as gateway:
        tools, answered, refused = asyncio.run(use(gateway.variables))
    assert [tool.name for tool in tools] == list(TOOLS)
    assert json.loads(answered.content[0].text)["result"] == ["HighErrorRate"] and not answered.is_error
    assert refused.is_error and "invalid_arguments" in refused.content[0].text


def test_a_gateway_that_is_gone_is_named(monkeypatch, capsys):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        monkeypatch.setenv("DAYTWO_MCP_URL", f"http://127.0.0.1:{reserved.getsockname()[1]}/mcp")
        monkeypatch.setenv("DAYTWO_TOKEN", "token")
        assert main(["mcp"]) == 3
    assert "may be over" in capsys.readouterr().err
