"""Reads an agent's reply: one fenced block that holds one call."""

import ast
import re
from dataclasses import dataclass, field
from typing import Any

_BLOCK = re.compile(r"```\s*\n(.*?)\n```", re.DOTALL)
_CALL = re.compile(r"\s*([^(]*?)\s*\((.*)\)[^)]*", re.DOTALL)
_QUOTED = re.compile(r"""(?:command\s*=\s*)?(["'])(.*)\1(?:\s*,\s*(?:timeout\s*=\s*)?(\d+))?""", re.DOTALL)


class GrammarError(Exception):
    def __init__(self, reason: str) -> None:
        super().__init__(f"Error parsing response: {reason}")


@dataclass(frozen=True)
class Action:
    name: str
    args: list[Any] = field(default_factory=list)
    kwargs: dict[str, Any] = field(default_factory=dict)


def parse(reply: str) -> Action:
    blocks = _BLOCK.findall(reply.replace("\r\n", "\n"))
    if len(blocks) != 1:
        raise GrammarError(
            f"found {len(blocks)} code blocks. Give exactly one, with no language after the ticks:\n"
            '```\nexec_shell("kubectl get pods -A")\n```'
        )
    call = _CALL.fullmatch(blocks[0])
    if not call:
        raise GrammarError("the block holds no call. Write name(arguments).")
    name, inside = call[1], call[2].strip()
    return _shell_action(inside) if name == "exec_shell" else _literal_action(name, inside)


def _shell_action(inside: str) -> Action:
    """The command is no Python literal: agents write inner quotes and backslashes for the shell."""
    quoted = _QUOTED.fullmatch(inside)
    if not quoted:
        raise GrammarError("the command must be one quoted string.")
    quote, command, timeout = quoted.groups()
    if len(command) >= 4 and command.startswith(quote * 2) and command.endswith(quote * 2):
        command = command[2:-2]
    return Action(
        "exec_shell", [re.sub(r"""\\(["'])""", r"\1", command)], {"timeout": int(timeout)} if timeout else {}
    )


def _literal_action(name: str, inside: str) -> Action:
    try:
        call = ast.parse(f"call({inside})", mode="eval").body
        if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
            raise ValueError("more than one call")
        return Action(
            name,
            [ast.literal_eval(argument) for argument in call.args],
            {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords},
        )
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        raise GrammarError(f"the arguments of one call must be Python literals ({error}).") from error
