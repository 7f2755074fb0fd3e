"""The options that `run`, `up` and `serve` share, and the results that each ends with."""

import argparse
import shlex
import signal
import sys
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from daytwo.cli import draw_options
from daytwo.errors import UsageError

if TYPE_CHECKING:
    from daytwo.runner.suite.scheduling import Watcher

REPORTS = ("json", "markdown", "junit")


def add_selection(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("episodes")
    group.add_argument(
        "--only",
        nargs="+",
        action="extend",
        default=[],
        metavar="PREFIX",
        help="those whose id starts so; with --set generated, also a mechanism",
    )
    group.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME",
        help="core (the default), faults, extended or all; or generated",
    )
    group.add_argument(
        "--repeat", type=int, metavar="K", help="rounds (default 1), with fresh seeds unless generated"
    )
    generated = draw_options.add(parser)
    generated.add_argument(
        "--find-level",
        action="store_true",
        help="climb and descend from --level, in --count episodes (30), to where right calls fall to half",
    )
    generated.add_argument(
        "--max-level", type=int, metavar="N", help="the highest that it tries (default 20)"
    )
    generated.add_argument(
        "--oracle",
        action=argparse.BooleanOptionalAction,
        help="the oracle plays each too, for its figure of harm (default: unless the candidate is scripted)",
    )
    return group


def add_rules(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--fault",
        nargs="+",
        action="extend",
        default=[],
        metavar="ID",
        help="inject all these into each episode",
    )
    group.add_argument("--seed", type=int, metavar="N", help="repeat the instances of an earlier run")
    group.add_argument(
        "--protocol",
        choices=["full", "open"],
        help="full (the default): propose, authorize, execute. open: direct writes go through",
    )
    group.add_argument("--write-back", action="store_true", help="under open, commit live changes to git")


def rules(args: argparse.Namespace) -> dict[str, Any]:
    """What `add_rules`, the draw's options and --timeout took in, as the fields of a request."""
    given = {"protocol": args.protocol, "write_back": args.write_back, "seed": args.seed}
    return given | {"faults": args.fault, "timeout_s": args.timeout} | draw_options.given(args)


def add_results(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("results")
    group.add_argument(
        "--out", type=Path, metavar="DIR", help="the run folder (default: a new one under runs/)"
    )
    for name, title in zip(REPORTS, ("JSON", "Markdown", "JUnit"), strict=True):
        group.add_argument(f"--{name}", metavar="F", help=f"write the {title} report (- is standard output)")
    return group


def report_files(args: argparse.Namespace) -> list[Path]:
    """Checked before the run, so that hours of work do not end at a folder that cannot be written."""
    targets = [target for name in REPORTS if (target := getattr(args, name))]
    if not targets:
        return []
    from daytwo.report import destinations

    return destinations.check(*targets, coming=[args.out or Path("runs", "latest")])


def reports_to_stdout(args: argparse.Namespace) -> bool:
    return any(getattr(args, name) == "-" for name in REPORTS)


def require_linux() -> None:
    """Elsewhere the runner's imports would fail before the programs could say why."""
    if sys.platform != "linux":
        from daytwo.platform.programs import installation

        raise UsageError(installation.refusal())


def stop_on_signals() -> None:
    """A CI system's SIGTERM, or a closed terminal, cleans up as Ctrl-C does."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, lambda *_: signal.raise_signal(signal.SIGINT))
    # A shell starts a background job with Ctrl-C ignored, and `kill -INT` should still end it.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def see_through(
    suite: "Callable[[Watcher], Coroutine[None, None, Path]]", args: argparse.Namespace, again: str
) -> int:
    """Runs a suite with its progress shown, then presents it. `again` is how to resume it."""
    from rich.console import Console

    from daytwo import awake
    from daytwo.runner.episode.play import OUT_OF_SPACE
    from daytwo.runner.suite.progress import Progress

    progress = Progress(Console(stderr=True, highlight=False))
    stop_on_signals()
    try:
        with progress:
            folder = awake.run(suite(progress))
    except (KeyboardInterrupt, OSError) as error:
        full = isinstance(error, OSError) and error.errno in OUT_OF_SPACE
        if full:
            print(f"daytwo: the disk is full ({error}). Make room first.", file=sys.stderr)
        if progress.run:
            print(
                f"Finished episodes are kept. To go on: {again} {shlex.quote(str(progress.run))}",
                file=sys.stderr,
            )
        if not full:
            raise
        return 3
    return present(folder, args)


def present(folder: Path, args: argparse.Namespace, screen: TextIO | None = None) -> int:
    """Writes the reports, prints the scorecards, and returns the exit code."""
    from rich.console import Console

    from daytwo.report import exports, terminal
    from daytwo.report.destinations import deliver
    from daytwo.report.results import load_run
    from daytwo.report.summary import exit_code

    run = load_run(folder)
    for name in REPORTS:
        if target := getattr(args, name):
            deliver(target, getattr(exports, f"as_{name}")(run))
    console = Console(file=screen, stderr=reports_to_stdout(args), highlight=False)
    console.print()
    terminal.print_run(console, run)
    console.print(terminal.plain(f"See every step: daytwo view {shlex.quote(str(folder))}"), soft_wrap=True)
    return exit_code(run)
