"""The options that say which generated episodes `--set generated` draws."""

import argparse
import sys
from typing import Any


def add(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("with --set generated")
    group.add_argument("--tier", metavar="NAME", help="easy, medium (the default) or hard")
    group.add_argument("--level", type=int, metavar="N", help="or by number: 1 is easy, 3 and up are shifts")
    group.add_argument("--count", type=int, metavar="N", help="episodes to draw, twin by twin (default 20)")
    group.add_argument("--split", metavar="NAME", help="train, or test (the default)")
    return group


def given(args: argparse.Namespace) -> dict[str, Any]:
    """As the fields of a request, or of a Draw."""
    return {"tier": args.tier, "level": args.level, "count": args.count, "split": args.split}


def tell_seed(seed: int | None) -> None:
    print(f"Drawn with seed {seed}. --seed {seed} draws the same episodes again.", file=sys.stderr)
