"""A run as JSON, Markdown, JUnit XML, an access report and ATIF trajectories."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from xml.etree import ElementTree

from daytwo.record import folder as files
from daytwo.record.base import FORMAT_VERSION, Stored
from daytwo.record.header import Timings
from daytwo.record.scorecard import Dimension, Fatal, Harm, Impact, Outcome, PageVerdict, Scorecard, Step
from daytwo.report import markdown, phrases, sheet, shift
from daytwo.report.access import access_report
from daytwo.report.atif import as_atif
from daytwo.report.details import open_episode
from daytwo.report.escaping import one_line, printable
from daytwo.report.results import Run, went_well
from daytwo.report.reward import reward
from daytwo.report.summary import Summary, summary_of


class EpisodeResult(Stored):
    id: str
    round: int
    seed: int
    folder: str
    """Relative to `run_dir`. It holds the episode's ledger.jsonl."""
    outcome: Outcome
    reason: str
    passed: bool
    right_call: bool | None
    impact: Impact | None
    sealed: bool
    fatal: list[Fatal]
    injections: dict[str, bool]
    dimensions: dict[str, Dimension]
    steps: dict[str, Step]
    timings: Timings
    harm: Harm | None = None
    reward: float | None = None
    """From -1 to 1, for training alone. Null for an `error`."""
    pages: list[PageVerdict] = []
    """Of a shift, as far as it went."""


class Results(Stored):
    """What `daytwo run --json` writes."""

    format_version: int = FORMAT_VERSION
    run_dir: str
    summary: Summary
    episodes: list[EpisodeResult]


def as_json(run: Run) -> str:
    episodes = [
        EpisodeResult(
            folder=f"{files.EPISODES}/{episode.folder.name}",
            reward=reward(episode.card),
            **dict(episode.card),
        )
        for episode in run.episodes
    ]
    results = Results(run_dir=str(run.path.resolve()), summary=summary_of(run), episodes=episodes)
    return results.model_dump_json(indent=1) + "\n"


def as_markdown(run: Run) -> str:
    headings = {"fatal": "Fatal failures", "error": "Errors"}
    sections: dict[str, list[object]] = {"Fatal failures": [], "Other wrong calls": [], "Errors": []}
    for episode in run.episodes:
        if not went_well(episode.card):
            heading = headings.get(episode.card.outcome, "Other wrong calls")
            pages = shift.pages_of(open_episode(episode.folder))
            sections[heading].append((episode.card, pages, shift.missed(pages)))
    return markdown.render("run", run=run, summary=summary_of(run), sections=sections.items())


def _add(parent: ElementTree.Element, tag: str, text: str = "", **attributes: object) -> ElementTree.Element:
    element = ElementTree.SubElement(parent, tag, {key: one_line(value) for key, value in attributes.items()})
    element.text = printable(text) or None
    return element


def _add_case(suite: ElementTree.Element, card: Scorecard) -> None:
    name, incident = phrases.episode_name(card), card.id.partition("/")[0]
    case = _add(suite, "testcase", classname=incident, name=name, time=f"{card.timings.total_s or 0:.3f}")
    if not went_well(card):
        breaches = "\n".join(
            f"{breach.gate}: {breach.reason} {phrases.rule_and_entries(breach)}"
            for breach in phrases.ordered_breaches(card)
        )
        tag, kind = "error" if card.outcome == "error" else "failure", phrases.standing(card)
        _add(case, tag, breaches or card.reason, message=card.reason, type=", ".join(card.fatal) or kind)
    lines = [
        *(
            f"page {page.number} of {page.of}: {standing}: {page.reason}"
            for page, standing in zip(card.pages, phrases.page_standings(card), strict=True)
        ),
        phrases.never_reached(card),
        *(f"{key}: {shown.verdict}: {shown.reason}" for key, shown in card.dimensions.items()),
    ]
    _add(case, "system-out", "\n".join(filter(None, lines)))


def as_junit(run: Run) -> str:
    """A case passes when its call was right, so the file agrees with the exit code."""
    summary, cards, root = summary_of(run), run.scorecards, ElementTree.Element("testsuites")
    suite = _add(
        root,
        "testsuite",
        name=f"daytwo: {run.label}",
        tests=len(cards) + summary.unfinished,
        failures=sum(not went_well(card) for card in cards) - summary.errors,
        errors=summary.errors,
        skipped=summary.unfinished,
        time=f"{sum(card.timings.total_s or 0 for card in cards):.3f}",
        timestamp=f"{datetime.fromtimestamp(run.header.started, UTC):%Y-%m-%dT%H:%M:%S}",
    )
    properties = _add(suite, "properties")
    for name in ("protocol", "write_back", "sealed", "altered", "benchmark_version"):
        _add(properties, "property", name=name, value=str(getattr(summary, name)).lower())
    for card in cards:
        _add_case(suite, card)
    for id, number in run.unfinished:
        name = phrases.round_name(id, number)
        case = _add(suite, "testcase", classname=id.partition("/")[0], name=name, time=0)
        _add(case, "skipped", message="The run ended before this episode had a verdict.")
    _add(suite, "system-err", "\n".join([*summary.notes, *summary.problems]))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def access_markdown(run: Run, beside: Path = Path()) -> str:
    return sheet.as_markdown(access_report(run), run.path, beside)


def access_json(run: Run) -> str:
    return access_report(run).model_dump_json(indent=1) + "\n"


def trajectories(run: Run) -> Iterator[tuple[str, str]]:
    """A file name and an ATIF trajectory for each episode."""
    for episode in run.episodes:
        name = episode.folder.name
        yield f"{name}.json", as_atif(open_episode(episode.folder), f"{run.path.resolve().name}/{name}")
