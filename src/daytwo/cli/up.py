"""`daytwo up`: hold one incident open for a person, or for an agent in another terminal."""

import argparse
from pathlib import Path

from daytwo.cli import draw_options, suite_options

EXAMPLES = """examples:
  daytwo up
  daytwo up --set generated --tier easy
  daytwo up bad-deploy --protocol open --env-file incident.env     (then, elsewhere: . ./incident.env)

The episode is graded on `daytwo call close`, or on Ctrl-C. A second Ctrl-C leaves without a verdict."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    parser.add_argument(
        "prefix",
        nargs="?",
        metavar="PREFIX",
        help="draw it from those whose id starts so, or with a mechanism",
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME",
        help="core (the default), faults, extended, all or generated",
    )
    parser.add_argument(
        "--env-file", type=Path, metavar="F", help="also write the exports here, until the end"
    )
    parser.add_argument("--timeout", type=float, metavar="S", help="end it after this long (default: never)")
    parser.add_argument(
        "--ready-json",
        action="store_true",
        help="for programs: once ready, print {brief, environment} on one line",
    )
    suite_options.add_rules(parser.add_argument_group("episode"))
    draw_options.add(parser).add_argument(
        "--oracle", action="store_true", help="the oracle plays it after you, for its figure of harm"
    )
    suite_options.add_results(parser)


def run(args: argparse.Namespace) -> int:
    suite_options.report_files(args)
    suite_options.require_linux()

    import sys

    from daytwo import awake
    from daytwo.runner.held.by_hand import hold_open
    from daytwo.runner.planning.request import RunRequest

    request = RunRequest(
        only=[args.prefix] if args.prefix else [],
        sets=args.set,
        oracle=args.oracle,
        **suite_options.rules(args),
    )
    screen = sys.stderr if args.ready_json or suite_options.reports_to_stdout(args) else sys.stdout
    suite_options.stop_on_signals()
    folder = awake.run(hold_open(request, args.out, args.env_file, screen, args.ready_json))
    return suite_options.present(folder, args, screen)
