"""The codes with which Envoy and HAProxy say why a request failed, put into words."""

import re
from typing import Any

from daytwo.rca.logs.record import Record

# Flags that blame the client (DC, DR, DPE, IH) or tell of no failure (RFCF) are left out.
_ENVOY_FLAGS = {
    "UO": "the proxy's circuit breaker overflowed",
    "UH": "no healthy upstream",
    "UF": "the proxy could not connect",
    "NR": "no route is configured in the proxy",
    "NC": "no cluster is configured in the proxy",
    "NFCF": "missing config for one of the proxy's filters",
    "DF": "name resolution failed",
    "UT": "the request timed out",
    "UMSDR": "the request timed out at the longest stream duration",
    "DT": "the request timed out at the longest connection duration",
    "SI": "the idle stream timed out",
    "UC": "connection reset or closed by the upstream",
    "UR": "connection reset by the upstream",
    "LR": "connection reset by the proxy",
    "UPE": "the upstream's response is malformed",
    "RL": "rate limited by the proxy",
    "RLSE": "the rate limit service is unavailable",
    "UAEX": "access denied by the external authorization service",
    "FI": "aborted by the proxy's fault injection",
    "DI": "delayed by the proxy's fault injection",
    "OM": "the proxy is overloaded",
    "DO": "dropped by the proxy's overload setting",
    "LH": "the local service failed its health check",
    "URX": "the proxy gave up retrying",
}
_HAPROXY_STATES = {
    "SC": "connection refused, or no server is up",
    "sC": "the connection timed out",
    "sH": "the server's answer timed out",
    "sD": "the server's data timed out",
    "sQ": "the server is at capacity, and the request waited too long in the queue",
    "SH": "connection reset by the server before it answered",
    "SD": "connection reset by the server while it answered",
    "PH": "the proxy blocked a malformed or denied response",
    "PC": "the proxy has too many connections",
    "RC": "the proxy has too many connections for its memory, sockets or ports",
}
_ENVOY = re.compile(r'\]? ?"(?:[A-Z]{3,7} [^"]*|- - -)" (\d{1,3}) ([A-Z]{2,5}(?:,[A-Z]{2,5})*) ')
_HAPROXY = re.compile(
    r" ([\w.-]+)/\S+ (?:-?\d+/){2,4}\+?\d+ (?:-?\d+ )?\+?\d+ (?:\S+ \S+ )?(\w\w)(?:\S\S)? \d+/"
)
_CLUSTER = re.compile(r"outbound\|\d+\|[\w-]*\|([\w.-]+)")
_QUOTED = re.compile(r'"([^"]*)"')
_IN_CLUSTER = re.compile(r"\.[\w-]+\.svc(?:\..*)?$")


def explain_line(record: Record) -> bool:
    """If this access line holds such a code, make it an error that opens with the reason."""
    text = record.message
    if envoy := _ENVOY.match(text):
        cluster, quoted = _CLUSTER.search(text), _QUOTED.findall(text)
        # In Envoy's default format and in Istio's, the authority is the last quoted field but one.
        upstream = cluster[1] if cluster else quoted[-2] if len(quoted) > 4 else ""
        if _explain(record, _envoy_reason(envoy[2]), upstream):
            record.status = int(envoy[1])
            return True
    elif (haproxy := _HAPROXY.search(text, 0, 400)) and (reason := _HAPROXY_STATES.get(haproxy[2])):
        return _explain(record, f"{reason} (HAProxy state {haproxy[2]})", haproxy[1])
    return False


def explain_fields(record: Record, fields: dict[str, Any], flags: str) -> None:
    cluster = _CLUSTER.match(str(fields.get("upstream_cluster")))
    _explain(record, _envoy_reason(flags), cluster[1] if cluster else str(fields.get("authority") or ""))


def _envoy_reason(flags: str) -> str:
    reasons = [reason for flag, reason in _ENVOY_FLAGS.items() if flag in flags.split(",")]
    return f"{'; '.join(reasons)} (Envoy flag {flags})" if reasons else ""


def _explain(record: Record, reason: str, upstream: str) -> bool:
    if reason:
        host = _IN_CLUSTER.sub("", upstream.partition(":")[0]).strip("-")
        record.level = "error"
        record.message = f"{reason}{f' upstream={host}' if host else ''} | {record.message.lstrip('] ')}"
    return bool(reason)
