"""Receives the pods' telemetry and passes it on imperfectly: sampled, and short of labels."""

import itertools
from collections import defaultdict
from collections.abc import Iterable

from aiohttp import web
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

from daytwo.platform.node.container import Container
from daytwo.platform.node.reports import Report
from daytwo.platform.telemetry.cluster.families import family_of
from daytwo.platform.telemetry.logs import KEPT_PER_SERVICE, LogLine, LogStore
from daytwo.platform.telemetry.metrics import Metrics, Samples
from daytwo.platform.telemetry.prometheus import Series, series
from daytwo.platform.telemetry.traces import Traces

KEPT_LABELS = {"route", "code", "result", "region", "upstream"}
ONE_TRACE_IN = 4
ZIPKIN_KINDS = {Span.SPAN_KIND_SERVER: "SERVER", Span.SPAN_KIND_CLIENT: "CLIENT"}


def _plain(attributes: Iterable[KeyValue]) -> dict[str, str]:
    return {
        pair.key: str(getattr(pair.value, pair.value.WhichOneof("value") or "string_value"))
        for pair in attributes
    }


class Collector:
    def __init__(self, metrics: Metrics, logs: LogStore, traces: Traces, key: str) -> None:
        self._metrics, self._logs, self._traces, self._key = metrics, logs, traces, key
        self._dropped = {"version"}
        self._by_container: dict[str, dict[str, Samples]] = {}

    def coverage(self) -> dict[str, str]:
        return {
            "metrics": "every series, up to the last tick, with an hour of history; the collector drops the "
            f"labels {', '.join(sorted(self._dropped))}",
            "logs": f"the last {KEPT_PER_SERVICE} lines of each service, up to the last tick",
            "traces": f"every failed span and 1 in {ONE_TRACE_IN} of the other traces, up to the last tick",
        }

    async def handle(self, request: web.BaseRequest) -> web.Response:
        if request.headers.get("authorization") != self._key:
            return web.Response(status=403)
        take = {
            "/v1/metrics": self._take_metrics,
            "/v1/logs": self._take_logs,
            "/v1/traces": self._take_spans,
        }
        take[request.path](await request.read())
        return web.Response(content_type="application/x-protobuf")

    def take_report(self, container: Container, report: Report) -> None:
        """The node says whose it is, so no pod can speak for another, or for the cluster."""
        ref, service = container.ref, container.labels.get("app", container.ref.name)
        source = {"service": service, "namespace": ref.namespace, "pod": ref.name}
        source["track"] = container.labels.get("track", "")
        samples: Samples = defaultdict(float)
        for name, labels, value in report.series:
            if not family_of(name):
                kept = {key: text for key, text in labels.items() if text and key in (*KEPT_LABELS, "le")}
                samples[series(name, **source | kept)] += value
        self._keep(ref.name, container.name, samples)
        about = {"pod": ref.name, "version": container.spec["image"].rpartition(":")[2]}
        for span in report.spans:
            self._traces.add(
                {
                    "traceId": span.trace,
                    "id": span.id,
                    "name": span.name,
                    "kind": span.kind,
                    "timestamp": round(span.began * 1e6),
                    "duration": max(1, round(span.took_s * 1e6)),
                    "localEndpoint": {"serviceName": service},
                    "tags": span.tags | about,
                    **({"parentId": span.parent} if span.parent else {}),
                }
            )

    def _take_logs(self, body: bytes) -> None:
        for batch in ExportLogsServiceRequest.FromString(body).resource_logs:
            about = _plain(batch.resource.attributes)
            source = about["service.name"], about["k8s.namespace.name"], about["k8s.pod.name"]
            for record in (record for scope in batch.scope_logs for record in scope.log_records):
                self._logs.add(
                    LogLine(
                        record.time_unix_nano / 1e9, *source, record.severity_text, record.body.string_value
                    )
                )

    def _take_metrics(self, body: bytes) -> None:
        for batch in ExportMetricsServiceRequest.FromString(body).resource_metrics:
            about = _plain(batch.resource.attributes)
            source = {
                "service": about["service.name"],
                "namespace": about["k8s.namespace.name"],
                "pod": about["k8s.pod.name"],
                "track": about["deployment.track"],
            }
            samples: Samples = defaultdict(float)
            for metric in (metric for scope in batch.scope_metrics for metric in scope.metrics):
                for point in (*metric.sum.data_points, *metric.gauge.data_points):
                    labels = source | self._kept(point.attributes)
                    samples[series(metric.name, **labels)] += point.as_int + point.as_double
                for spread in metric.histogram.data_points:
                    labels = source | self._kept(spread.attributes)
                    bounds = [*(f"{bound:g}" for bound in spread.explicit_bounds), "+Inf"]
                    for bound, count in zip(bounds, itertools.accumulate(spread.bucket_counts), strict=True):
                        samples[series(f"{metric.name}_bucket", le=bound, **labels)] += count
                    samples[series(f"{metric.name}_sum", **labels)] += spread.sum
                    samples[series(f"{metric.name}_count", **labels)] += spread.count
            self._keep(source["pod"], about["k8s.container.name"], samples)

    def _keep(self, pod: str, container: str, samples: Samples) -> None:
        """A pod's containers share its labels, so a series that two of them have is their sum."""
        of_pod = self._by_container.setdefault(pod, {})
        of_pod[container], summed = samples, defaultdict[Series, float](float)
        for labels, value in (pair for each in of_pod.values() for pair in each.items()):
            summed[labels] += value
        self._metrics.by_pod[pod] = summed

    def _kept(self, attributes: Iterable[KeyValue]) -> dict[str, str]:
        labels = _plain(attributes)
        self._dropped |= labels.keys() - KEPT_LABELS
        return {key: value for key, value in labels.items() if key in KEPT_LABELS}

    def _take_spans(self, body: bytes) -> None:
        for batch in ExportTraceServiceRequest.FromString(body).resource_spans:
            about = _plain(batch.resource.attributes)
            for span in (span for scope in batch.scope_spans for span in scope.spans):
                failed = span.status.code == Status.STATUS_CODE_ERROR
                if not failed and span.trace_id[-1] % ONE_TRACE_IN:
                    continue
                tags = {
                    "pod": about["k8s.pod.name"],
                    "version": about["service.version"],
                    **_plain(span.attributes),
                }
                zipkin = {
                    "traceId": span.trace_id.hex(),
                    "id": span.span_id.hex(),
                    "name": span.name,
                    "timestamp": span.start_time_unix_nano // 1000,
                    "duration": max(1, (span.end_time_unix_nano - span.start_time_unix_nano) // 1000),
                    "localEndpoint": {"serviceName": about["service.name"]},
                    "tags": tags | ({"error": span.status.message or "true"} if failed else {}),
                    **({"parentId": span.parent_span_id.hex()} if span.parent_span_id else {}),
                    **({"kind": ZIPKIN_KINDS[span.kind]} if span.kind in ZIPKIN_KINDS else {}),
                }
                self._traces.add(zipkin)
