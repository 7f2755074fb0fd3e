"""`daytwo rca redact`: the analysis's redaction as a filter, line for line."""

import argparse
import io
import sys

from daytwo.cli import pipes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example:\n  daytwo rca redact < api.log > api.redacted.log"


def run(args: argparse.Namespace) -> int:
    from daytwo.errors import UsageError
    from daytwo.rca.logs.record import FileSummary
    from daytwo.rca.logs.sources import STANDARD_INPUT, NotText, open_text
    from daytwo.rca.redaction import Redactor

    redactor, summary = Redactor(), FileSummary("stdin")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="", line_buffering=True)
    try:
        with open_text(STANDARD_INPUT, summary, newline="") as stream:
            for line in stream:
                text = line.rstrip("\r\n")
                sys.stdout.write(redactor.line(text) + line[len(text) :])
                if pipes.is_unread():
                    return 141
    except NotText as problem:
        raise UsageError(f"cannot read standard input: {problem}.") from None
    for note in summary.notes:
        print(f"daytwo: {note}", file=sys.stderr)
    return 0
