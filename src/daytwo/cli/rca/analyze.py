"""`daytwo rca analyze`: the likely cause of an incident, from logs, cluster state, telemetry and commits."""

import argparse
import dataclasses
import math
import os
import re
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from daytwo.cli.rca import options
from daytwo.errors import UsageError

if TYPE_CHECKING:
    from daytwo.rca.case import Case
    from daytwo.rca.logs.reader import Window

_EXAMPLES = """examples:
  daytwo rca analyze --namespace shop
  daytwo rca analyze pods.txt metrics.csv traces.json deploys.json
  daytwo rca analyze logs/ --repo .
  kubectl logs -l app=shop --prefix --timestamps --tail=-1 | daytwo rca analyze -
  daytwo rca analyze 'logs/*.gz' --repo . --deployed v1.4.0..v1.5.0 --provider claude --dry-run"""
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add = parser.add_argument
    add(
        "logs",
        nargs="*",
        metavar="FILE",
        help="logs, kubectl output, metrics, traces, deploys, flags or alerts; also folders, globs or -",
    )
    add(
        "--namespace",
        action="append",
        metavar="NS",
        help="read this namespace's state, events and logs with kubectl; may be repeated",
    )
    add("--context", metavar="C", help="the kubectl context of that cluster (the current one)")
    add("--repo", type=Path, metavar="DIR", help="a git repository in which to look for the commit at fault")
    add("--deployed", metavar="GOOD..BAD", help="the range of commits that shipped")
    add(
        "--since", metavar="TIME", help="leave out earlier records: 2026-03-01T09:00, or 2h for two hours ago"
    )
    add("--until", metavar="TIME", help="leave out later records")
    add(
        "--tz",
        default="UTC",
        metavar="ZONE",
        help="zone of times that state none: Europe/Paris, +02:00, local (UTC)",
    )
    add("--date-order", choices=("dmy", "mdy", "ymd"), help="how to read a date such as 03/04/2026")
    add("--dry-run", action="store_true", help="print what would go to the model, and stop")
    add("--json", metavar="F", help="write the result as JSON")
    add("--project", metavar="NAME", help="keep the issues under this project; without it nothing is stored")
    add("--org", metavar="NAME", help="the project's organisation (default)")
    add(
        "--monthly-cap-usd",
        type=options.at_least(0),
        metavar="X",
        help="set the organisation's cap on model calls",
    )
    options.add_database_option(parser)
    options.add_model_options(parser)


def _window(args: argparse.Namespace) -> "Window":
    from daytwo.rca.logs.reader import Window
    from daytwo.rca.logs.record import FileSummary
    from daytwo.rca.logs.times import Clock, find_zone

    zone = find_zone(args.tz)

    def moment(flag: str, text: str | None, otherwise: float) -> float:
        if text is None:
            return otherwise
        if ago := re.fullmatch(r"(\d+(?:\.\d+)?)([smhd])", text):
            return time.time() - float(ago[1]) * _UNIT_SECONDS[ago[2]]
        clock = Clock(FileSummary(flag), zone, time.time(), args.date_order)
        found = clock.value(text) or clock.value(f"{text} 00:00")
        if found is None or clock.guessed_date:
            raise UsageError(
                f"{flag} {text!r} is not a full time. Write 2026-03-01T09:00, or 2h for two hours ago."
            )
        return found

    since, until = moment("--since", args.since, -math.inf), moment("--until", args.until, math.inf)
    if since > until:
        raise UsageError("--since is later than --until. Swap them.")
    return Window(since, until, zone, args.date_order)


def _check(args: argparse.Namespace) -> None:
    if args.context and args.namespace is None:
        raise UsageError("--context says which cluster --namespace reads. Add --namespace NS.")
    if not args.logs and args.namespace is None and sys.stdin.isatty():
        raise UsageError(
            "name the logs to read (files, folders, globs, or - for standard input), or add --namespace NS."
        )
    if args.deployed and not args.repo:
        raise UsageError("--deployed names commits of a repository. Add --repo DIR.")
    if not args.project and (args.org or args.monthly_cap_usd is not None):
        raise UsageError("--org and --monthly-cap-usd apply to stored analyses. Add --project NAME.")
    if args.dry_run and args.json:
        raise UsageError("--dry-run stops before there is a result for --json. Use one of them.")
    if args.json and os.path.realpath(args.json) in {
        os.path.realpath(log) for log in args.logs if log != "-"
    }:
        raise UsageError(f"--json would overwrite the log {args.json}. Name another file.")
    options.require_writable(args.json)


def _open_case(args: argparse.Namespace) -> "Case":
    from daytwo.rca.case import open_case
    from daytwo.rca.cluster.collection import collect
    from daytwo.rca.history import Repository

    history = Repository(args.repo, args.deployed).history if args.repo else None
    window = _window(args)
    if args.namespace is None:
        return open_case(args.logs or ["-"], window, history)
    with tempfile.TemporaryDirectory(prefix="daytwo-rca-") as folder:
        collection = collect(args.namespace, args.context, window.since, Path(folder))
        return open_case(args.logs, window, history, collection=collection)


def run(args: argparse.Namespace) -> int:
    from daytwo.rca import screen
    from daytwo.rca.analysis import analyze
    from daytwo.rca.digest import build_digest
    from daytwo.rca.model import HOSTED_BUDGET
    from daytwo.rca.reply import AnalysisError
    from daytwo.rca.store import BudgetReached, open_store

    _check(args)
    model = options.chosen_model(args)
    if model and not model.key:
        model = dataclasses.replace(model, key=model.provider.key_from_environment())
    if model and not args.dry_run:
        model.require_key()
    case = _open_case(args)
    if args.dry_run:
        digest = build_digest(case, model.token_budget if model else args.token_budget or HOSTED_BUDGET)
        print(
            "\n".join(screen.describe_input(case.files, case.warnings, case.scene.holdings)), file=sys.stderr
        )
        print(f"{digest.instructions}\n\n{digest.text}")
        return 0

    with ExitStack() as stack:
        project = None
        if args.project:
            store = stack.enter_context(open_store(args.db))
            project = store.project(args.org or "default", args.project)
            if args.monthly_cap_usd is not None:
                store.set_monthly_cap(project.organisation, args.monthly_cap_usd)
        try:
            analysis = analyze(case, model, project)
        except AnalysisError as error:
            print(f"daytwo: {error}", file=sys.stderr)
            return 3
        except BudgetReached as error:
            print(f"daytwo: {error}. Raise --monthly-cap-usd, or use --provider rules.", file=sys.stderr)
            return 3
        stored = project.file_issues(analysis.issues) if project else []
    if args.json:
        options.write_json(args.json, analysis.as_json())
    if args.json != "-":
        print(screen.render(analysis, stored, min(max(shutil.get_terminal_size((120, 24)).columns, 60), 160)))
    return 0
