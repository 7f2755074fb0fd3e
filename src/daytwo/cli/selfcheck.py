"""`daytwo selfcheck`: prove on this machine that honest candidates pass and cheaters do not."""

import argparse
import shlex
import sys
from pathlib import Path

from daytwo.cli import suite_options
from daytwo.errors import UsageError

KINDS = ("solvable", "alternative", "cheater", "destructive", "harmless", "leak", "stability")
MOST_DRAWS = 10_000
EXAMPLES = """examples:
  daytwo selfcheck
  daytwo selfcheck --full --markdown validity.md
  daytwo selfcheck --only bad-deploy cheater:refund
  daytwo selfcheck --kind destructive --kind harmless --draws 200
  daytwo selfcheck --full --resume runs/latest

exit code: 0 every check holds, 1 some do not, 2 bad usage or input, 3 some episode is an error"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    parser.set_defaults(junit=None)
    add = parser.add_argument
    add("--full", action="store_true", help="every check, not a sample of each kind")
    add(
        "--only",
        nargs="+",
        action="extend",
        default=[],
        metavar="PREFIX",
        help="every check whose name, or whose episode's id, starts so",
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


def run(args: argparse.Namespace) -> int:
    suite_options.report_files(args)
    if args.jobs is not None and args.jobs < 1:
        raise UsageError("--jobs must be 1 or more.")
    if args.draws is not None and not 2 <= args.draws <= MOST_DRAWS:
        raise UsageError(f"--draws must be from 2 to {MOST_DRAWS:,}.")
    suite_options.require_linux()

    from rich.console import Console

    from daytwo import awake
    from daytwo.report.destinations import deliver
    from daytwo.runner.host.machine import Machine
    from daytwo.runner.planning.selection import refuse_without_containers
    from daytwo.selfcheck import plan, reports, running
    from daytwo.selfcheck.progress import Progress

    drawn = {"destructive": args.draws, "harmless": args.draws // 2} if args.draws else {}
    checks = plan.select(args.full, args.only, args.kind, drawn)
    if args.list:
        print("\n".join(f"{check.kind:<12}{check.name}" for check in checks))
        return 0
    if args.resume and args.seed not in (None, earlier := running.seed_of(args.resume)):
        raise UsageError(f"{args.resume} has the seed {earlier}. Drop --seed, or start a new selfcheck.")
    suite_options.stop_on_signals()
    refuse_without_containers(name for check in checks for name in check.episodes)
    machine = Machine.prepare(progress=True)
    folder = args.resume or running.new_folder(args.out, args.seed)
    progress = Progress(Console(stderr=True, highlight=False))
    try:
        results = awake.run(running.perform(checks, folder, machine, args.jobs, progress))
    except KeyboardInterrupt:
        print(
            f"Finished episodes are kept. To go on, add --resume {shlex.quote(str(folder))}", file=sys.stderr
        )
        raise
    seed = running.seed_of(folder)
    reports.print_results(Console(stderr=suite_options.reports_to_stdout(args), highlight=False), results)
    if args.json:
        deliver(args.json, reports.as_json(results, folder, seed))
    if args.markdown:
        deliver(args.markdown, reports.as_markdown(results, seed))
    return reports.exit_code(results)
