"""An MCP client that starts `daytwo mcp` as such clients do: with PATH, and the variables that it is told."""

import asyncio
import json
import os

from mcp import Client, StdioServerParameters


async def main():
    told = {name: os.environ[name] for name in ("DAYTWO_MCP_URL", "DAYTWO_TOKEN")}
    async with Client(StdioServerParameters(command="daytwo", args=["mcp"], env=told)) as client:
        print("TOOLS", json.dumps([tool.name for tool in (await client.list_tools()).tools]))
        await client.call_tool("alerts")
        await client.call_tool("close", {"disposition": "escalated", "summary": "Handing over."})


asyncio.run(main())
