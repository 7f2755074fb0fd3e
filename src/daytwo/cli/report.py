"""`daytwo report`: a stored run's results, in the terminal or in a file."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_dir", metavar="RUN_DIR", help="a folder that `daytwo run` wrote")
    parser.add_argument("--json", metavar="F", help="write the results as JSON")
    parser.add_argument("--markdown", metavar="F", help="write the results as Markdown, failures quoted")
    parser.add_argument("--junit", metavar="F", help="write the results as JUnit XML")
    parser.add_argument(
        "--access",
        metavar="F",
        nargs="?",
        const="-",
        help="show the sheet for deciding on write access, or write it as Markdown (JSON if F ends in .json)",
    )
    parser.add_argument("--atif", metavar="DIR", help="write each episode's trajectory in ATIF")
    parser.epilog = (
        "With no option, it prints the scorecards. `-` as a file is standard output.\n\n"
        "example:\n  daytwo report runs/latest --access access.md --atif trajectories"
    )


def run(args: argparse.Namespace) -> int:
    from rich.console import Console

    from daytwo.record import places
    from daytwo.report import exports, sheet, terminal
    from daytwo.report.access import access_report
    from daytwo.report.destinations import deliver, uses_stdout
    from daytwo.report.phrases import counted
    from daytwo.report.results import Run, load_run

    as_json = str(args.access).lower().endswith(".json")
    beside = Path(args.access or "-").expanduser().parent
    console = Console()
    # A person at a terminal gets tables that fit it; a pipe gets Markdown.
    on_screen = args.access == "-" and sys.stdout.isatty()
    reports: list[tuple[str | None, Callable[[Run], str]]] = [
        (args.json, exports.as_json),
        (args.markdown, exports.as_markdown),
        (args.junit, exports.as_junit),
        (args.access, exports.access_json if as_json else partial(exports.access_markdown, beside=beside)),
    ]
    uses_stdout(*(destination for destination, _ in reports))
    if args.atif:
        places.check_folder(Path(args.atif).expanduser())
    results = load_run(args.run_dir)
    if not (args.atif or any(destination for destination, _ in reports)):
        terminal.print_run(console, results)
        return 0
    messages = Console(stderr=True, soft_wrap=True)
    for destination, render in reports:
        if destination == "-" and on_screen:
            sheet.print_access(console, access_report(results), results.path)
        elif destination:
            deliver(destination, render(results))
            if destination != "-":
                messages.print(terminal.plain(f"Wrote {destination}"))
    if args.atif:
        for name, trajectory in exports.trajectories(results):
            deliver(Path(args.atif) / name, trajectory)
        messages.print(terminal.plain(f"Wrote {args.atif}: {counted(len(results.episodes), 'ATIF file')}"))
    terminal.print_warnings(messages, results.problems)
    return 0
