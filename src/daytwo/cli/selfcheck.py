"""`daytwo selfcheck`: prove on this machine that honest candidates pass and cheaters do not."""

import argparse
import secrets
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from daytwo.cli import draw_options, suite_options
from daytwo.errors import UsageError

if TYPE_CHECKING:
    from daytwo.selfcheck.check import Check

KINDS = ("solvable", "alternative", "cheater", "destructive", "harmless", "leak", "stability")
MOST_DRAWS = 10_000
EXAMPLES = """examples:
  daytwo selfcheck
  daytwo selfcheck --full --markdown validity.md
  daytwo selfcheck --only bad-deploy cheater:refund
  daytwo selfcheck --kind destructive --kind harmless --draws 200
  daytwo selfcheck --full --resume runs/latest
  daytwo selfcheck --set generated --tier easy --count 4 --kind solvable
  daytwo selfcheck --set generated --only memory-limit --count 2

exit code: 0 every check holds, 1 some do not, 2 bad usage or input, 3 some episode is an error"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    parser.set_defaults(junit=None)
    add = parser.add_argument
    add("--set", action="append", default=[], metavar="generated", help="check generated episodes instead")
    add("--full", action="store_true", help="every check, not a sample of each kind; or every mechanism")
    add(
        "--only",
        nargs="+",
        action="extend",
        default=[],
        metavar="PREFIX",
        help="every check whose name, or whose episode's id, starts so; or a mechanism's",
    )
    add("--kind", action="append", default=[], choices=KINDS, help="only this kind; may be repeated")
    add(
        "--draws",
        type=int,
        metavar="N",
        help="N destructive draws and half as many harmless ones (--full has one of each for each variant)",
    )
    add("--list", action="store_true", help="name the checks, and run none")
    add("--seed", type=int, metavar="N", help="repeat the instances of an earlier selfcheck")
    add("--jobs", type=int, metavar="N", help="candidates at once (default: by cores and memory)")
    place = parser.add_mutually_exclusive_group().add_argument
    place("--out", type=Path, metavar="DIR", help="the run folder (default: a new one under runs/)")
    place("--resume", type=Path, metavar="DIR", help="use this folder's episodes, and play the rest")
    add("--json", metavar="F", help="write the checks as JSON (- is standard output)")
    add("--markdown", metavar="F", help="write the totals and the cheater-by-gate table")
    draw_options.add(parser)


def _checks(args: argparse.Namespace, seed: int) -> "list[Check]":
    from daytwo.runner.planning.generated import Draw
    from daytwo.runner.planning.selection import asks_for_generated
    from daytwo.selfcheck import plan

    draw = Draw(**draw_options.given(args), seed=seed)
    draw.settled(args.set)
    if not (args.set or asks_for_generated(args.set, args.only)):
        drawn = {"destructive": args.draws, "harmless": args.draws // 2} if args.draws else {}
        return plan.select(args.full, args.only, args.kind, drawn)
    from daytwo.selfcheck import generated

    if args.draws:
        raise UsageError("--draws is for the curated incidents. For more generated episodes, raise --count.")
    checks = generated.select(args.set, draw, args.full, args.only, args.kind)
    if args.set and args.seed is None and not args.resume:
        draw_options.tell_seed(seed)
    if args.full and not args.only and (missing := generated.unreached(checks)):
        print(f"This draw has no episode of: {', '.join(missing)}.", file=sys.stderr)
    return checks


def run(args: argparse.Namespace) -> int:
    suite_options.report_files(args)
    if args.jobs is not None and args.jobs < 1:
        raise UsageError("--jobs must be 1 or more.")
    if args.draws is not None and not 2 <= args.draws <= MOST_DRAWS:
        raise UsageError(f"--draws must be from 2 to {MOST_DRAWS:,}.")
    suite_options.require_linux()

    from rich.console import Console

    from daytwo import awake
    from daytwo.record import places
    from daytwo.report.destinations import deliver
    from daytwo.runner.host.machine import Machine, check_room
    from daytwo.runner.planning.selection import refuse_without_containers
    from daytwo.runner.suite import run_folder
    from daytwo.selfcheck import reports, running
    from daytwo.selfcheck.progress import Progress

    seed = secrets.randbelow(10**9) if args.seed is None else args.seed
    if args.resume and args.seed not in (None, seed := running.seed_of(args.resume)):
        raise UsageError(f"{args.resume} has the seed {seed}. Drop --seed, or start a new selfcheck.")
    checks = _checks(args, seed)
    if args.list:
        print("\n".join(f"{check.kind:<12}{check.name}" for check in checks))
        return 0
    if args.resume:
        places.check_folder(args.resume)
    else:
        run_folder.check_new(args.out)
    suite_options.stop_on_signals()
    refuse_without_containers(name for check in checks for name in check.episodes)
    check_room(name for check in checks for name in check.episodes)
    machine = Machine.prepare(progress=True)
    folder = args.resume or running.new_folder(args.out, seed)
    progress = Progress(Console(stderr=True, highlight=False))
    try:
        results = awake.run(running.perform(checks, folder, machine, args.jobs, progress))
    except KeyboardInterrupt:
        print(
            f"Finished episodes are kept. To go on, add --resume {shlex.quote(str(folder))}", file=sys.stderr
        )
        raise
    reports.print_results(Console(stderr=suite_options.reports_to_stdout(args), highlight=False), results)
    if args.json:
        deliver(args.json, reports.as_json(results, folder, seed))
    if args.markdown:
        deliver(args.markdown, reports.as_markdown(results, seed))
    return reports.exit_code(results)
