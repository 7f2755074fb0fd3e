"""Options and output that the `rca` commands share."""

import argparse
import dataclasses
import json
import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from daytwo.errors import UsageError

if TYPE_CHECKING:
    from daytwo.rca.model import Model


def at_least(least: float, kind: Callable[[str], float] = float) -> Callable[[str], float]:
    def number(text: str) -> float:
        value = kind(text)
        if not least <= value < math.inf:
            raise argparse.ArgumentTypeError(f"must be at least {least:g}, not {text}")
        return value

    return number


def add_model_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model (the key is read from RCA_API_KEY)")
    add = group.add_argument
    add(
        "--provider",
        default="rules",
        metavar="NAME",
        help="rules (default), gemini, claude, openai, or an OpenAI-compatible URL",
    )
    add("--model", metavar="NAME", help="a model other than the provider's default")
    add("--base-url", metavar="URL", help="reach the provider at another address")
    add(
        "--token-budget",
        type=at_least(1200, int),
        metavar="N",
        help="most tokens to send (12000; 3000 to a URL)",
    )
    add(
        "--reply-tokens",
        type=at_least(1, int),
        metavar="N",
        help="most tokens in the reply (8000; 1000 from a URL)",
    )
    add("--timeout", type=at_least(0.1), metavar="S", help="seconds to wait for the reply (300)")
    add("--no-schema", action="store_true", help="for a server that rejects a JSON schema for the reply")


def _database(text: str) -> Path:
    from daytwo.record import places

    places.refuse_a_record(Path(text))
    if not os.path.exists(text) and (reason := places.obstacle(Path(text))):
        raise UsageError(f"cannot keep the issues in {text}: {reason}. Name another file.")
    return Path(text)


def add_database_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--db",
        type=_database,
        metavar="F",
        help="the issue database (DAYTWO_RCA_DB, or ~/.local/share/daytwo/rca.db)",
    )


def chosen_model(args: argparse.Namespace) -> "Model | None":
    from daytwo.rca.model import choose_model

    model = choose_model(args.provider, args.model, args.base_url)
    given = {
        name: value for name in ("token_budget", "reply_tokens", "timeout") if (value := getattr(args, name))
    }
    return model and dataclasses.replace(model, send_schema=not args.no_schema, **given)


def require_writable(*targets: str | None) -> None:
    """Refuse before the work is done and paid for, not after."""
    if any(targets):
        from daytwo.report import destinations

        destinations.check(*targets)
    for target in targets:
        if target and not Path(target).parent.is_dir():
            raise UsageError(f"cannot write {target}. Name a file in a folder that exists.")


def write(target: str, text: str) -> None:
    if target == "-":
        print(text)
    else:
        Path(target).write_text(text + "\n", "utf-8", "backslashreplace", newline="\n")


def write_json(target: str, value: Any) -> None:
    write(target, json.dumps(value, indent=2))
