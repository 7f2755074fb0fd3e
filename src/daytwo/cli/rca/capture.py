"""`daytwo rca capture`: stage live incidents and keep their logs and history as scenarios."""

import argparse
import sys
from pathlib import Path

from daytwo.cli import draw_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "example:\n  daytwo rca capture --only bad-deploy --out fresh\n  daytwo rca bench --scenarios fresh"
    )
    parser.add_argument(
        "--only", nargs="+", action="extend", default=[], metavar="PREFIX", help="episode ids"
    )
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME", help="core (the default), extended or generated"
    )
    parser.add_argument("--seed", type=int, metavar="N", help="by default a fresh one")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="gets a folder for each scenario"
    )
    draw_options.add(parser)


def run(args: argparse.Namespace) -> int:
    import secrets

    from daytwo import api
    from daytwo.capture import capture
    from daytwo.errors import UsageError
    from daytwo.record import places

    places.check_folder(args.out)
    seed = secrets.randbelow(10**9) if args.seed is None else args.seed
    selected = api.episodes(only=args.only, sets=args.set, seed=seed, **draw_options.given(args))
    episodes = [name for name in selected if "+" not in name]
    if not episodes:
        raise UsageError("injections leave no trace in logs. Choose the set core, extended or generated.")
    folders = {name: args.out / f"{name.replace('/', '.')}.{seed}" for name in episodes}
    if taken := next((folder for folder in folders.values() if folder.exists()), None):
        raise UsageError(f"{taken} exists already. Choose another --seed or --out.")
    try:
        args.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(
            f"cannot make the folder {args.out}: {error.strerror}. Choose another --out."
        ) from None
    code = 0
    for name, folder in folders.items():
        try:
            print(
                folder if capture(name, seed, folder) else f"skipped {name}: its logs show no cause to find"
            )
        except api.HarnessFailure as failure:
            print(f"daytwo: {name} could not be staged: {failure}", file=sys.stderr)
            code = 3
    return code
