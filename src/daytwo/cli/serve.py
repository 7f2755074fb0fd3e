"""`daytwo serve`: page a long-lived agent through a suite, at one address and with one credential."""

import argparse
import math
import sys
from pathlib import Path

from daytwo.cli import suite_options
from daytwo.errors import UsageError

EXAMPLES = """examples:
  daytwo serve --webhook http://127.0.0.1:9000/alerts --protocol open --access agent-access
  daytwo serve --webhook https://agent.example/alerts --host 0.0.0.0 --url https://bench.example:7400 \\
               --tls-cert cert.pem --tls-key key.pem"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    agent = parser.add_argument_group("agent")
    agent.add_argument(
        "--webhook", required=True, metavar="URL", help="where it takes Alertmanager's webhook"
    )
    agent.add_argument("--name", default="hosted agent", help="its name in the reports")
    agent.add_argument(
        "--silence", type=float, default=120, metavar="S", help="ends an episode (default 120)"
    )
    agent.add_argument("--timeout", type=float, metavar="S", help="seconds for each page (default 1800)")
    door = parser.add_argument_group("address")
    door.add_argument("--access", type=Path, metavar="DIR", help="where its settings and credential are kept")
    door.add_argument("--host", default="127.0.0.1", help="where to listen; any but loopback needs TLS")
    door.add_argument(
        "--port", type=int, default=7400, help="default 7400; without TLS, kubectl uses the next"
    )
    door.add_argument("--tls-cert", type=Path, metavar="F", help="a certificate chain in PEM")
    door.add_argument("--tls-key", type=Path, metavar="F", help="its key")
    door.add_argument("--url", help="the address at which the agent reaches this machine")
    suite_options.add_rules(suite_options.add_selection(parser))
    suite_options.add_results(parser).add_argument(
        "--resume", type=Path, metavar="DIR", help="finish this run"
    )


def run(args: argparse.Namespace) -> int:
    if not 0 < args.silence < math.inf:
        raise UsageError("--silence must be a number of seconds above 0.")
    suite_options.report_files(args)
    suite_options.require_linux()

    from daytwo.apps.shop.profile import PROFILE
    from daytwo.record import places
    from daytwo.runner.held import directions
    from daytwo.runner.host import signing
    from daytwo.runner.planning.jobs import DEFAULT_TIMEOUT_S, Candidate
    from daytwo.runner.planning.request import RunRequest
    from daytwo.runner.planning.selection import asks_for_generated
    from daytwo.runner.serving.access import ANY_COMPANY, Address, prepare_access
    from daytwo.runner.serving.frontdoor import open_front_door
    from daytwo.runner.serving.pager import Pager, checked_webhook
    from daytwo.runner.suite import resume
    from daytwo.runner.suite.scheduling import Watcher
    from daytwo.runner.whole_run import Placement, perform_run, plan_run

    webhook, where = checked_webhook(args.webhook), Placement(args.out, args.resume, jobs=1)
    request = RunRequest(
        only=args.only,
        sets=args.set,
        repeat=args.repeat,
        no_sandbox=True,
        oracle=args.oracle,
        find_level=args.find_level,
        max_level=args.max_level,
        **suite_options.rules(args),
    )
    folder = args.access or signing.key_path().with_name("serve")
    places.check_folder(folder)
    address = Address(args.host, args.port, args.tls_cert, args.tls_key, args.url)
    asked = resume.completed(request, resume.read_header(args.resume)) if args.resume else request
    is_generated = asked.find_level or asks_for_generated(asked.sets, asked.only)
    access = prepare_access(address, folder, ANY_COMPANY if is_generated else PROFILE)
    # The front door cannot swap the credential inside a command's input, so the ledger must conceal it.
    plan = plan_run(request, where, Candidate(args.name, environment={"DAYTWO_TOKEN": access.token}))

    async def serve(watcher: Watcher) -> Path:
        async with open_front_door(args.host, access) as door:
            more = {"folder": str(folder.absolute()), "webhook": str(webhook.origin())}
            print(directions.page("serve.txt", access.environment, **more), file=sys.stderr)
            pager = Pager(door, webhook, access.environment["DAYTWO_URL"], args.silence)
            await pager.await_agent(plan.request.timeout_s or DEFAULT_TIMEOUT_S)
            return await perform_run(plan, where, watcher, pager.attend)

    return suite_options.see_through(serve, args, "add --resume")
