"""Leads from traces: the deepest span that fails, and the span in which the added time is spent."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from daytwo.rca import vocabulary
from daytwo.rca.case import Case
from daytwo.rca.causes.leads import Clue, Lead
from daytwo.rca.signals.spans import Span
from daytwo.rca.wording import counted, shortened

_SLOWER = 3
_SHORTEST_SLOW_MILLISECONDS = 100


def span_clue(span: Span) -> Clue:
    outcome = f"failed: {span.error}" if span.error else "failed" if span.failed else "succeeded"
    text = (
        f"{span.service} {span.name} took {span.milliseconds:,.0f} ms and {outcome} (trace {span.trace[:16]})"
    )
    return Clue("trace", span.place, text, span.start)


class _Traces:
    def __init__(self, spans: list[Span]) -> None:
        self._by_id = {(span.trace, span.id): span for span in spans}
        self.children: dict[tuple[str, str], list[Span]] = defaultdict(list)
        for span in spans:
            self.children[span.trace, span.parent].append(span)

    def below(self, span: Span) -> list[Span]:
        return [each for each in self.children.get((span.trace, span.id), ()) if each is not span]

    def path_up(self, span: Span) -> list[Span]:
        """From it to the root, with one span for each service on the way."""
        path = {span.service: span}
        for _ in range(100):
            if (parent := self._by_id.get((span.trace, span.parent))) is None:
                break
            span = parent
            path.setdefault(span.service, span)
        return list(path.values())

    def own_milliseconds(self, span: Span) -> float:
        return max(span.milliseconds - sum(each.milliseconds for each in self.below(span)), 0.0)


def trace_leads(case: Case) -> Iterator[Lead]:
    spans = sorted(case.scene.spans, key=lambda span: span.start or 0)
    traces = _Traces(spans)
    yield from _failures(spans, traces)
    yield from _slowdowns(spans, traces)


def _fails_itself(span: Span) -> bool:
    """A span that was cancelled shows only that its caller gave up."""
    return span.failed and "cancel" not in span.error.lower()


def _failures(spans: list[Span], traces: _Traces) -> Iterator[Lead]:
    origins: dict[str, list[Span]] = defaultdict(list)
    for span in spans:
        below = traces.below(span)
        if _fails_itself(span) and not any(map(_fails_itself, below)):
            symptom = vocabulary.symptom_of(span.error)
            unanswered = span.peer and not below and (symptom is None or symptom.remote)
            origins[span.peer if unanswered else span.service].append(span)
    total, requests = sum(map(len, origins.values())), len({span.trace for span in spans})
    for name, own in origins.items():
        shown = max(own, key=lambda span: bool(span.error))
        path, symptom = traces.path_up(shown), vocabulary.symptom_of(shown.error)
        # A failure that a caller absorbed, as by a retry, did not reach a user.
        reaches_root = sum(traces.path_up(span)[-1].failed for span in own)
        weight = 1.0 if reaches_root >= max(0.05 * requests, min(3, requests / 3)) else 0.4
        said = (
            f'{shown.name} failed with "{shortened(shown.error, 160)}"'
            if shown.error
            else f"{shown.name} failed"
        )
        yield Lead(
            name,
            "trace",
            (0.25 + 0.3 * len(own) / total) * weight,
            f"{symptom.meaning if symptom else 'Failures begin here'} ({name}): {said}, "
            f"the deepest failure in {counted(len(own), 'trace')}.",
            (symptom.check if symptom else "Read COMPONENT's log for these traces.").replace(
                "COMPONENT", name
            ),
            [span_clue(span) for span in path[:3]],
            onset=own[0].start,
            affected=[span.service for span in path if span.failed],
            passive=not symptom or symptom.depth < 2,
            symptom=symptom,
        )


def _slowdowns(spans: list[Span], traces: _Traces) -> Iterator[Lead]:
    operations: dict[tuple[str, str], list[Span]] = defaultdict(list)
    for span in spans:
        operations[span.service, span.name].append(span)
    added = {}
    for own in operations.values():
        part = max(len(own) // 4, 1)
        early, late = (median(map(traces.own_milliseconds, each)) for each in (own[:part], own[-part:]))
        if len(own) >= 4 and late >= max(_SLOWER * early, _SHORTEST_SLOW_MILLISECONDS):
            added[next(span for span in own if traces.own_milliseconds(span) >= late)] = early, late
    most = max((late - early for early, late in added.values()), default=0.0)
    for span, (early, late) in added.items():
        name, path = span.peer if span.peer and not traces.below(span) else span.service, traces.path_up(span)
        yield Lead(
            name,
            "trace",
            0.2 + 0.3 * (late - early) / most,
            f"The added time is spent here ({name}): "
            f"{span.name} went from {early:,.0f} to {late:,.0f} ms of its own.",
            f"Look at what {name} does in {span.name}, and at its resources.",
            [span_clue(each) for each in path[:3]],
            onset=span.start,
            affected=[each.service for each in path],
            passive=True,
            symptom=vocabulary.symptom_named("timeout"),
        )
