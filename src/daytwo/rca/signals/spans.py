"""Spans, from OTLP, Jaeger, Zipkin, or a plain list of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from daytwo.rca.signals.otlp import attributes_of
from daytwo.rca.signals.rows import TIME, has_decimal_comma, number_in, time_in
from daytwo.rca.source import Place, Source, Tree

_MILLISECONDS = {"durationms": 1.0, "durationus": 1e-3, "durationns": 1e-6, "durationnano": 1e-6}
_DURATION = f"{' '.join(_MILLISECONDS)} duration"


@dataclass(frozen=True, slots=True)
class Span:
    trace: str
    id: str
    parent: str
    service: str
    name: str
    start: float | None
    milliseconds: float
    failed: bool
    error: str
    peer: str
    """Whom it called, where it says."""
    place: Place


def _span(item: Tree, tags: Tree, source: Source, decimal_comma: bool = False, **given: str) -> Span:
    """What all formats share. `given` holds `service`, `parent` and `error` where a format has its own."""
    identity = item.named("spanid id").text
    start = time_in(item.named(f"starttimeunixnano starttime start {TIME}"), source)
    status = item.named("status statuscode")
    verdict = (status["code"] or status or tags.named("otelstatuscode")).text.upper()
    http = tags.named("httpresponsestatuscode httpstatuscode").text or verdict
    flag = tags.named("error").text
    failed = (
        "ERROR" in verdict or verdict == "2" or flag.lower() not in ("", "false") or http[:1] + "xx" == "5xx"
    )
    said = status["message"] or tags.named(
        "otelstatusdescription exceptionmessage errormessage statusmessage"
    )
    error = given.get("error") or said.text or (flag if flag.lower() not in ("true", "false") else "")
    return Span(
        item.named("traceid").text,
        identity,
        given.get("parent") or item.named("parentspanid parentid").text,
        given.get("service") or item.named("service servicename").text or "(unnamed)",
        item.named("name operationname operation").text,
        start,
        _milliseconds(item, start, source, decimal_comma),
        failed,
        error or (f"status {http}" if failed and len(http) == 3 else ""),
        (item["remoteEndpoint"]["serviceName"] or tags.named("peerservice serveraddress netpeername")).text,
        source.find(f'"{identity}"'),
    )


def _milliseconds(item: Tree, start: float | None, source: Source, decimal_comma: bool) -> float:
    for name, factor in _MILLISECONDS.items():
        if (stated := number_in(item.named(name).text, decimal_comma)) is not None:
            return stated * factor
    if start and (end := time_in(item.named("endtimeunixnano endtime end"), source)):
        return (end - start) * 1000
    duration = item.named("duration").text
    if (stated := number_in(duration, decimal_comma)) is None:
        if item.named(_DURATION):
            source.note("a duration that is not a number was read as 0")
        return 0.0
    # Jaeger and Zipkin give bare microseconds.
    return stated / 1000 if duration[-1].isdigit() else stated


def is_span(item: Tree) -> bool:
    timed = item.named(f"{_DURATION} endtime end endtimeunixnano localendpoint")
    return bool(item.named("traceid") and item.named("spanid id") and timed)


def read_span(item: Tree, source: Source, decimal_comma: bool = False) -> Span:
    """One of Zipkin's, or a row of a plain list."""
    tags = Tree(item.texts | item.named("tags attributes").texts)
    failure = "true" if "error" in item["tags"] else ""
    tags = tags if tags.named("error") else Tree(tags.texts | {"error": failure})
    return _span(item, tags, source, decimal_comma, service=item["localEndpoint"]["serviceName"].text)


def read_span_rows(rows: Iterable[tuple[Tree, Place]], source: Source) -> Iterator[Span]:
    table = list(rows)
    comma = has_decimal_comma([row.named(_DURATION).text for row, _ in table])
    for row, place in table:
        if row.named("traceid") and row.named("spanid id"):
            yield read_span(row, source.part("", place.line), comma)
        else:
            source.note("a row with no trace or span id was left out")


def is_otlp_trace(document: Tree) -> bool:
    return bool(_resources(document).first)


def _resources(document: Tree) -> Tree:
    """Jaeger's newer API and Tempo wrap the same list."""
    batches = document["batches"] if "resource" in document["batches"].first else Tree(None)
    return (document.named("result trace") or document).named("resourcespans") or batches


def read_otlp_spans(document: Tree, source: Source) -> Iterator[Span]:
    for resource in _resources(document):
        service = attributes_of(resource["resource"]).get("service.name", "")
        for scope in resource.named("scopespans instrumentationlibraryspans"):
            for item in scope["spans"]:
                thrown = (attributes_of(event).get("exception.message") for event in item["events"])
                error = next(filter(None, thrown), "")
                yield _span(item, Tree(attributes_of(item)), source, service=service, error=error)


def is_jaeger_trace(document: Tree) -> bool:
    return "traceID" in (document["data"].first or document)["spans"].first


def read_jaeger_spans(document: Tree, source: Source) -> Iterator[Span]:
    for trace in document["data"] or [document]:
        for item in trace["spans"]:
            process = item["process"] or trace["processes"][item["processID"].text]
            logged = (
                Tree(attributes_of(each)).named("exceptionmessage errorobject") for each in item["logs"]
            )
            yield _span(
                item,
                Tree(attributes_of(item)),
                source,
                service=process["serviceName"].text,
                parent=item["references"].first["spanID"].text,
                error=next((each.text for each in logged if each), ""),
            )
