"""An analysis as one screen of text."""

import textwrap
from collections.abc import Sequence

from daytwo.rca.analysis import Analysis
from daytwo.rca.issues import Issue
from daytwo.rca.logs.record import FileSummary
from daytwo.rca.logs.times import iso
from daytwo.rca.store import StoredIssue
from daytwo.rca.wording import counted, one_line, shortened

_MOST_FILES = 8
_LABEL = 14


def describe_input(files: Sequence[FileSummary], warnings: Sequence[str]) -> list[str]:
    lines = [
        f"Read {counted(sum(file.records for file in files), 'record')} from {counted(len(files), 'file')}"
    ]
    width = max((len(file.name) for file in files[:_MOST_FILES]), default=0)
    for file in files[:_MOST_FILES]:
        span = "no times" if file.records else "no records"
        if file.first and file.last:
            first, last = iso(file.first), iso(file.last)
            span = f"{first} to {last[11:] if last[:10] == first[:10] else last}"
        zone = f"  ({file.assumed_zone} assumed)" if file.assumed_zone else ""
        lines.append(f"  {one_line(file.name):<{width}}  {file.records:>7,}  {span}{zone}")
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
    lines = [*describe_input(analysis.case.files, analysis.warnings), ""]
    others = analysis.issues
    if analysis.found:
        top, *others = analysis.issues
        lines += _in_full(top, analysis.starts_after_onset, width)
    else:
        why = (
            "nothing in these logs stands out as an incident"
            if analysis.case.by_level
            else "there are no records"
        )
        lines.append(f"No cause found: {why}.")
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


def _in_full(issue: Issue, starts_after_onset: bool, width: int) -> list[str]:
    unknown = "unknown: these logs start after the onset" if starts_after_onset else "unknown"
    rows = [
        ("Onset", issue.onset or unknown),
        ("Likely cause", issue.root_cause),
        ("What happened", issue.description),
    ]
    rows.append(("Affected", ", ".join(issue.affected_services)))
    for index, evidence in enumerate(issue.evidence[:5]):
        place = f"{one_line(evidence.file)}:{evidence.line}"
        quote = shortened(evidence.quote, max(width - _LABEL - len(place) - 6, 60))
        rows.append(("" if index else "Evidence", f"{place}  {quote}"))
    rows += [("Suspect", f'{each.sha[:7]} "{each.subject}": {each.why}.') for each in issue.suspects]
    rows.append(("Check next", issue.recommendation))
    lines = [f"{issue.severity.upper()} in {issue.component} (confidence {issue.confidence:.2f})"]
    for label, text in rows:
        wrapped = textwrap.wrap(text, width - _LABEL, break_long_words=False, break_on_hyphens=False)
        lines += [f"{'' if index else label:<{_LABEL}}{line}" for index, line in enumerate(wrapped)]
    return lines
