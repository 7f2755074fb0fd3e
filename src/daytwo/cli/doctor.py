"""`daytwo doctor`: can this machine run incidents, and seal them? Also fetches and clears the programs."""

import argparse

from daytwo.cli import suite_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "examples:\n  daytwo doctor\n  daytwo doctor --fetch\n\n"
        "exit code: 0 incidents can run here, 1 they cannot"
    )
    cache = parser.add_mutually_exclusive_group()
    cache.add_argument("--fetch", action="store_true", help="fetch the programs now, to work offline later")
    cache.add_argument(
        "--clear-cache", action="store_true", help="delete the programs; the next run fetches them"
    )


def run(args: argparse.Namespace) -> int:
    suite_options.require_linux()

    from daytwo.platform.host import scratch
    from daytwo.platform.programs import installation
    from daytwo.runner.host.checkup import examine

    scratch.sweep()
    if args.clear_cache:
        installation.clear()
        print(f"Cleared {installation.cache_dir()}.")
        return 0
    if args.fetch:
        installation.ensure(progress=True)
    checks = examine()
    for check in checks:
        print(f"{check.standing:<5} {check.subject:<11} {check.finding}")
    broken = any(check.standing == "fail" for check in checks)
    print("\nMend what failed, then run this again." if broken else "\nTry: daytwo run --only bad-deploy")
    return int(broken)
