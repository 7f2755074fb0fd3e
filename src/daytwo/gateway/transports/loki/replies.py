"""Loki's replies. Where a query may have composed text, the reply's `evidence` says what the world made."""

import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from daytwo.gateway.transports.fronts import Reply, as_json
from daytwo.gateway.transports.loki.parameters import SECOND, Parameters
from daytwo.platform.telemetry.logql import limits, vectors
from daytwo.platform.telemetry.logql.limits import LogQLError
from daytwo.platform.telemetry.logql.parsing import parse
from daytwo.platform.telemetry.logql.scan import Logs, Scan
from daytwo.platform.telemetry.logql.windows import Evaluation, Labels, Metric
from daytwo.platform.telemetry.logs import LogLine

__all__ = ["Parameters", "to"]
_VARYING = re.compile(r"""(?<![^\s="',()\[\]{}])[^\s="',()\[\]{}\d]*+\d[^\s="',()\[\]{}]*+""")
_PATTERNS = 300
Excerpts = dict[str, set[str]]
"""For a stored line, the pieces of it that the reply shows."""


def _evidence(plain: Any, excerpts: Excerpts) -> dict[str, Any]:
    return {"result": plain, "excerpts": [{"line": k, "shown": sorted(v)} for k, v in excerpts.items() if v]}


def _result(scan: Scan, kind: str, result: Any, evidence: Any) -> Reply:
    summary = {"totalLinesProcessed": scan.lines_read, "totalBytesProcessed": scan.bytes_read}
    data = {"resultType": kind, "result": result, "stats": {"summary": summary}}
    return as_json({"status": "success", "data": data}, evidence=evidence)


def _as_streams(streams: dict[Labels, list[list[str]]]) -> list[dict[str, Any]]:
    return [{"stream": dict(labels), "values": values} for labels, values in streams.items()]


def _entries(scan: Scan, query: Logs, asked: Parameters) -> Reply:
    found = scan.entries(query, *asked.lines_range_ns(), asked.is_backward())
    shown: dict[Labels, list[list[str]]] = defaultdict(list)
    plain: dict[Labels, list[list[str]]] = defaultdict(list)
    excerpts: Excerpts = defaultdict(set)
    for entry in itertools.islice(found, asked.limit()):
        labels = tuple(sorted(pair for pair in entry.labels.items() if pair[1]))
        scan.budget.spend(characters=len(entry.line) + sum(len(value) for _, value in labels))
        shown[labels].append([str(entry.at_ns), entry.line])
        own = tuple(pair for pair in labels if entry.is_of_stream(pair[0]))
        plain[own].append([str(entry.at_ns), entry.line if entry.line_pieces is None else ""])
        if entry.line_pieces is not None:
            parsed = (entry.shown_by(name) for name, _ in labels if not entry.is_of_stream(name))
            excerpts[entry.stored].update(entry.line_pieces, *parsed)
    evidence = None if plain == shown else _evidence(_as_streams(plain), excerpts)
    return _result(scan, "streams", _as_streams(shown), evidence)


def _number(value: float) -> str:
    if math.isfinite(value):
        return repr(float(value)).removesuffix(".0")
    return "NaN" if math.isnan(value) else "+Inf" if value > 0 else "-Inf"


def _samples(scan: Scan, query: Metric, steps_ns: range, is_instant: bool) -> Reply:
    evaluation = Evaluation(scan, steps_ns)
    found = sorted((labels, points) for labels, points in query.evaluate(evaluation).items() if points)
    if len(found) > limits.SERIES:
        raise limits.too_many_series(limits.SERIES)
    if is_instant and isinstance(query, vectors.Aggregation) and query.function not in vectors.REDUCERS:
        found.sort(key=lambda series: series[1][0], reverse=query.function in ("topk", "sort_desc"))
    shown, plain, excerpts = [], [], defaultdict[str, set[str]](set)
    for labels, points in found:
        values = [[round(steps_ns[step] / SECOND, 3), _number(points[step])] for step in sorted(points)]
        if is_instant and vectors.is_scalar(query):
            return _result(scan, "scalar", values[0], _evidence([], {}))
        held = {"value": values[0]} if is_instant else {"values": values}
        shown.append({"metric": dict(labels), **held})
        plain.append({"metric": dict(pair for pair in labels if not evaluation.origins[pair]), **held})
        for line, pieces in filter(None, (evaluation.origins[pair] for pair in labels)):
            excerpts[line] |= pieces
    evidence = _evidence(plain if scan.lines_read else [], excerpts)
    return _result(scan, "vector" if is_instant else "matrix", shown, evidence)


def _query(scan: Scan, asked: Parameters) -> Reply:
    if isinstance(query := parse(asked.one("query")), Logs):
        raise LogQLError("log queries are not supported as an instant query type. Use query_range")
    at = asked.instant_ns()
    return _samples(scan, query, range(at, at + 1), is_instant=True)


def _query_range(scan: Scan, asked: Parameters) -> Reply:
    if isinstance(query := parse(asked.one("query")), Logs):
        return _entries(scan, query, asked)
    return _samples(scan, query, asked.steps_ns(), is_instant=False)


def _selector(text: str) -> Logs:
    if not isinstance(query := parse(text), Logs) or query.stages:
        raise LogQLError('only label matchers are supported here, such as {app="name"}')
    return query


def _streams(scan: Scan, asked: Parameters, *keys: str) -> list[tuple[dict[str, str], list[LogLine]]]:
    selectors = [_selector(text).selector for text in asked.all(*keys) if text.replace(" ", "") != "{}"]
    found: dict[str, tuple[dict[str, str], list[LogLine]]] = {}
    span = asked.lines_range_ns()
    for selector in selectors or [()]:
        scan.budget.spend()
        found |= {repr(labels): (labels, lines) for labels, lines in scan.streams(selector, *span)}
    return list(found.values())


def _listing(data: list[Any], evidence: Any = None) -> Reply:
    return as_json({"status": "success", "data": data}, evidence=evidence)


def _labels(scan: Scan, asked: Parameters) -> Reply:
    return _listing(sorted({name for labels, _ in _streams(scan, asked, "query") for name in labels}))


def _values(scan: Scan, asked: Parameters, name: str) -> Reply:
    return _listing(sorted({labels[name] for labels, _ in _streams(scan, asked, "query") if name in labels}))


def _series(scan: Scan, asked: Parameters) -> Reply:
    return _listing([labels for labels, _ in _streams(scan, asked, "match[]", "match")])


def _stats(scan: Scan, asked: Parameters) -> Reply:
    streams = list(scan.streams(_selector(asked.one("query")).selector, *asked.lines_range_ns()))
    sizes = [len(line.text.encode()) for _, lines in streams for line in lines]
    return as_json(
        {"streams": len(streams), "chunks": len(streams), "entries": len(sizes), "bytes": sum(sizes)}
    )


def _patterns(scan: Scan, asked: Parameters) -> Reply:
    step_s = max(1, asked.steps_ns().step // SECOND)
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    examples: dict[str, str] = {}
    for entry in scan.entries(_selector(asked.one("query")), *asked.lines_range_ns()):
        pattern = _VARYING.sub("<_>", entry.line)
        counts[pattern][entry.at_ns // SECOND // step_s * step_s] += 1
        examples.setdefault(pattern, entry.line)
    commonest = sorted(counts, key=lambda pattern: -counts[pattern].total())[:_PATTERNS]
    data = [{"pattern": pattern, "samples": list(counts[pattern].items())} for pattern in commonest]
    return _listing(data, _evidence([], {examples[pattern]: {pattern} for pattern in commonest}))


_ROUTES: dict[str, Callable[[Scan, Parameters], Reply]] = {
    "query": _query,
    "query_range": _query_range,
    "label": _labels,
    "labels": _labels,
    "series": _series,
    "index/stats": _stats,
    "patterns": _patterns,
}


def to(route: str, asked: Parameters) -> Reply:
    scan = Scan(asked.lines)
    try:
        return _ROUTES[route](scan, asked) if route in _ROUTES else _values(scan, asked, route.split("/")[1])
    except LogQLError as error:
        return Reply(error.status, f"{error}\n")
    except RecursionError:
        return Reply(400, "parse error : the query is nested too deeply\n")
