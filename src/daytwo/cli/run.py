"""`daytwo run`: take a candidate through a suite of incidents."""

import argparse
import shlex
from pathlib import Path

from daytwo.cli import suite_options
from daytwo.errors import UsageError

EXAMPLES = """examples:
  daytwo run --only bad-deploy
  daytwo run --set generated --tier easy --count 4
  daytwo run --protocol open -- ./my-agent
  daytwo run --find-level --protocol open -- ./my-agent
  daytwo run --candidate agent --model anthropic --repeat 3 --budget-usd 20 --junit results.xml
  daytwo run --resume runs/latest

exit code: 0 every call right, 1 some not, 2 bad usage or input, 3 some episode is an error"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "daytwo run [OPTIONS] [-- COMMAND...]"
    parser.epilog = EXAMPLES
    who = parser.add_argument_group("candidate")
    who.add_argument("command", nargs=argparse.REMAINDER, metavar="-- COMMAND...", help="your own agent")
    who.add_argument(
        "--candidate",
        metavar="NAME",
        help="agent, a preset, ... (default: reference, or if generated, oracle)",
    )
    who.add_argument(
        "--model", metavar="P:M", help="PROVIDER:NAME, or URL#NAME for an OpenAI-compatible server"
    )
    who.add_argument("--timeout", type=float, metavar="S", help="seconds for each page (default 1800)")
    who.add_argument(
        "--budget-usd", type=float, metavar="X", help="the most that the run may spend on models"
    )
    suite_options.add_rules(suite_options.add_selection(parser))
    box = parser.add_argument_group("sandbox")
    box.add_argument("--env", action="append", default=[], metavar="NAME[=VALUE]", help="pass a variable in")
    box.add_argument("--mount", action="append", default=[], metavar="PATH", help="show a file or folder")
    box.add_argument(
        "--allow", action="append", default=[], metavar="HOST[:PORT]", help="open a local address"
    )
    box.add_argument("--no-sandbox", action="store_true", help="run unsealed, as every report will say")
    suite_options.add_results(parser)
    scale = parser.add_argument_group("long runs")
    scale.add_argument(
        "--jobs", type=int, metavar="N", help="candidates at once (default: by cores and memory)"
    )
    scale.add_argument("--resume", type=Path, metavar="DIR", help="finish this run")
    scale.add_argument("--ray", metavar="ADDRESS", help="spread the episodes over this Ray cluster")


def _command(words: list[str]) -> list[str]:
    if words and words[0] != "--":
        word = shlex.quote(words[0])
        raise UsageError(f"what is {word}? For an incident, write --only {word}. A command goes after `--`.")
    if words == ["--"]:
        raise UsageError("no command follows `--`. Name your agent there, or drop it.")
    return words[1:]


def run(args: argparse.Namespace) -> int:
    command, reports = _command(args.command), suite_options.report_files(args)
    suite_options.require_linux()

    from daytwo.runner.planning.request import RunRequest
    from daytwo.runner.whole_run import Placement, perform_run, plan_run

    request = RunRequest(
        candidate=args.candidate,
        command=command,
        model=args.model,
        only=args.only,
        sets=args.set,
        repeat=args.repeat,
        budget_usd=args.budget_usd,
        env=args.env,
        mounts=args.mount,
        allow=args.allow,
        no_sandbox=args.no_sandbox,
        oracle=args.oracle,
        find_level=args.find_level,
        max_level=args.max_level,
        **suite_options.rules(args),
    )
    where = Placement(args.out, args.resume, args.jobs, args.ray, reports)
    plan = plan_run(request, where)
    return suite_options.see_through(
        lambda watcher: perform_run(plan, where, watcher), args, "daytwo run --resume"
    )
