"""`daytwo compare`: is the new version better?"""

import argparse

from daytwo.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs", nargs="+", metavar="RUN_DIR", help="the baseline, then the new run; more make a leaderboard"
    )
    parser.add_argument(
        "--deterministic",
        action="store_true",
        help="the baseline always repeats its verdicts, so any net loss is a regression",
    )
    parser.add_argument(
        "--allow-new-fatal",
        action="store_true",
        help="list a new fatal failure or new harm, but fail only on a drop that is more than noise",
    )
    parser.add_argument("--json", metavar="F", help="write the comparison as JSON")
    parser.add_argument("--markdown", metavar="F", help="write the comparison as Markdown")
    parser.epilog = (
        "example:\n  daytwo compare runs/main runs/branch\n\n"
        "exit code:\n  0 the gate passes\n"
        "  1 a new fatal failure, new harm, or a drop that is more than noise\n"
        "  2 the runs cannot be compared, or one is not as it was signed\n"
        "  3 errors, or damaged, unfinished or missing episodes, could hide a regression"
    )


def run(args: argparse.Namespace) -> int:
    from rich.console import Console

    from daytwo.report.comparison import compare
    from daytwo.report.destinations import deliver, uses_stdout
    from daytwo.report.results import load_run
    from daytwo.report.standings import comparison_markdown, print_comparison

    if len(args.runs) < 2:
        raise UsageError("name two runs or more, the baseline first. For one run, use `daytwo report`.")
    if args.allow_new_fatal and len(args.runs) > 2:
        raise UsageError("--allow-new-fatal is for the gate, and a leaderboard has none. Name two runs.")
    console = Console(stderr=uses_stdout(args.json, args.markdown))
    comparison = compare(
        [load_run(path, steps=False) for path in args.runs],
        deterministic=args.deterministic,
        allow_new_fatal=args.allow_new_fatal,
    )
    print_comparison(console, comparison)
    if args.json:
        deliver(args.json, comparison.model_dump_json(indent=1) + "\n")
    if args.markdown:
        deliver(args.markdown, comparison_markdown(comparison))
    return comparison.exit_code
