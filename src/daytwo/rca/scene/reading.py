"""Reads a file that is not a log into the scene."""

import dataclasses
import math
from collections.abc import Iterator
from pathlib import PurePath
from typing import IO

from daytwo.rca.cluster.manifests import is_manifest, read_manifest
from daytwo.rca.cluster.transcript import Transcript
from daytwo.rca.documents import MOST_CHARACTERS, json_documents, too_large
from daytwo.rca.logs.reader import ReadLog
from daytwo.rca.logs.record import FileSummary
from daytwo.rca.logs.sources import blocks_of_lines
from daytwo.rca.logs.streams import margin_of, plain_spaces
from daytwo.rca.logs.times import Clock
from daytwo.rca.scene.contents import Scene
from daytwo.rca.scene.kinds import Form, form_of, rows_in
from daytwo.rca.signals import announcements, metrics, spans
from daytwo.rca.signals.rows import read_rows
from daytwo.rca.source import Place, Source, Tree


class SceneReader:
    """Points, spans and alerts are kept from `since` to `until`. An earlier change may still be the cause."""

    def __init__(self, since: float = -math.inf, until: float = math.inf) -> None:
        self.scene = Scene()
        self._since, self._until = since, until

    def claim(self, head: str, rest: IO[str], summary: FileSummary, clock: Clock, read_log: ReadLog) -> bool:
        """Read the file if it is not a log, and say whether it was."""
        if head.strip() == "{}":
            summary.notes["it holds an empty JSON object"] = 1
            return True
        form = form_of(head)
        if form is None:
            return False
        if form.is_terminal_text:
            margin = margin_of(head)
            lines = (
                line.removeprefix(margin) for block in blocks_of_lines(rest, head, summary) for line in block
            )
            transcript = Transcript(lines, Source(summary, clock), self.scene.cluster, read_log)
            transcript.read()
            count = transcript.objects
        else:
            text = head + plain_spaces(rest.read(MOST_CHARACTERS))
            if len(text) > MOST_CHARACTERS:
                raise too_large(summary.name)
            count = self._read(form, Source(summary, clock, text))
        self.scene.holdings[summary.name] = form.kind, count
        return True

    def _read(self, form: Form, source: Source) -> int:
        scene = self.scene
        match form.kind:
            case "cluster":
                manifests = (
                    each for document in json_documents(source) for each in list(document) or [document]
                )
                return sum(
                    read_manifest(each, source, scene.cluster) for each in manifests if is_manifest(each)
                )
            case "metrics":
                return self._keep_series(_series(form, source), source)
            case "traces":
                kept = [span for span in _spans(form, source) if self._keeps(span.start, source)]
                scene.spans += kept
                return len(kept)
            case "alerts":
                alerts = [announcements.read_alert(*each, source) for each in _rows(form, source)]
                alerts = [each for each in alerts if self._keeps(each.time, source, is_lasting=True)]
                scene.alerts += alerts
                return len(alerts)
        read = announcements.read_deploy if form.kind == "deploys" else announcements.read_flag_change
        changes = [read(*each, source) for each in _rows(form, source)]
        changes = [each for each in changes if self._keeps(each.time, source, is_lasting=True)]
        if any(each.time is None for each in changes):
            source.note("a change has no time that can be read, so it cannot be set against the onset")
        scene.changes += changes
        return len(changes)

    def _keeps(self, time: float | None, source: Source, is_lasting: bool = False) -> bool:
        if time is None:
            return True
        if time > self._until or (time < self._since and not is_lasting):
            source.note("an entry outside --since and --until was left out")
            return False
        source.summary.cover(time)
        return True

    def _keep_series(self, found: list[metrics.Series], source: Source) -> int:
        kept = [
            dataclasses.replace(
                each, points=sorted(point for point in each.points if self._keeps(point[0], source))
            )
            for each in found
        ]
        if all(len(each.points) < metrics.FEWEST_POINTS for each in kept):
            source.note("its series have too few points to show a change; export a range of time")
        self.scene.series += kept
        return len(kept)


def _rows(form: Form, source: Source) -> Iterator[tuple[Tree, Place]]:
    if form.header:
        yield from read_rows(form.header, source)
        return
    for document in json_documents(source):
        yield from _placed(document, source)


def _placed(document: Tree, source: Source) -> Iterator[tuple[Tree, Place]]:
    for row in rows_in(document):
        if members := row.members():
            yield row, source.find(f'"{next(iter(members))}"')


def _series(form: Form, source: Source) -> list[metrics.Series]:
    if form.header:
        return metrics.read_metric_rows(read_rows(form.header, source), source)
    found, points = [], []
    rows: list[tuple[Tree, Place]] = []
    for document in json_documents(source):
        if metrics.is_prometheus_reply(document):
            found += metrics.read_prometheus(
                document, source, PurePath(source.summary.name).name.partition(".")[0]
            )
        elif document.named("resourcemetrics"):
            points.append(document)
        else:
            rows += _placed(document, source)
    return found + metrics.read_otlp_metrics(points, source) + metrics.read_metric_rows(rows, source)


def _spans(form: Form, source: Source) -> Iterator[spans.Span]:
    if form.header:
        yield from spans.read_span_rows(read_rows(form.header, source), source)
        return
    for document in json_documents(source):
        if spans.is_otlp_trace(document):
            yield from spans.read_otlp_spans(document, source)
        elif spans.is_jaeger_trace(document):
            yield from spans.read_jaeger_spans(document, source)
        else:
            yield from (spans.read_span(row, source) for row in rows_in(document) if row.named("traceid"))
