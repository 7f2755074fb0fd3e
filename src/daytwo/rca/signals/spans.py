"""Spans, from OTLP, Jaeger, Zipkin, or a plain list of them."""

from collections.abc import Iterator
from dataclasses import dataclass

from daytwo.rca.signals.otlp import attributes_of
from daytwo.rca.signals.rows import TIME, number_in, time_in
from daytwo.rca.source import Place, Source, Tree

_MILLISECONDS = {"durationms": 1.0, "durationus": 1e-3, "durationns": 1e-6, "durationnano": 1e-6}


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


def _span(item: Tree, tags: Tree, source: Source, **given: str) -> Span:
    """What all formats share. `given` holds `service`, `parent` and `error` where a format has its own."""
    identity = item.named("spanid id").text
    start = time_in(item.named(f"starttimeunixnano starttime start {TIME}"), source)
    status = item.named("status statuscode")
    verdict = (status["code"] or status or tags.named("otelstatuscode")).text.upper()
    http = tags.named("httpresponsestatuscode httpstatuscode").text or verdict
    flag = tags["error"].text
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
        _milliseconds(item, start, source),
        failed,
        error or (f"status {http}" if failed and len(http) == 3 else ""),
        (item["remoteEndpoint"]["serviceName"] or tags.named("peerservice serveraddress netpeername")).text,
        source.find(f'"{identity}"'),
    )


def _milliseconds(item: Tree, start: float | None, source: Source) -> float:
    for name, factor in _MILLISECONDS.items():
        if (stated := number_in(item.named(name).text)) is not None:
            return stated * factor
    if start and (end := time_in(item.named("endtimeunixnano endtime end"), source)):
        return (end - start) * 1000
    duration = item.named("duration")
    # Jaeger and Zipkin give bare microseconds.
    return duration.number / 1000 if duration.number is not None else number_in(duration.text) or 0.0


def is_span(item: Tree) -> bool:
    timed = item.named(f"duration endtime end endtimeunixnano localendpoint {' '.join(_MILLISECONDS)}")
    return bool(item.named("traceid") and item.named("spanid id") and timed)


def read_span(item: Tree, source: Source) -> Span:
    """One of Zipkin's, or a row of a plain list."""
    tags = Tree(item.texts | item.named("tags attributes").texts)
    failure = "true" if "error" in item["tags"] else ""
    tags = tags if tags["error"] else Tree(tags.texts | {"error": failure})
    return _span(item, tags, source, service=item["localEndpoint"]["serviceName"].text)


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
