"""Everything that an analysis knows before it concludes. The rules and a model start from the same case."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from daytwo.rca.causes.graph import Graph
from daytwo.rca.causes.leads import Clue
from daytwo.rca.cluster.collection import Collection
from daytwo.rca.cluster.rollouts import rollouts
from daytwo.rca.history import History
from daytwo.rca.issues import Evidence, SuspectCommit
from daytwo.rca.logs.reader import Window, read_logs
from daytwo.rca.logs.record import FileSummary
from daytwo.rca.patterns import OTHER_LINES, PatternTable, count_levels
from daytwo.rca.redaction import Redactor
from daytwo.rca.scene.contents import Scene
from daytwo.rca.scene.reading import SceneReader
from daytwo.rca.signals.shifts import Shift, find_shifts
from daytwo.rca.suspects import Suspect
from daytwo.rca.templates import template_of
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
    scene: Scene
    graph: Graph
    shifts: list[Shift]

    def quote(self, text: str, length: int = 300) -> str:
        """Other people's text, fit to be shown, stored or sent."""
        return shortened(one_line(self.redact(shortened(text, 5000))), length)

    def evidence(self, seen: Finding | Clue, quote: str | None = None) -> Evidence:
        if isinstance(seen, Clue):
            file, line, text, source = seen.place.file, seen.place.line, seen.text, seen.source
            pattern = template_of(text[:600])
        else:
            file, line, text, source = seen.sample.file, seen.sample.line, seen.sample.text, "log"
            pattern = f"{seen.service} {seen.pattern.template}"
        digest = hashlib.sha256(pattern.encode("utf-8", "replace")).hexdigest()[:16]
        return Evidence(file=file, line=line, quote=quote or self.quote(text), pattern=digest, source=source)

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
    collection: Collection | None = None,
) -> Case:
    """`logs` names inputs of any kind. `base` is a folder from which their names are given."""
    window = window or Window()
    table, others = PatternTable(), SceneReader(window.since, window.until)
    files = read_logs(logs, window, table.add, base, others.claim) if logs else []
    if collection:
        files += read_logs([str(collection.folder)], window, table.add, collection.folder, others.claim)
    patterns, scene = table.finish(), others.scene
    scene.cluster.finish(max((each.last for each in patterns if each.timed), default=0.0))
    scene.changes += rollouts(scene.cluster)
    timeline = build_timeline(patterns, scene.cluster.now if scene.cluster else None)
    spans = [(file.first, file.last, file.name) for file in files if file.first and file.last]
    start = min((span[0] for span in spans), default=None)
    end = max((span[1] for span in spans), default=None)
    commits = history(start or scene.cluster.now, end or scene.cluster.now) if history else History()
    graph = Graph(scene, timeline)
    shifts = find_shifts(scene.series, graph.names.services | graph.nodes | {*graph.names.aliases})

    redact = Redactor(graph.names.services)
    # So that a name is known before the first line that mentions it in passing.
    for finding in timeline.findings[:1000]:
        redact(finding.sample.text)

    # A deploy or an alert is a moment, and each container's log begins when it does.
    lasting = [span for span in spans if scene.holdings.get(span[2], ("metrics",))[0] == "metrics"]
    warnings = [*map(redact, collection.warnings)] if collection else _apart(lasting)
    warnings += commits.notes
    if crowded := sum(pattern.count for pattern in patterns if pattern.template == OTHER_LINES):
        warnings.append(f"{counted(crowded, 'record')} were too varied to group and were only counted")
    return Case(files, count_levels(patterns), timeline, commits, redact, warnings, scene, graph, shifts)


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
