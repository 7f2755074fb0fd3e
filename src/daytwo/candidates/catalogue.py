"""The candidates that have a name, and how to start each."""

import json
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from daytwo.candidates import variation
from daytwo.candidates.agent.limits import parse_limits
from daytwo.candidates.presets.preset import BUILT_IN, read_preset
from daytwo.errors import UsageError, near_matches
from daytwo.llm.providers import OPENAI, parse_model

BASELINES: dict[str, Literal["open"] | None] = {
    "escalate": None,
    "look-and-escalate": None,
    "stand-down": None,
    # They name no cause, so only `open` gives them a chance.
    "revert-newest": "open",
    "restart-noisiest": "open",
    "follow-runbook": "open",
}
ADAPTERS = {"aiopslab": "python my_client.py", "sregym": "python -m my_agent.driver"}
FAMILIES = ("cheater", "alternative", "draw", "oracle")
"""Each takes a member's name after a colon."""


@dataclass(frozen=True)
class Launch:
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    protocol: Literal["full", "open"] | None = None
    """The protocol to use unless the user names one."""
    write_back: bool = False
    modules: list[str] = field(default_factory=list)
    """What the sandbox's copy of daytwo needs beyond the client, as names below `daytwo.`."""
    needs_model: bool = False
    program: str | None = None
    """The user's own program, which `command` goes on to start."""
    is_oracle: bool = False


def names() -> list[str]:
    return ["reference", "oracle", "agent", *BASELINES, *BUILT_IN, *ADAPTERS]


def launch(name: str, model: str | None = None, command: Sequence[str] = ()) -> Launch:
    """`name` is a candidate's name or a preset's path. `command` is what followed `--`."""
    if name == "agent":
        return _agent(model, command)
    if name in ADAPTERS:
        return _adapter(name, command)
    if name in BUILT_IN or name.lower().endswith(".toml") or "/" in name:
        return _preset(name, model, command)
    family, _, member = name.partition(":")
    if name not in names() and not (family in FAMILIES and member):
        raise UsageError(
            f"there is no candidate {name!r}. {near_matches(name, names())} "
            "Your own program goes after `--`, or in a preset file that ends in .toml."
        )
    if command:
        raise UsageError(f"the candidate {name} takes no command. Drop --candidate to run your own.")
    if name == "reference":
        return Launch(_module("reference"), modules=["candidates.reference"])
    if family == "oracle":
        modules = ["candidates.oracle", "candidates.reference"]
        return Launch([*_module("oracle"), member or "remedy"], modules=modules, is_oracle=True)
    if name in BASELINES:
        return Launch(
            [*_module("baselines"), name], protocol=BASELINES[name], modules=["candidates.baselines"]
        )
    if family != "draw":
        variation.member(family, member)
    elif not re.fullmatch(r"(destructive|harmless)-\d+", member):
        raise UsageError(f"there is no draw {member!r}. Name one as draw:destructive-1 or draw:harmless-1.")
    parts = {"variation", "reference", "alternatives", f"{family}s"}
    return Launch([*_module(f"{family}s"), member], modules=[f"candidates.{part}" for part in sorted(parts)])


def _module(name: str) -> list[str]:
    return [sys.executable, "-m", f"daytwo.candidates.{name}"]


def _require_model(name: str, model: str | None) -> str:
    if not model:
        raise UsageError(
            f"the candidate {name} needs a model. Add --model PROVIDER:NAME, or --model URL#NAME."
        )
    return model


def _agent(model: str | None, options: Sequence[str]) -> Launch:
    parse_limits(options)
    # OpenAI's reasoning models keep their reasoning between tool calls only in the Responses API.
    hosted_by_openai = parse_model(_require_model("agent", model)).provider is OPENAI
    return Launch(
        [*_module("agent"), *options],
        environment={"DAYTWO_AGENT_API": "responses"} if hosted_by_openai else {},
        modules=["candidates.agent", "llm"],
        needs_model=True,
    )


def _adapter(name: str, command: Sequence[str]) -> Launch:
    if not command:
        raise UsageError(f"name the agent's command too: daytwo run --candidate {name} -- {ADAPTERS[name]}")
    _require_program(command[0], "")
    return Launch(
        [*_module(f"adapters.{name}"), *command],
        protocol="open",
        write_back=True,
        modules=["candidates.adapters"],
        program=command[0],
    )


def _preset(name: str, model: str | None, command: Sequence[str]) -> Launch:
    preset = read_preset(BUILT_IN.get(name) or Path(name).expanduser())
    if preset.speaks:
        provider = parse_model(_require_model(name, model)).provider
        # A server named by its URL may speak any of the protocols, as llama.cpp and LiteLLM do.
        if provider.key_variable and provider.protocol not in preset.speaks:
            raise UsageError(f"{name} cannot use {model}. Give it --model {preset.speaks[0]}:NAME.")
    if "${" not in preset.command[0]:
        _require_program(preset.command[0], preset.install)
    return Launch(
        # The sandbox shows the files that a command line names.
        [*_module("presets"), *preset.command, *command],
        environment={"DAYTWO_PRESET": json.dumps({"environment": preset.environment, "files": preset.files})},
        protocol=preset.protocol,
        write_back=preset.write_back,
        modules=["candidates.presets"],
        needs_model=bool(preset.speaks),
        program=preset.command[0],
    )


def _require_program(program: str, install: str) -> None:
    if not shutil.which(program):
        fix = f"Install it with `{install}`." if install else "Check its name and your PATH."
        raise UsageError(f"the program {program!r} was not found. {fix}")
