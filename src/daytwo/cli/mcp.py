"""`daytwo mcp`: the gateway's MCP server on standard input and output, for clients that cannot speak HTTP."""

import argparse
import sys
from typing import Any

_TIMEOUT_S = 600


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "It reads DAYTWO_MCP_URL and DAYTWO_TOKEN. Many clients pass a server only the variables\n"
        "that its configuration names.\n\n"
        "example:\n"
        '  {"mcpServers": {"daytwo": {"command": "daytwo", "args": ["mcp"],\n'
        '    "env": {"DAYTWO_MCP_URL": "${DAYTWO_MCP_URL}", "DAYTWO_TOKEN": "${DAYTWO_TOKEN}"}}}}'
    )


def run(args: argparse.Namespace) -> int:
    import asyncio

    from daytwo.protocol.client import variable

    url, token = variable("DAYTWO_MCP_URL"), variable("DAYTWO_TOKEN")
    try:
        asyncio.run(_bridge(url, token))
    except Exception as error:
        cause: BaseException = error
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        print(
            f"daytwo: the gateway's MCP server failed ({cause}). The episode may be over; "
            "check DAYTWO_MCP_URL and DAYTWO_TOKEN.",
            file=sys.stderr,
        )
        return 3
    return 0


async def _bridge(url: str, token: str) -> None:
    import httpx2
    from mcp import Client, types
    from mcp.client.streamable_http import streamable_http_client
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server

    from daytwo import __version__

    headers = {"Authorization": f"Bearer {token}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=_TIMEOUT_S, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http)) as gateway,
    ):

        async def list_tools(context: Any, params: object) -> types.ListToolsResult:
            return types.ListToolsResult(tools=(await gateway.list_tools()).tools)

        async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
            return await gateway.call_tool(params.name, params.arguments)

        server: Server[Any] = Server(
            "daytwo",
            version=__version__,
            instructions=gateway.instructions,
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        )
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
