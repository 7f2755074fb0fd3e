"""The options that say which generated episodes `--set generated` draws."""

import argparse
import sys
from typing import Any

from daytwo.errors import UsageError


def add(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("with --set generated")
    group.add_argument("--tier", metavar="NAME", help="easy, or medium (the default)")
    group.add_argument("--count", type=int, metavar="N", help="episodes to draw, twin by twin (default 20)")
    group.add_argument("--split", metavar="NAME", help="train, or test (the default)")
    group.add_argument("--level", help=argparse.SUPPRESS)
    return group


def given(args: argparse.Namespace) -> dict[str, Any]:
    """As the fields of a request, or of a Draw."""
    if args.level is not None:
        raise UsageError("this release has no --level. Choose --tier easy or medium.")
    return {"tier": args.tier, "count": args.count, "split": args.split}


def tell_seed(seed: int | None) -> None:
    print(f"Drawn with seed {seed}. --seed {seed} draws the same episodes again.", file=sys.stderr)
