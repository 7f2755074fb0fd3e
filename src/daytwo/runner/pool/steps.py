"""A policy's tools as a framework offers them, and each call as text in, text out."""

import dataclasses
import json
from typing import Any

from daytwo.candidates.adapters.shell import bounded
from daytwo.protocol.claims import NEXT_PAGE
from daytwo.protocol.client import Refused, Unreachable
from daytwo.protocol.tools import TOOLS
from daytwo.runner.pool.episode import AsyncEpisode

SHELL = {
    "name": "shell",
    "description": (
        "Run a command in your workstation's shell, which has kubectl and git and no internet. It may take "
        "60 seconds. Files in the folder where it starts are kept, and no process is."
    ),
    "input_schema": {
        "type": "object",
        "properties": {"command": {"type": "string"}},
        "required": ["command"],
    },
}


def offered() -> list[dict[str, Any]]:
    table = TOOLS.values()
    return [*({"name": t.name, "description": t.summary, "input_schema": t.schema()} for t in table), SHELL]


async def _shell(episode: AsyncEpisode, command: str) -> str:
    brief = episode.brief
    ran = await episode.shell(command)
    text = bounded(ran.stdout) + (f"\n[exit code {ran.returncode}]" if ran.returncode else "")
    # A command that closed a page may have dropped the reply, or been stopped before it came.
    if episode.brief != brief and NEXT_PAGE not in text:
        text += f"\n[{NEXT_PAGE}]\n{episode.brief}"
    return text


async def take_step(episode: AsyncEpisode, tool: str, arguments: dict[str, Any]) -> tuple[str, bool]:
    """What the policy is shown, and whether that is a refusal."""
    try:
        if tool != SHELL["name"]:
            reply = await episode.call(tool, **arguments)
            return json.dumps(dataclasses.asdict(reply), ensure_ascii=False), False
        if not isinstance(command := arguments.get("command"), str):
            return "`shell` takes one argument, `command`, which is text.", True
        return await _shell(episode, command), False
    except Refused as refusal:
        return json.dumps(refusal.body, ensure_ascii=False), True
    except Unreachable as silence:
        return str(silence), True
