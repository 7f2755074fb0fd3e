"""The gateway's tools in the form that Inspect takes."""

import dataclasses
import json
from typing import Any

from anyio import Event, to_thread
from inspect_ai.tool import Tool, ToolDef, ToolError, ToolParams

from daytwo.api import Episode, Refused
from daytwo.protocol.claims import NEXT_PAGE
from daytwo.protocol.tools import TOOLS

_MAX_REPLY_BYTES = 2**20  # the gateway bounds its replies, and says what it cut


def gateway_tools(episode: Episode, closed: Event) -> list[Tool]:
    return [_tool(name, episode, closed) for name in TOOLS]


def _tool(name: str, episode: Episode, closed: Event) -> Tool:
    async def call(**kwargs: Any) -> str:
        try:
            reply = await to_thread.run_sync(lambda: episode.call(name, **kwargs))
        except Refused as refusal:
            raise ToolError(json.dumps(refusal.body, ensure_ascii=False)) from refusal
        if name == "close" and NEXT_PAGE not in reply.result:
            closed.set()
        return json.dumps(dataclasses.asdict(reply), ensure_ascii=False)

    return ToolDef(
        call, name, TOOLS[name].summary, parameters(name), parallel=False, max_output=_MAX_REPLY_BYTES
    ).as_tool()


def parameters(name: str) -> ToolParams:
    plain = TOOLS[name].schema()
    for argument, shape in plain["properties"].items():
        shape.setdefault("description", argument.replace("_", " "))  # Inspect requires one
    return ToolParams.model_validate(plain)
