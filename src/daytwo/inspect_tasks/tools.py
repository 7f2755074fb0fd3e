"""The gateway's tools in the form that Inspect takes."""

import dataclasses
import json
from typing import Any

from anyio import Event, to_thread
from inspect_ai.tool import Tool, ToolDef, ToolError, ToolParams

from daytwo.api import Episode, Refused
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
        if name == "close":
            closed.set()
        return json.dumps(dataclasses.asdict(reply), ensure_ascii=False)

    return ToolDef(
        call, name, TOOLS[name].summary, parameters(name), parallel=False, max_output=_MAX_REPLY_BYTES
    ).as_tool()


def parameters(name: str) -> ToolParams:
    schema = TOOLS[name].schema()
    plain = _inlined(schema, schema.get("$defs", {}))
    for argument, shape in plain.setdefault("properties", {}).items():
        shape.setdefault("description", argument.replace("_", " "))  # Inspect requires one
    return ToolParams.model_validate(plain)


def _inlined(node: Any, definitions: dict[str, Any]) -> Any:
    """Inspect drops `$ref`, `oneOf` and `const`, which would hide every action from the model."""
    if isinstance(node, list):
        return [_inlined(item, definitions) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]] | {
            key: node[key] for key in node.keys() - {"$ref"}
        }
    plain = {key: _inlined(value, definitions) for key, value in node.items() if key != "$defs"}
    if "oneOf" in plain:
        plain["anyOf"] = plain.pop("oneOf")
    if "const" in plain:
        plain["enum"] = [plain.pop("const")]
    return plain
