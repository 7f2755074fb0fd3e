"""Everything that an analysis knows before it concludes. The rules and a model start from the same case."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from daytwo.rca.history import History
from daytwo.rca.issues import Evidence, SuspectCommit
from daytwo.rca.logs.reader import Window, read_logs
from daytwo.rca.logs.record import FileSummary
from daytwo.rca.patterns import OTHER_LINES, PatternTable, count_levels
from daytwo.rca.redaction import Redactor
from daytwo.rca.suspects import Suspect
from daytwo.rca.timeline import Finding, Timeline, build_timeline
from daytwo.rca.wording import counted, one_line, shortened

HistorySource = Callable[[float | None, float | None], History]
"""The commits for logs that run from one time to another."""


@dataclass(frozen=True)
class Case:
    files: list[FileSummary]
    by_level: dict[str, int]
    timeline: Timeline
    history: History
    redact: Redactor
    warnings: list[str]

    def evidence(self, finding: Finding, quote: str | None = None) -> Evidence:
        sample = finding.sample
        digest = hashlib.sha256(f"{finding.service} {finding.pattern.template}".encode("utf-8", "replace"))
        quote = quote or shortened(self.redact(sample.text), 300)
        return Evidence(file=sample.file, line=sample.line, quote=quote, pattern=digest.hexdigest()[:16])

    def suspect(self, suspect: Suspect) -> SuspectCommit:
        return SuspectCommit(
            sha=suspect.commit.sha,
            subject=one_line(self.redact(suspect.commit.subject)),
            deployed=suspect.deployed,
            why=one_line(self.redact("; ".join(suspect.reasons))),
        )


def open_case(
    logs: Sequence[str],
    window: Window | None = None,
    history: HistorySource | None = None,
    base: Path | None = None,
) -> Case:
    """`base` is a folder from which file names are given."""
    table = PatternTable()
    files = read_logs(logs, window or Window(), table.add, base)
    patterns = table.finish()
    timeline = build_timeline(patterns)
    spans = [(file.first, file.last, file.name) for file in files if file.first and file.last]
    start, end = (
        min((span[0] for span in spans), default=None),
        max((span[1] for span in spans), default=None),
    )
    commits = history(start, end) if history else History()

    redact = Redactor(timeline.lines_by_service)
    for finding in timeline.findings[:1000]:
        redact(
            finding.sample.text
        )  # So that a name is known before the first line that mentions it in passing.

    warnings = _apart(spans) + list(commits.notes)
    if crowded := sum(pattern.count for pattern in patterns if pattern.template == OTHER_LINES):
        warnings.append(f"{counted(crowded, 'record')} were too varied to group and were only counted")
    return Case(files, count_levels(patterns), timeline, commits, redact, warnings)


def _apart(spans: list[tuple[float, float, str]]) -> list[str]:
    """Files that share no time with the ones before: often a wrong zone, or logs of another day."""
    warnings = []
    reach, reached_by = 0.0, ""
    for first, last, name in sorted(spans):
        if reached_by and first > reach + 60:
            warnings.append(f"{reached_by} and {name} do not overlap in time; check their zones (--tz)")
        if last > reach:
            reach, reached_by = last, name
    return warnings
