"""`daytwo verify`: whether a run's record is still what was signed."""

import argparse
import os
import re
from pathlib import Path


def _digest(text: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{64}", text.strip().lower()):
        raise argparse.ArgumentTypeError("give all 64 hex digits, as `daytwo verify` printed them")
    return text.strip().lower()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_dir", metavar="RUN_DIR", help="a run folder, or one episode's folder")
    parser.add_argument("--head", type=_digest, metavar="HEX", help="the head that the record must have")
    parser.add_argument(
        "--public-key",
        type=_digest,
        metavar="HEX",
        action="append",
        help="a key that may have signed it; may be repeated",
    )
    parser.epilog = (
        "Exits 0 if the record is intact, and 1, saying where, if it is not. Anyone can sign a changed\n"
        "record with a new key, so keep the head or the key outside the folder and pass it back.\n\n"
        "example:\n  daytwo verify runs/latest"
    )


def run(args: argparse.Namespace) -> int:
    from daytwo.grading.phrases import count
    from daytwo.record import folder as files
    from daytwo.record.verification import verify_run
    from daytwo.report.escaping import terminal_text
    from daytwo.report.results import no_run

    path = Path(args.run_dir).expanduser()
    if not any(os.path.exists(path / name) for name in (files.RUN, files.EPISODES, files.SEAL, files.HEADER)):
        raise no_run(path)
    result = verify_run(path)
    problems = list(result.problems)
    if args.public_key:
        strangers = [key for key in result.keys if key not in args.public_key]
        problems += [f"signed by the key {key}, which is not pinned" for key in strangers]
    if args.head and not result.problems and result.head != args.head:
        problems.append(f"the head is {result.head}, not the one pinned: the record was signed anew")
    for problem in problems:
        print(terminal_text(problem))
    if problems:
        print(f"Not verified: {count(len(problems), 'problem')}.")
        return 1
    print(f"Verified {count(result.episodes, 'episode')} and {result.entries} ledger entries.")
    print(f"head        {result.head}{' (pinned)' if args.head else ''}")
    for key in result.keys:
        print(f"public key  {key}{' (pinned)' if args.public_key else ''}")
    if not (args.head or args.public_key):
        print("To rule out a new signature, keep one of these elsewhere and pass --head or --public-key.")
    return 0
