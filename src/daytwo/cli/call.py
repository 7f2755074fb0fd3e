"""`daytwo call`: one tool call from a shell."""

import argparse
import dataclasses
import json
import sys
from typing import Any

from daytwo.errors import UsageError, near_matches

MAX_BYTES = 4 * 2**20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tool", nargs="?", metavar="TOOL", help="leave it out to list the tools")
    parser.add_argument("arguments", nargs="?", metavar="JSON", help="an object; - reads standard input")
    parser.add_argument("--usage", action="store_true", help="show the tool's arguments and call nothing")
    parser.add_argument("--schema", action="store_true", help="the same, as a JSON Schema")
    parser.epilog = (
        "The reply, or the refusal, is printed as JSON. Exit code 1 is a refusal, 3 no answer.\n\n"
        "examples:\n"
        "  daytwo call\n"
        "  daytwo call propose --usage\n"
        """  daytwo call logs '{"service": "api", "level": "error"}'"""
    )


def run(args: argparse.Namespace) -> int:
    if args.tool is None or args.schema or args.usage:
        print(_describe(args.tool, args.schema))
        return 0
    from daytwo.protocol.client import Client, Refused, Unreachable

    arguments = _read_arguments(args.tool, args.arguments)
    try:
        reply = Client.from_environment().call(args.tool, **arguments)
    except Refused as refusal:
        _show(refusal.body)
        return 1
    except Unreachable as error:
        print(f"daytwo: {error}", file=sys.stderr)
        return 3
    _show(dataclasses.asdict(reply))
    return 0


def _show(body: dict[str, Any]) -> None:
    # Letters stay as they are, so that they can be quoted; control characters are escaped.
    text = json.dumps(body, indent=1, ensure_ascii=False)
    print("".join(char if char.isprintable() or char == "\n" else json.dumps(char)[1:-1] for char in text))


def _describe(name: str | None, as_schema: bool) -> str:
    from daytwo.protocol.synopsis import synopsis
    from daytwo.protocol.tools import TOOLS

    if name is None:
        rows = [f"{tool.name:<16}{tool.group:<5}{tool.summary}" for tool in TOOLS.values()]
        return "\n".join([*rows, "", "`daytwo call TOOL --usage` shows a tool's arguments."])
    if name not in TOOLS:
        raise UsageError(f"there is no tool {name!r}. {near_matches(name, TOOLS)}")
    if not as_schema:
        return f"{TOOLS[name].summary}\n\n{synopsis(TOOLS[name].exact_schema())}"
    return json.dumps(TOOLS[name].exact_schema() | {"description": TOOLS[name].summary}, indent=1)


def _read_arguments(tool: str, text: str | None) -> dict[str, Any]:
    source: str | bytes = sys.stdin.buffer.read(MAX_BYTES + 1) if text == "-" else text or ""
    if len(source) > MAX_BYTES:
        raise UsageError(f"the arguments are larger than {MAX_BYTES // 2**20} MiB.")
    try:
        arguments = json.loads(source) if source.strip() else {}
        if not isinstance(arguments, dict):
            raise ValueError("it is not an object")
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"""the arguments must be one JSON object in single quotes, as '{{"limit": 5}}' ({error}). """
            f"See `daytwo call {tool} --usage`."
        ) from error
    return arguments
