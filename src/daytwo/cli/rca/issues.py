"""`daytwo rca issues`: the issues that analyses with `--project` have kept."""

import argparse

from daytwo.cli.rca import options
from daytwo.errors import UsageError, near_matches


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "examples:\n  daytwo rca issues --project shop\n  daytwo rca issues --close 3"
    parser.add_argument("--project", metavar="NAME", help="only this project's")
    parser.add_argument("--org", metavar="NAME", help="only this organisation's")
    parser.add_argument("--all", action="store_true", help="closed issues too")
    parser.add_argument(
        "--close", type=int, metavar="ID", help="close this issue; if it comes back, a new one opens"
    )
    parser.add_argument("--json", metavar="F", help="write the issues as JSON")
    options.add_database_option(parser)


def run(args: argparse.Namespace) -> int:
    from daytwo.rca.store import open_store
    from daytwo.rca.wording import one_line, shortened

    options.require_writable(args.json)
    with open_store(args.db, create=False) as store:
        if args.close is not None:
            store.close_issue(args.close)
            print(f"Closed issue {args.close}.")
            return 0
        organisations = store.organisations()
        projects = {name for each in organisations for name in each.projects}
        for noun, name, known in (
            ("organisation", args.org, {each.name for each in organisations}),
            ("project", args.project, projects),
        ):
            if name and known and name not in known:
                raise UsageError(f"there is no {noun} {name!r}. {near_matches(name, known)}")
        issues = store.issues(args.org, args.project, None if args.all else "open")
    if args.json:
        rows = [
            {key: value for key, value in vars(each).items() if key != "issue"} | each.issue.model_dump()
            for each in issues
        ]
        options.write_json(args.json, {"format_version": 1, "issues": rows})
    if args.json == "-":
        return 0
    for each in issues:
        state = f"{each.status}, seen {each.times_seen}x, last {each.last_seen}"
        print(
            one_line(
                f"#{each.id} {each.issue.severity} in {each.issue.component} "
                f"({each.organisation}/{each.project}; {state})"
            )
        )
        print(f"    {shortened(each.issue.root_cause, 220)}")
    if not issues:
        print("No issues. `daytwo rca analyze LOG --project NAME` keeps them.")
    for organisation in organisations:
        cap = organisation.monthly_cap_usd
        if args.org in (None, organisation.name) and (organisation.spent_this_month_usd or cap is not None):
            limit = "" if cap is None else f" of ${cap:g}"
            print(
                one_line(
                    f"{organisation.name} has spent ${organisation.spent_this_month_usd:.4f}"
                    f"{limit} this month."
                )
            )
    return 0
