"""An analysis as one screen of text."""

import re
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence

from daytwo.rca.analysis import Analysis
from daytwo.rca.issues import Evidence, Issue
from daytwo.rca.logs.record import NOT_UNDERSTOOD, FileSummary
from daytwo.rca.logs.times import iso
from daytwo.rca.store import StoredIssue
from daytwo.rca.wording import counted, one_line, shortened

_MOST_FILES = 8
_LABEL = 14
_UNREAD = re.compile(
    rf"{re.escape(NOT_UNDERSTOOD)}|not understood|^left out|too few points|is broken|had failed"
)
_NOUNS = {
    "logs": "record",
    "cluster": "cluster entry",
    "traces": "span",
    "deploys": "deploy",
    "flags": "flag change",
    "alerts": "alert",
}
Holdings = Mapping[str, tuple[str, int]]


def _amount(kind: str, count: int) -> str:
    return (
        f"{count:,} series"
        if kind == "metrics"
        else counted(count, _NOUNS[kind]).replace("entrys", "entries")
    )


def describe_input(
    files: Sequence[FileSummary], warnings: Sequence[str], holdings: Holdings | None = None
) -> list[str]:
    holdings = holdings or {}
    amounts = Counter({"logs": sum(file.records for file in files)})
    for kind, count in holdings.values():
        amounts[kind] += count
    read = [_amount(kind, count) for kind, count in amounts.items() if count] or ["0 records"]
    lines = [f"Read {', '.join(read)} from {counted(len(files), 'file')}"]
    shown = sorted(files, key=lambda file: not (file.records or holdings.get(file.name, ("", 0))[1]))[
        :_MOST_FILES
    ]
    width = max((len(file.name) for file in shown), default=0)
    for file in shown:
        kind, count = holdings.get(file.name, ("", 0))
        span = "" if kind else "no times" if file.records else "no records"
        if file.first and file.last:
            first, last = iso(file.first), iso(file.last)
            span = f"{first} to {last[11:] if last[:10] == first[:10] else last}"
        zone = f"({file.assumed_zone} assumed)" if file.assumed_zone else ""
        details = "  ".join(filter(None, [kind, span, zone]))
        lines.append(f"  {one_line(file.name):<{width}}  {file.records + count:>7,}  {details}")
    if len(files) > _MOST_FILES:
        lines.append(f"  and {len(files) - _MOST_FILES} more; --json lists them all")
    noted: dict[str, list[FileSummary]] = {}
    for file in files:
        for note in file.notes:
            noted.setdefault(note, []).append(file)
    for note, where in noted.items():
        times = sum(file.notes[note] for file in where)
        others = f" and {len(where) - 1} more" if len(where) > 1 else ""
        lines.append(
            one_line(f"Note: {where[0].name}{others}: {note}{f' ({times:,} times)' * (times > len(where))}")
        )
    return lines + [f"Warning: {one_line(warning)}" for warning in warnings]


def render(analysis: Analysis, stored: Sequence[StoredIssue], width: int) -> str:
    lines = [*describe_input(analysis.case.files, analysis.warnings, analysis.case.scene.holdings), ""]
    others = analysis.issues
    if analysis.found:
        top, *others = analysis.issues
        lines += _in_full(top, analysis.starts_after_onset, width)
        others = [
            each for each in others if each.component not in [one.component for one in top.alternatives]
        ]
    else:
        lines.append(_no_cause(analysis))
    if others:
        lines.append("")
    for issue in others:
        place = f" at {one_line(issue.evidence[0].file)}:{issue.evidence[0].line}" if issue.evidence else ""
        lines.append(
            shortened(f"Also, {issue.severity} in {issue.component}{place}: {issue.root_cause}", 2 * width)
        )
    for usage in analysis.usage:
        cost = "price unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
        lines.append(
            f"{analysis.provider}: {usage.input_tokens:,} tokens in, {usage.output_tokens:,} out, {cost}"
        )
    for each in stored:
        verb = "Opened" if each.times_seen == 1 else "Updated"
        lines.append(one_line(f"{verb} issue {each.id} in {each.organisation}/{each.project}"))
    return "\n".join(lines)


def _no_cause(analysis: Analysis) -> str:
    case = analysis.case
    unread = [file.name for file in case.files if any(_UNREAD.search(note) for note in file.notes)]
    if unread:
        more = f" and {len(unread) - 1} more" if len(unread) > 1 else ""
        return one_line(
            f"No conclusion: {unread[0]}{more} could not be read in full, and the rest shows no cause."
        )
    if any(alert.is_firing for alert in case.scene.alerts):
        return "No cause found, though an alert is firing. Add logs, cluster state or metrics from its time."
    if case.scene:
        return "No cause found: nothing in this input stands out as an incident."
    if case.by_level:
        return "No cause found: nothing in these logs stands out as an incident."
    return "No cause found: there are no records."


def _evidence_line(evidence: Evidence, width: int) -> str:
    place = f"{one_line(evidence.file)}:{evidence.line}"
    return f"{place}  {shortened(evidence.quote, max(width - _LABEL - len(place) - 6, 90))}"


def _title(component: str, kind: str | None) -> str:
    return f"{kind} {component}" if kind in ("node", "namespace") else component


def _in_full(issue: Issue, starts_after_onset: bool, width: int) -> list[str]:
    unknown = "unknown: these logs start after the onset" if starts_after_onset else "unknown"
    rows = [
        ("Onset", issue.onset or unknown),
        ("Likely cause", issue.root_cause),
        ("What happened", issue.description),
    ]
    rows.append(("Affected", ", ".join(issue.affected_services)))
    rows += [
        ("" if index else "Evidence", _evidence_line(each, width))
        for index, each in enumerate(issue.evidence[:7])
    ]
    rows += [("Suspect", f'{each.sha[:7]} "{each.subject}": {each.why}.') for each in issue.suspects]
    rows.append(("Check next", issue.recommendation))
    for place, other in enumerate(issue.alternatives, 2):
        title = f"{_title(other.component, other.component_kind)} ({other.confidence:.2f})"
        rows.append(
            (f"Candidate {place}", shortened(f"{title}: {other.root_cause}", 2 * (width - _LABEL) - 20))
        )
        rows += [("", _evidence_line(each, width)) for each in other.evidence[:2]]
    title = _title(issue.component, issue.component_kind)
    lines = [f"{issue.severity.upper()} in {title} (confidence {issue.confidence:.2f})"]
    for label, text in rows:
        wrapped = textwrap.wrap(text, width - _LABEL, break_long_words=False, break_on_hyphens=False)
        lines += [f"{'' if index else label:<{_LABEL}}{line}" for index, line in enumerate(wrapped)]
    return lines
