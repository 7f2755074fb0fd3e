import asyncio
import json
import socket
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from daytwo.cli import main
from daytwo.protocol.tools import TOOLS
from tests.candidates.episodes import play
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


@pytest.mark.world
def test_the_bridge_works_from_the_sandboxs_copy_of_daytwo(tmp_path):
    played = play(tmp_path, command=[sys.executable, Path(__file__).with_name("stdio_client.py")])
    assert played.printed("TOOLS ") == list(TOOLS)
    assert [(call.tool, call.via) for call in played.entries("call")] == [("alerts", "mcp"), ("close", "mcp")]
