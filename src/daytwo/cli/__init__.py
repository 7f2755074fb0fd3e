"""The command line. Each command is a module with `add_arguments` and `run`, imported when it is used."""

import errno
import importlib.util
import sys
from collections.abc import Sequence

from daytwo import __version__
from daytwo.cli.parser import Parser
from daytwo.cli.pipes import drop_unwritten, outlast_readers
from daytwo.errors import UsageError, near_matches

# name: (module in this package, summary)
COMMANDS = {
    "run": ("run", "run a candidate through incidents and grade it"),
    "up": ("up", "hold one incident open, to work on it from another terminal"),
    "serve": ("serve", "page a long-lived agent through a suite"),
    "pool": ("pool", "keep worlds ready for a training framework"),
    "list": ("listing", "list the episodes"),
    "view": ("view", "open runs in a browser, or export them as one HTML file"),
    "report": ("report", "print or export a stored run's results"),
    "compare": ("compare", "compare two runs, or rank several"),
    "doctor": ("doctor", "check this machine, fetch the programs or clear the cache"),
    "grade": ("grade", "grade a stored run again, offline"),
    "verify": ("verify", "check that a run's record is as it was signed"),
    "selfcheck": ("selfcheck", "prove that honest candidates pass and cheaters are caught"),
    "call": ("call", "call one of the gateway's tools from inside an episode"),
    "mcp": ("mcp", "serve the gateway's tools over MCP on standard input and output"),
    "rca": ("rca", "find the root cause in logs, or benchmark that analysis"),
}
BAD_PATH = (errno.EACCES, errno.ELOOP, errno.ENAMETOOLONG, errno.ENOTDIR, errno.EROFS)
"""Any option that takes a path can meet these, and they are the user's to fix."""
NO_ROOM = (errno.EDQUOT, errno.ENOSPC)


def _help() -> str:
    rows = "\n".join(f"  {name:<11}{summary}" for name, (_, summary) in COMMANDS.items())
    return (
        "usage: daytwo COMMAND [OPTIONS]\n\n"
        "Find out whether an AI agent can be trusted to fix production.\n\n"
        f"commands:\n{rows}\n\n"
        "example:\n  daytwo run --only bad-deploy\n\n"
        "`daytwo COMMAND --help` describes each command."
    )


def _dispatch(name: str, arguments: Sequence[str]) -> int:
    if name not in COMMANDS:
        raise UsageError(f"there is no command {name!r}. {near_matches(name, COMMANDS)}")
    module_name, summary = COMMANDS[name]
    if importlib.util.find_spec(f"daytwo.cli.{module_name}") is None:
        raise UsageError(
            f"this shell is set up for an episode, and has no `daytwo {name}`. Run it in another shell."
        )
    command = importlib.import_module(f"daytwo.cli.{module_name}")
    parser = Parser(prog=f"daytwo {name}", description=f"{summary[0].upper()}{summary[1:]}.")
    command.add_arguments(parser)
    code: int = command.run(parser.parse_args(arguments))
    return code


def _main(arguments: Sequence[str]) -> int:
    if not arguments or arguments[0] in ("-h", "--help", "help"):
        print(_help())
        return 0 if arguments else 2
    if arguments[0] == "--version":
        print(f"daytwo {__version__}")
        return 0
    return _dispatch(arguments[0], arguments[1:])


def main(argv: Sequence[str] | None = None) -> int:
    outlast_readers()
    try:
        try:
            return _main(sys.argv[1:] if argv is None else argv)
        finally:
            if not sys.stdout.closed:
                sys.stdout.flush()
    except UsageError as error:
        print(f"daytwo: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("daytwo: interrupted", file=sys.stderr)
        return 130
    except OSError as error:
        if error.errno in NO_ROOM:
            drop_unwritten()
            what = error.filename or "the output"
            print(f"daytwo: {what} cannot be written: {error.strerror}. Make room.", file=sys.stderr)
            return 2
        if error.errno not in BAD_PATH or not error.filename:
            raise
        print(f"daytwo: {error.filename} cannot be used: {error.strerror}.", file=sys.stderr)
        return 2
