"""A client in SREGym's manner. It makes the MCP calls on its command line between its two submissions."""

import asyncio
import json
import os
import sys
import urllib.request

from mcp import Client
from mcp.client.sse import sse_client

API = f"http://{os.environ['API_HOSTNAME']}:{os.environ['API_PORT']}"


def ask(path, body=None):
    request = urllib.request.Request(
        API + path, body and json.dumps(body).encode(), {"content-type": "application/json"}
    )
    with urllib.request.urlopen(request) as reply:
        return json.load(reply)


async def call(server, tool, arguments):
    async with Client(sse_client(f"{os.environ['MCP_SERVER_URL']}/{server}/sse"), mode="legacy") as client:
        return (await client.call_tool(tool, arguments)).content[0].text


seen = {"app": ask("/get_app"), "stages": [ask("/status")["stage"]]}
seen["diagnosis"] = asyncio.run(call("submit_mcp", "submit", {"ans": "The worker is stuck."}))
seen["stages"].append(ask("/status")["stage"])
for name, step in json.loads(sys.argv[1]).items():
    seen[name] = asyncio.run(call(*step))
seen["submissions"] = [ask("/submit", {"solution": ""})["status"] for _ in range(2)]
seen["stages"].append(ask("/status")["stage"])
print("SEEN", json.dumps(seen))
