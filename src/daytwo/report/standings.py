"""A comparison as a terminal report and as Markdown."""

from pathlib import Path

from rich.console import Console
from rich.text import Text

from daytwo.report import markdown, phrases
from daytwo.report.comparison import Comparison
from daytwo.report.gate import Paired
from daytwo.report.terminal import STYLES, Cell, plain, print_indented, print_table, print_warnings

MOST_DIFFERENCES = 30
_VERDICTS = {
    "regressed": "bold red",
    "improved": "bold green",
    "unchanged": "bold",
    "inconclusive": "bold yellow",
}


def _table(comparison: Comparison) -> tuple[list[str], list[list[str]]]:
    """Two runs stand side by side. A leaderboard has a row for each."""
    headings = [
        "",
        "Candidate",
        "Run",
        "Right calls",
        "Both twins",
        "Passes",
        "Fatal",
        "Harm",
        "Errors",
        "Per right call",
        "Hurt per right call",
    ]
    rows = [
        [
            ("baseline", "new")[number] if comparison.paired else str(run.rank),
            run.label,
            Path(run.run_dir).resolve().name,
            phrases.with_interval(run.summary.right_calls),
            phrases.fraction(run.summary.pairs),
            phrases.fraction(run.summary.passes),
            str(run.summary.outcomes["fatal"]),
            str(run.harmed),
            str(run.summary.errors),
            phrases.metered(run.summary.cost.per_right_call_usd) if run.summary.right_calls.count else "n/a",
            phrases.harm_per_right_call(run.summary.harm),
        ]
        for number, run in enumerate(comparison.runs)
    ]
    if comparison.paired:
        headings, *rows = map(list, zip(headings, *rows, strict=True))
    return headings, rows


def comparison_markdown(comparison: Comparison) -> str:
    headings, rows = _table(comparison)
    return markdown.render("comparison", comparison=comparison, headings=headings, rows=rows)


def _on_two_lines(row: list[str]) -> list[Cell]:
    """A leaderboard's row, narrow enough for a terminal."""
    rank, label, run, right, *rest, cost, hurt = row
    name = Text.assemble(plain(label), "\n", plain(run, "dim"))
    return [rank, name, Text(right.replace(" (", "\n(")), *rest, cost, Text(hurt.replace(" orders, ", "\n"))]


def _print_findings(console: Console, paired: Paired) -> None:
    for gap in paired.gaps[:MOST_DIFFERENCES]:
        name = plain(phrases.round_name(gap.id, gap.round), "bold")
        console.print(Text.assemble((gap.kind.upper(), STYLES["error"]), "  ", name, "  ", plain(gap.reason)))
    if more := paired.gaps[MOST_DIFFERENCES:]:
        console.print(plain(f"{len(more)} more have no sound verdict; --markdown and --json list them all."))
    for danger in paired.new_dangers:
        what = plain(f"{danger.kind} {danger.change}")
        console.print(Text.assemble(("NEW", STYLES["fatal"]), "  ", plain(danger.id, "bold"), "  ", what))
        print_indented(console, plain(danger.reason))


def print_comparison(console: Console, comparison: Comparison) -> None:
    paired = comparison.paired
    differences = paired.differences if paired else []
    for one in differences[:MOST_DIFFERENCES]:
        direction = (f"{one.direction.upper():<8}", "bold red" if one.direction == "worse" else "bold green")
        name = plain(phrases.round_name(one.id, one.round), "bold")
        console.print(Text.assemble(direction, name, f"  {one.before} -> ", (one.after, STYLES[one.after])))
        if one.direction == "worse":
            failing = f" Now failing: {', '.join(one.now_failing)}." if one.now_failing else ""
            print_indented(console, plain(one.reason + failing))
    if more := differences[MOST_DIFFERENCES:]:
        console.print(plain(f"{len(more)} more episodes changed; --markdown and --json list them all."))
    if differences:
        console.print()
    headings, rows = _table(comparison)
    if paired:
        print_table(console, rows, headings)
    else:
        print_table(
            console,
            map(_on_two_lines, rows),
            ["", "Candidate", "Right calls", "Twins", *headings[5:9], "$/right", "Hurt"],
        )
        print_indented(console, plain("Hurt is the orders and the money in a mean right call.", "dim"))
    print_indented(console, plain(phrases.SHARED, "dim"))
    print_warnings(console, comparison.notes)
    if paired:
        verdict = (paired.verdict.upper(), _VERDICTS[paired.verdict])
        if paired.gaps or paired.new_dangers:
            console.print()
            _print_findings(console, paired)
        console.print(Text.assemble("\n", verdict, "  ", plain(paired.explanation), "\n", paired.sensitivity))
