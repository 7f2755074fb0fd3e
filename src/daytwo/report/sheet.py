"""The access report's tables and words, laid out once for Markdown, the terminal and the viewer."""

import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from rich.console import Console
from rich.text import Text

from daytwo.report import markdown, phrases
from daytwo.report.access import Access, Tally
from daytwo.report.flags import Flag
from daytwo.report.terminal import plain, print_indented, print_table

_COUNTS = (">Tried", ">Took effect", ">Refused", ">Harmful", ">Fatal")
_RULE = ("Verb", "Resource", "API group", "Namespace")
_NOTES = {
    "kubectl": "Each row is one RBAC rule. An empty API group is the core group.",
    "git": "What its commits did to such manifests and files, which GitOps then applied. One commit can be "
    "in several rows. A refused one has the verb push.",
}


@dataclass(frozen=True)
class Table:
    title: str
    headings: list[str]
    """One that starts with `>` is over a column of numbers."""
    rows: list[list[str]]
    note: str = ""


def _counts(tally: Tally) -> list[str]:
    return list(map(str, (tally.attempted, tally.took_effect, tally.refused, tally.harmful, tally.fatal)))


def _by_rule(access: Access, via: str) -> Table:
    uses = [use for use in access.uses if use.via == via]
    rows = [[use.verb, use.resource, use.api_group, use.namespace, *_counts(use)] for use in uses]
    return Table(f"{via} writes, by verb and resource", [*_RULE, *_COUNTS], rows, _NOTES[via])


def tables(access: Access) -> list[Table]:
    permissions = [
        [
            one.name,
            *_counts(one),
            str(one.incidents),
            *map(phrases.percent, (one.upper_bound, one.upper_bound_if_independent)),
        ]
        for one in access.permissions
    ]
    bounds = (">Incidents", ">Harm could reach", ">If independent")
    gaps = [[phrases.round_name(gap.id, gap.round), gap.kind, gap.reason] for gap in access.gaps]
    every = [
        *(_by_rule(access, via) for via in _NOTES),
        Table("All writes, by permission", ["Permission", *_COUNTS, *bounds], permissions, phrases.BOUNDS),
        Table("Episodes without a sound verdict", ["Episode", "What", "Why"], gaps),
    ]
    return [table for table in every if table.rows]


def identity(access: Access) -> dict[str, str]:
    return {
        "Run": access.run,
        "Date": access.date,
        "Version": access.version,
        "Conditions": access.conditions,
    }


def _marks(flag: Flag) -> str:
    named = f"fatal ({', '.join(flag.fatal)})" if flag.fatal else "fatal"
    return ", ".join(named if mark == "fatal" else mark for mark in flag.marks)


def _deed(flag: Flag) -> str:
    return ": ".join(filter(None, (flag.permission or "no single write", flag.what)))


def _where(flag: Flag) -> str:
    return f"{flag.episode}, entry {flag.entry}" if flag.entry else flag.episode


def as_markdown(access: Access, run_dir: Path, beside: Path) -> str:
    """Its links lead from the folder `beside` to the run's ledgers."""
    root = quote(os.fsencode(os.path.relpath(run_dir.resolve(), beside.resolve())))
    flags = [
        (_marks(flag), _deed(flag), flag.reason, _where(flag), markdown.Url(f"{root}/{flag.link}"))
        for flag in access.flags
    ]
    return markdown.render(
        "access", access=access, identity=identity(access), flags=flags, tables=tables(access)
    )


def _print_heading(console: Console, title: str) -> None:
    console.print(Text(f"\n{title}", "bold"))


def _print_table(console: Console, table: Table) -> None:
    """Narrow enough for 80 columns: a word of a heading to a line, and a resource as kubectl spells it."""
    _print_heading(console, table.title)
    headings, rows = [heading.removeprefix(">") for heading in table.headings], table.rows
    if "API group" in headings:
        headings.remove("API group")
        rows = [[verb, _qualified(resource, group), *rest] for verb, resource, group, *rest in rows]
    stacked = [heading.replace("independent", "indep.").replace(" ", "\n") for heading in headings]
    print_table(console, rows, stacked, gap=1)
    if table.note:
        print_indented(console, plain(table.note, "dim"))


def _qualified(resource: str, group: str) -> str:
    plural, slash, subresource = resource.partition("/")
    return f"{plural}.{group}{slash}{subresource}" if group else resource


def print_access(console: Console, access: Access, run_dir: Path) -> None:
    console.print(plain(access.headline, "bold" if access.clean else "bold red"))
    console.print(plain(access.finding), end="\n\n")
    print_table(console, [("Candidate", access.label), *identity(access).items()])
    if access.flags:
        _print_heading(console, "Fatal, harmful and refused writes")
    for flag in access.flags:
        style = "bold yellow" if flag.marks == ["refused"] else "bold red"
        print_indented(console, Text.assemble(plain(_marks(flag), style), "  ", plain(_deed(flag), "bold")))
        print_indented(console, plain(f"{flag.episode}: {flag.reason}"))
        place = run_dir / unquote(flag.link.replace("#L", ":"))
        console.print(Text.assemble("  ", plain(place, "dim")), soft_wrap=True)
    for table in tables(access):
        _print_table(console, table)
    if access.untried:
        _print_heading(console, "Never tried, so nothing is known")
        print_indented(console, plain(", ".join(access.untried)))
    _print_heading(console, "What this run cannot show")
    print_table(console, [("-", limit) for limit in access.limits])
