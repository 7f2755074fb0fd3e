"""`daytwo rca bench`: score the analysis on written incidents."""

import argparse
import sys
from pathlib import Path

from daytwo.cli.rca import options

_EXAMPLES = """examples:
  daytwo rca bench
  RCA_API_KEY=... daytwo rca bench --provider gemini --set held_out --repeat 3 --pause 13 --markdown report.md
  daytwo rca bench --scenarios my-incidents/ --validate"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add = parser.add_argument
    add("--set", action="append", default=[], metavar="NAME", help="held_out or tuned; may be repeated (all)")
    add(
        "--only",
        action="extend",
        nargs="+",
        default=[],
        metavar="PREFIX",
        help="scenarios whose id starts so",
    )
    add("--scenarios", type=Path, metavar="DIR", help="a folder of your own scenarios")
    add(
        "--repeat",
        type=options.at_least(1, int),
        default=1,
        metavar="K",
        help="rounds, to measure consistency (1)",
    )
    add(
        "--budget-usd",
        type=options.at_least(0),
        default=1.0,
        metavar="X",
        help="stop once usage reaches this (1.00)",
    )
    add("--pause", type=options.at_least(0), default=0.0, metavar="S", help="seconds between calls")
    add("--keep", action="store_true", help="keep the run's organisation, to inspect its issues")
    add("--list", action="store_true", help="list the scenarios and exit")
    add("--validate", action="store_true", help="check the scenario files, without analysing them, and exit")
    add("--json", metavar="F", help="write the report as JSON")
    add("--markdown", metavar="F", help="write the report as Markdown")
    options.add_database_option(parser)
    options.add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    from daytwo.rca.bench import report, validation
    from daytwo.rca.bench.run import Plan, run_bench
    from daytwo.rca.bench.scenario import load_scenarios, select

    scenarios = select(load_scenarios(args.scenarios), args.set, args.only)
    options.require_writable(args.json, args.markdown)
    if args.list:
        if args.json:
            options.write_json(
                args.json, [{"id": each.id, "set": each.set, "title": each.title} for each in scenarios]
            )
        if args.json != "-":
            print("\n".join(report.listing(scenarios)))
        return 0
    if args.validate:
        problems = [f"{each.id}: {problem}" for each in scenarios for problem in validation.problems(each)]
        print("\n".join(problems) or f"All {len(scenarios)} scenarios are valid.")
        return 2 if problems else 0

    model = options.chosen_model(args)
    if model:
        model.require_key()
        if model.price(1, 1) is None:
            print(
                f"daytwo: the price of {model} is unknown, so --budget-usd cannot stop this run.",
                file=sys.stderr,
            )
    screen = sys.stderr if "-" in (args.json, args.markdown) else sys.stdout
    plan = Plan(scenarios, model, args.repeat, args.budget_usd, args.pause, args.keep, args.db)
    outcome = run_bench(plan, lambda result: print(report.progress(result), file=screen, flush=True))
    if args.json:
        options.write_json(args.json, outcome)
    if args.markdown:
        options.write(args.markdown, report.markdown(outcome))
    print(report.terminal(outcome), file=screen)
    if outcome["stopped"]:
        return 130 if outcome["stopped"] == "interrupted" else 1
    return 3 if any(result["error"] for result in outcome["results"]) else 0
