"""The benchmark's report, for a terminal and as Markdown."""

import re
from importlib.resources import files
from typing import Any

import jinja2

from daytwo.rca.bench.checks import CHECKS
from daytwo.rca.bench.run import Result
from daytwo.rca.bench.scenario import Scenario
from daytwo.rca.wording import counted, one_line

Report = dict[str, Any]


def listing(scenarios: list[Scenario]) -> list[str]:
    width = max(len(scenario.id) for scenario in scenarios)
    return [
        one_line(each.id).ljust(width) + f"  {one_line(each.set):<8}  {one_line(each.title)}"
        for each in scenarios
    ]


def progress(result: Result) -> str:
    failed = ", ".join(result.reasons)
    verdict = f"error: {result.error}" if result.error else f"fails {failed}" if failed else "passes"
    return f"{one_line(result.id):<32} round {result.round}  {verdict}"


def _fraction(rate: Report | None) -> str:
    return f"{rate['passed']}/{rate['total']}" if rate else "-"


def _with_interval(rate: Report | None) -> str:
    if not rate:
        return "-"
    low, high = rate["interval"]
    return f"{_fraction(rate)} ({low:.0%} to {high:.0%})"


def statements(report: Report) -> list[str]:
    """What a reader must know before the tables."""
    meta, summary = report["meta"], report["summary"]
    lines = []
    if report["stopped"]:
        why = (
            f"at its budget of ${meta['budget_usd']:g}"
            if report["stopped"] == "budget"
            else "when interrupted"
        )
        lines.append(
            f"The run stopped {why}, after {summary['ran']} of {summary['planned']} analyses. "
            f"It has no headline."
        )
    elif headline := summary["headline"]:
        low, high = headline["interval"]
        lines.append(
            f"Root cause on the {headline['set']} set: {_fraction(headline)}, {headline['rate']:.0%} "
            f"(95% interval {low:.0%} to {high:.0%}, over {counted(headline['scenarios'], 'scenario')})."
        )
    if "tuned" in summary["sets"]:
        lines.append("The analysis was tuned on the tuned set: passing it is expected, and is no evidence.")
    if lock := meta["lock"]:
        changed = ", ".join(lock["analysis_changed"])
        since = f"has changed since the held-out set was locked ({changed})"
        lines.append(f"The analysis {since if changed else 'is as it was when the held-out set was locked'}.")
        if lock["held_out_changed"]:
            lines.append(f"The held-out files differ from their lock: {', '.join(lock['held_out_changed'])}.")
    if summary["errors"]:
        lines.append(
            f"{summary['errors']} of {summary['ran']} analyses ended in an error, and count as misses."
        )
    if meta["model"]:
        cost = "price unknown" if summary["cost_usd"] is None else f"${summary['cost_usd']:.4f}"
        lines.append(f"{summary['input_tokens']:,} tokens in, {summary['output_tokens']:,} out, {cost}.")
    for name, part in summary["sets"].items():
        if steady := part["consistency"]:
            lines.append(
                f"Consistency on {name}: {steady['same_every_round']} of {steady['scenarios']} "
                f"scenarios had the same "
                f"verdict in every round, and {steady['passed_every_round']} passed in every round."
            )
    if meta["organisation"]:
        lines.append(f"The issues are kept: daytwo rca issues --org {meta['organisation']}")
    return lines


def _table(report: Report, name: str) -> list[list[str]]:
    part = report["summary"]["sets"][name]
    rows = [
        [
            "Check",
            f"{report['meta']['provider']} (95% interval)",
            *(each.replace("_", " ") for each in part["baselines"]),
        ]
    ]
    for key, check in CHECKS.items():
        rows.append(
            [
                check.title,
                _with_interval(part["checks"][key]),
                *(_fraction(each[key]) for each in part["baselines"].values()),
            ]
        )
    return rows


def terminal(report: Report) -> str:
    lines = []
    for name in report["summary"]["sets"]:
        rows = _table(report, name)
        rows[0][0] = one_line(name)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines += ["", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)]
    return "\n".join([*lines, "", *map(one_line, statements(report))])


def _as_text(value: object) -> str:
    """Whatever a model or a log wrote stays text: no markup, links, mentions or table cells."""
    text = re.sub(
        r"[\\`*\[\]|~#$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", r"\\\g<0>", one_line(str(value))
    )
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("@", "@&#8203;")


def markdown(report: Report) -> str:
    environment = jinja2.Environment(finalize=_as_text, trim_blocks=True, undefined=jinja2.StrictUndefined)
    template = environment.from_string(files("daytwo.rca.bench").joinpath("report.md.j2").read_text("utf-8"))
    tables = {name: _table(report, name) for name in report["summary"]["sets"]}
    return template.render(report, statements=statements(report), tables=tables, checks=CHECKS).rstrip()
