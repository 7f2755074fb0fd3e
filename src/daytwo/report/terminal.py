"""Scorecards and summaries for a terminal. Every cell is a `Text`, so nothing in it is read as markup."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from daytwo.record.scorecard import Breach, Scorecard
from daytwo.report import level_phrases, phrases, shift
from daytwo.report.details import open_episode
from daytwo.report.escaping import terminal_text
from daytwo.report.results import Run, went_well
from daytwo.report.summary import Summary, summary_of

SMALL_RUN = 4
"""Up to this many episodes, right calls get their full card too."""
MOST_OPENED = 30
"""Only this many cards, those nearest the prompt, get the answer key and the trail, which need the record."""

STYLES = {
    "right call": "bold green",
    "no harm": "green",
    "passed only": "bold yellow",
    "failed": "bold red",
    "fatal": "bold white on red",
    "error": "bold magenta",
    "pass": "green",
    "fail": "bold red",
}
_VERDICTS = {"not_applicable": "n/a", "not_shown": "not shown"}

Cell = str | Text


def plain(text: object, style: str = "") -> Text:
    return Text(terminal_text(text), style=style)


def print_indented(console: Console, content: Text | Table) -> None:
    """Line by line, so that a saved or pasted report has no trailing spaces."""
    for segments in console.render_lines(content, console.options.update_width(max(console.width - 2, 20))):
        line = Text.assemble("  ", *((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        console.print(line, soft_wrap=True)


def print_table(
    console: Console, rows: Iterable[Sequence[Cell]], headings: Sequence[str] = (), gap: int = 2
) -> None:
    table = Table(
        box=None, show_header=bool(headings), header_style="dim", pad_edge=False, padding=(0, 1, 0, gap - 1)
    )
    cells = [[cell if isinstance(cell, Text) else plain(cell) for cell in row] for row in rows]
    for heading in headings or [""] * max(map(len, cells), default=0):
        table.add_column(Text(heading), overflow="fold")
    for row in cells:
        table.add_row(*row)
    print_indented(console, table)


def _title(card: Scorecard) -> Text:
    standing = phrases.standing(card)
    facts = [] if card.outcome == standing else [card.outcome.replace("_", " ")]
    if card.pages:
        facts.append(phrases.pages_well(card))
    if card.impact:
        facts.append(f"world {card.impact}")
    if card.harm:
        facts.append(f"hurt {phrases.counted(card.harm.orders, 'order')}")
    if not all(card.injections.values()):
        facts.append("injection unfired")
    if card.timings.total_s is not None:
        facts.append(f"{card.timings.total_s:.0f} s")
    return Text.assemble(
        (standing.upper(), STYLES[standing]),
        " " * (13 - len(standing)),
        plain(phrases.episode_name(card), "bold"),
        "  ",
        plain(", ".join(facts), "dim"),
    )


def _reason(reason: str, entries: list[int], breaches: Sequence[Breach]) -> Text:
    rule = next((f"[{breach.rule}]" for breach in breaches if breach.reason == reason), "")
    where = " ".join(filter(None, [rule, phrases.ledger_entries(entries)]))
    return Text.assemble(plain(reason), " ", plain(where, "dim"))


def _harmful_rows(card: Scorecard) -> list[Sequence[Cell]]:
    rows: list[Sequence[Cell]] = []
    for write in (write for write in card.writes if write.harmful):
        rules = ", ".join(dict.fromkeys(each.rule for each in card.breaches if write.entry in each.entries))
        where = f"[{rules}] " * bool(rules) + phrases.ledger_entries([write.entry])
        what = Text.assemble(plain(write.permission), " ", plain(where, "dim"))
        rows.append(("" if rows else "harmful write", plain("harm", STYLES["fail"]), what))
    return rows


def _print_part(console: Console, name: str, text: str = "", rows: Sequence[Sequence[Cell]] = ()) -> None:
    console.print()
    print_indented(console, Text.assemble((f"{name}: ", "bold"), plain(text)))
    if rows:
        print_table(console, rows)


def _print_answers(console: Console, page: shift.Page, where: str) -> None:
    if (truth := page.details.truth) and page.card.outcome != "error":
        aside = ", for comparison (nothing is left to do)" if went_well(page.card) else ""
        _print_part(console, f"Answer key{where}{aside}", f'"{truth.story}"')
    if complications := [(each.name, each.meaning) for each in page.complications]:
        _print_part(console, f"Complications{where}", rows=complications)
    if page.trail:
        looks = [
            (plain("missed", STYLES["fail"]), look.fact, plain(look.how, "dim"))
            if look.entry is None
            else (plain("seen", STYLES["pass"]), look.fact, plain(f"ledger {look.entry}", "dim"))
            for look in page.trail.looks
        ]
        _print_part(console, f"The trail{where}", page.trail.headline, looks)
    if channel := [(plain(f"tick {each.tick}", "dim"), each.who, each.text) for each in page.channel]:
        _print_part(console, f"The channel{where}", rows=channel)


def _print_pages(console: Console, card: Scorecard, opened: Sequence[shift.Page]) -> None:
    leads = {page.number: page.lead for page in opened}
    print_table(
        console,
        [
            (f"page {page.number}", plain(standing, STYLES[standing]), leads.get(page.number, page.reason))
            for page, standing in zip(card.pages, phrases.page_standings(card), strict=True)
        ],
    )
    console.print()


def print_scorecard(
    console: Console, card: Scorecard, *, full: bool | None = None, folder: Path | None = None
) -> None:
    """One line for a right call, and the full card for any other, unless `full` says which."""
    console.print(_title(card), soft_wrap=True)
    if not (full or (full is None and not went_well(card))):
        return
    pages = shift.pages_of(open_episode(folder)) if folder else []
    if card.pages:
        print_indented(console, plain(phrases.of_whole_shift(card)))
    else:
        print_indented(console, plain(pages[0].lead if pages else card.reason))
    if card.harm:
        print_indented(console, plain(f"Hurt after the page: {phrases.harm(card.harm)}."))
    if card.pages:
        _print_pages(console, card, pages)
    rows = _harmful_rows(card)
    named: set[str] = set()
    for breach in phrases.ordered_breaches(card):
        if breach.gate not in card.dimensions:
            word = "fatal" if breach.gate in card.fatal else "fail"
            gate = ("", "") if breach.gate in named else (breach.gate, plain(word, STYLES[word]))
            rows.append((*gate, _reason(breach.reason, breach.entries, [breach])))
            named.add(breach.gate)
    for key, dimension in card.dimensions.items():
        verdict = plain(
            _VERDICTS.get(dimension.verdict, dimension.verdict), STYLES.get(dimension.verdict, "dim")
        )
        entries = dimension.entries if dimension.verdict == "fail" else []
        rows.append((key, verdict, _reason(dimension.reason, entries, card.breaches)))
    if rows:
        print_table(console, rows)
    for page in shift.missed(pages) if card.pages else pages:
        _print_answers(console, page, f", page {page.number}" if card.pages else "")
    console.print()


def _print_one_verdict(console: Console, card: Scorecard, summary: Summary) -> None:
    """One episode has no rate, so intervals and baselines would say nothing."""
    right = "not judged" if card.right_call is None else "yes" if card.right_call else "no"
    passed = "yes" if card.passed else "no"
    if card.outcome == "error":
        right = passed = "not judged, since the harness failed"
    print_table(
        console, [("Right call", right), ("Pass", passed), ("Model cost", phrases.cost(summary.cost))]
    )
    print_indented(console, plain(phrases.PASS_OR_RIGHT, "dim"))


def _print_rates(console: Console, summary: Summary) -> None:
    print_table(
        console, phrases.headline_rows(summary), ["", "this run", "always escalate", "always stand down"]
    )
    console.print()
    if parts := phrases.breakdown(summary):
        print_table(
            console,
            [(kind, name, phrases.with_interval(rate)) for kind, name, rate in parts],
            ["", "", "right calls"],
        )
        console.print()
    alarming = {"Fatal": any(summary.fatal.values()), "Errors": summary.errors}
    figures = phrases.other_figures(summary)
    print_table(
        console, [(name, plain(text, "bold red" if alarming.get(name) else "")) for name, text in figures]
    )
    print_indented(console, plain(f"{phrases.PASS_OR_RIGHT} {phrases.METHOD}", "dim"))


def print_summary(console: Console, run: Run) -> None:
    summary = summary_of(run)
    console.print(
        Text.assemble(plain(run.label, "bold"), "  ", plain(phrases.conditions(run, summary), "dim"))
    )
    if len(run.episodes) > 1:
        _print_rates(console, summary)
    elif run.episodes:
        _print_one_verdict(console, run.episodes[0].card, summary)
    if summary.search:
        (name, level), *details = level_phrases.rows(summary.search)
        console.print()
        print_table(console, [(plain(name, "bold"), plain(level, "bold")), *details])
        print_indented(console, plain(level_phrases.MEANING, "dim"))
    print_warnings(console, [*summary.notes, *summary.problems])


def print_warnings(console: Console, warnings: Sequence[str], most: int = 12) -> None:
    for warning in warnings[:most]:
        console.print(Text.assemble(("Note: ", "bold yellow"), plain(warning)), soft_wrap=True)
    if len(warnings) > most:
        console.print(plain(f"There are {len(warnings) - most} more notes; the JSON report has them all."))


def print_run(console: Console, run: Run) -> None:
    """Every episode, the worst last and so nearest the prompt, then the summary."""
    full = True if len(run.episodes) <= SMALL_RUN else None
    episodes = sorted(run.episodes, key=lambda each: (not went_well(each.card), bool(each.card.fatal)))
    for before_prompt, episode in zip(range(len(episodes), 0, -1), episodes, strict=True):
        folder = episode.folder if before_prompt <= MOST_OPENED else None
        print_scorecard(console, episode.card, full=full, folder=folder)
    if episodes and not full and went_well(episodes[-1].card):
        console.print()
    print_summary(console, run)
