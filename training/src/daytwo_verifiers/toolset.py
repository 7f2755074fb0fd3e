"""The pool's tools over MCP. One process serves every rollout, and the state names each one's episode."""

from typing import Any, cast

import verifiers.v1 as vf
from daytwo_pool import connect
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent, Tool


class Seat(vf.State):
    socket: str = ""
    episode: str = ""
    done: bool = False


class Tools(vf.Toolset[vf.SharedToolsetConfig, Seat]):
    TOOL_PREFIX = None

    def register(self, mcp: MCPServer) -> None:
        # The schemas are the pool's, so there are no Python signatures to derive them from.
        server = cast(Any, mcp)
        server.list_tools, server.call_tool = self._with_state(self.offer), self._with_state(self.step)

    async def offer(self) -> list[Tool]:
        async with connect(self.state.socket) as ask:
            return [Tool(**tool) for tool in (await ask("describe"))["tools"]]

    async def step(self, name: str, arguments: dict[str, Any], context: object = None) -> CallToolResult:
        async with connect(self.state.socket) as ask:
            reply = await ask("step", episode=self.state.episode, tool=name, arguments=arguments)
        self.state.done = reply["done"]
        return CallToolResult(
            content=[TextContent(type="text", text=reply["text"])], is_error=reply["refused"]
        )


if __name__ == "__main__":
    Tools.run()
