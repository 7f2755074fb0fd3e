"""`daytwo rca`: root-cause analysis of logs, and its benchmark."""

import argparse
import io
import sys

from daytwo.cli.rca import analyze, bench, capture, issues, redact

_COMMANDS = {
    "analyze": (analyze, "find the likely cause of an incident in logs"),
    "redact": (redact, "copy standard input to standard output without personal data and secrets"),
    "issues": (issues, "list or close the issues kept with --project"),
    "bench": (bench, "score the analysis on written incidents"),
    "capture": (capture, "turn live incidents into scenarios for the benchmark"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example:\n  daytwo rca analyze logs/ --repo ."
    commands = parser.add_subparsers(dest="rca_command", metavar="COMMAND", required=True)
    for name, (module, summary) in _COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=summary, description=f"{summary.capitalize()}."))


def run(args: argparse.Namespace) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Logs hold characters that a console may lack.
    code: int = _COMMANDS[args.rca_command][0].run(args)
    return code
