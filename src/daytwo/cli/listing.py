"""`daytwo list`: the episodes, and the faults that can be injected into them."""

import argparse
import dataclasses
import json

from daytwo.cli import draw_options

EXAMPLES = """examples:
  daytwo list
  daytwo list --set core --json
  daytwo list --set generated --tier easy --count 6 --seed 1"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    parser.add_argument("prefix", nargs="*", metavar="PREFIX", help="only those whose id starts so")
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME", help="core, faults, extended or generated"
    )
    parser.add_argument("--json", nargs="?", const="-", metavar="F", help="as JSON: [{id, set, title}]")
    parser.add_argument("--seed", type=int, metavar="N", help="list what `run` draws with this seed")
    draw_options.add(parser)


def run(args: argparse.Namespace) -> int:
    from daytwo.runner.planning.generated import Draw
    from daytwo.runner.planning.selection import matching

    draw = Draw(**draw_options.given(args), seed=args.seed).settled(args.set)
    rows = matching(args.set or ["all"], args.prefix, draw)
    if draw.seed != args.seed:
        draw_options.tell_seed(draw.seed)
    as_json = json.dumps([dataclasses.asdict(row) for row in rows], indent=1)
    if args.json == "-":
        print(as_json)
    elif args.json:
        from daytwo.report.destinations import deliver

        deliver(args.json, as_json + "\n")
    else:
        for name in sorted({row.set for row in rows}):
            members = [row for row in rows if row.set == name]
            width = max(len(row.id) for row in members)
            print(f"{name} ({len(members)})")
            for row in members:
                print(f"  {row.id}" if name == "faults" else f"  {row.id:<{width}}  {row.title}")
    return 0
