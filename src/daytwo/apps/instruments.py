"""A pod's logs, traces and metrics, sent through the OpenTelemetry SDK over OTLP."""

import json
import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import requests  # The exporters would import it when they are built, which is anew in every pod.
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.metrics import Counter, Observation
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.metrics import AlwaysOffExemplarFilter, MeterProvider
from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import IdGenerator

from daytwo.apps.pod_clock import PodClock
from daytwo.platform.node.pod import Pod

NEVER_MS = 30 * 86_400_000
"""Nothing is sent by the wall. The node asks for it at the end of each minute."""
EXPORT_TIMEOUT_S = 120


def _logfmt(value: object) -> str:
    text = " ".join(str(value).split())
    return json.dumps(text.replace('"', "'")) if " " in text or not text else text


def _export_options(pod: Pod) -> dict[str, Any]:
    session = requests.Session()
    session.trust_env = False  # Or each export searches for proxies and a .netrc, which a pod does not have.
    return {"headers": {"authorization": pod.world_key}, "timeout": EXPORT_TIMEOUT_S, "session": session}


class _DrawnIds(IdGenerator):
    def __init__(self, clock: PodClock) -> None:
        self._clock = clock

    def generate_span_id(self) -> int:
        return self._clock.draw.getrandbits(64) | 1 << 63

    def generate_trace_id(self) -> int:
        return self._clock.draw.getrandbits(128) | 1 << 127


class Tracer:
    """OpenTelemetry's, with spans in world time."""

    def __init__(self, tracer: trace.Tracer, clock: PodClock) -> None:
        self._tracer, self._clock = tracer, clock

    @contextmanager
    def start_as_current_span(self, name: str, *arguments: Any, **options: Any) -> Iterator[trace.Span]:
        clock = self._clock
        stamped, began = clock.now, clock.at
        options |= {"start_time": round(stamped * 1e9), "end_on_exit": False}
        span: trace.Span = trace.INVALID_SPAN
        try:
            with self._tracer.start_as_current_span(name, *arguments, **options) as span:
                clock.compute(clock.draw.uniform(0.001, 0.004))
                yield span
        finally:
            span.end(round((stamped + clock.at - began) * 1e9))


class Telemetry:
    def __init__(self, pod: Pod, clock: PodClock) -> None:
        self._clock = clock
        resource = Resource(
            {
                "service.name": pod.service,
                "service.version": pod.version,
                "k8s.namespace.name": pod.namespace,
                "k8s.pod.name": pod.name,
                "k8s.container.name": pod.container,
                "deployment.track": pod.labels.get("track", ""),
            }
        )
        spans = OTLPSpanExporter(f"{pod.collector}/v1/traces", **_export_options(pod))
        logs = OTLPLogExporter(f"{pod.collector}/v1/logs", **_export_options(pod))
        metrics = OTLPMetricExporter(f"{pod.collector}/v1/metrics", **_export_options(pod))
        self._traces = TracerProvider(
            resource=resource, id_generator=_DrawnIds(clock), shutdown_on_exit=False
        )
        self._traces.add_span_processor(BatchSpanProcessor(spans, schedule_delay_millis=NEVER_MS))
        self._logs = LoggerProvider(resource=resource, shutdown_on_exit=False)
        self._logs.add_log_record_processor(BatchLogRecordProcessor(logs, schedule_delay_millis=NEVER_MS))
        self._metrics = MeterProvider(
            [PeriodicExportingMetricReader(metrics, export_interval_millis=math.inf)],
            resource=resource,
            exemplar_filter=AlwaysOffExemplarFilter(),
            shutdown_on_exit=False,
        )
        self.tracer = Tracer(self._traces.get_tracer(pod.service), clock)
        self.meter = self._metrics.get_meter(pod.service)
        self._logger = self._logs.get_logger(pod.service)
        self._counters: dict[str, Counter] = {}

    def log(self, level: str, message: str, **fields: object) -> None:
        span = trace.get_current_span().get_span_context()
        if span.is_valid and level != "info":
            fields["trace_id"] = trace.format_trace_id(span.trace_id)
        pairs = {"level": level, "msg": message, **fields}
        self._clock.compute(0.0005)
        now = datetime.fromtimestamp(self._clock.now, UTC)
        written = now.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        line = " ".join([written, *(f"{key}={_logfmt(value)}" for key, value in pairs.items())])
        os.write(1, f"{line}\n".encode())
        self._logger.emit(timestamp=int(now.timestamp() * 1e9), severity_text=level, body=line)

    def count(self, name: str, amount: int = 1, **labels: str) -> None:
        if name not in self._counters:
            self._counters[name] = self.meter.create_counter(name)
        self._counters[name].add(amount, labels)

    def gauge(self, name: str, read: Callable[[], float]) -> None:
        self.meter.create_observable_gauge(name, [lambda _: [Observation(read())]])

    def flush(self) -> None:
        for provider in (self._logs, self._traces, self._metrics):
            provider.force_flush(EXPORT_TIMEOUT_S * 1000)
