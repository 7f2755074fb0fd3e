"""Tells what a file holds from its first 64 KB. Whatever fits no shape here is read as a log."""

from dataclasses import dataclass
from typing import Literal

from daytwo.rca.cluster.manifests import is_manifest
from daytwo.rca.cluster.transcript import is_transcript
from daytwo.rca.documents import first_document
from daytwo.rca.signals import announcements, metrics, spans
from daytwo.rca.signals.rows import Header, first_rows
from daytwo.rca.source import Tree

Kind = Literal["cluster", "metrics", "traces", "deploys", "flags", "alerts"]
_LISTS = "alerts deploys deployments releases flags changes spans metrics items data results history"
_LOG_FIELDS = "message msg log body line textpayload content level loglevel severitytext lvl levelname"


@dataclass(frozen=True)
class Form:
    kind: Kind
    header: Header | None = None
    """Set when it is CSV."""
    is_terminal_text: bool = False


def form_of(head: str) -> Form | None:
    if (document := first_document(head)) is not None:
        if kind := _kind_of_document(document):
            # `cluster-info dump` begins as JSON and goes on as logs.
            return Form(kind, is_terminal_text=kind == "cluster" and head.lstrip().startswith("{\n "))
        if document:
            return None
    if is_transcript(head):
        return Form("cluster", is_terminal_text=True)
    for header, row in first_rows(head):
        if kind := _kind_of_row(row) or ("metrics" if metrics.is_wide_row(row) else None):
            return Form(kind, header)
    return None


def rows_in(document: Tree) -> list[Tree]:
    """The entries of a list, which an object or two may wrap. An object that wraps none is one entry."""
    for _ in range(2):
        inner = document.named(_LISTS) or document["alerts"]
        document = inner if isinstance(inner.value, list | dict) else document
    if not isinstance(document.value, list):
        return [document]
    return [row for each in document for row in (each if isinstance(each.value, list) else [each])]


def _kind_of_document(document: Tree) -> Kind | None:
    if is_manifest(document) or is_manifest(document.first):
        return "cluster"
    if metrics.is_prometheus_reply(document) or document.named("resourcemetrics"):
        return "metrics"
    if spans.is_otlp_trace(document) or spans.is_jaeger_trace(document):
        return "traces"
    alerts = (document["data"] or document)["alerts"]
    if isinstance(alerts.value, list) and not isinstance(alerts.first.value, str):
        return "alerts"
    return _kind_of_row(next(iter(rows_in(document)), Tree(None)))


def _kind_of_row(row: Tree) -> Kind | None:
    if row.named(_LOG_FIELDS):
        return "alerts" if row.named("firedat triggeredat") and not row.named("level") else None
    if announcements.is_alert(row):
        return "alerts"
    if spans.is_span(row):
        return "traces"
    if announcements.is_flag_change(row):
        return "flags"
    if metrics.is_long_row(row):
        return "metrics"
    return "deploys" if announcements.is_deploy(row) else None
