"""JSON that holds many records: arrays, OTLP, exports of Elasticsearch and Loki, maps of service to lines."""

from typing import Any

from daytwo.rca.logs.fields import layout_of
from daytwo.rca.logs.json_stream import BrokenJson, JsonCursor
from daytwo.rca.logs.lines import LineReader
from daytwo.rca.logs.record import FileSummary

_CONTAINERS = frozenset(
    {"resourceLogs", "scopeLogs", "logRecords", "resource_logs", "scope_logs", "log_records"}
    | {"hits", "data", "result", "results", "streams", "values", "entries", "events", "logEvents"}
    | {"logs", "lines", "items", "records", "Records"}
)
_OTHER_SIGNALS = {"resourceMetrics": "metrics", "resourceSpans": "traces"}
_LABELS = ("resource", "stream", "labels")


def holds_records(value: object) -> bool:
    """Whether this value is a collection of records, and not one record."""
    if not isinstance(value, dict):
        return isinstance(value, list)
    if _is_service_map(value) or value.keys() & _OTHER_SIGNALS:
        return True
    nested = any(isinstance(value[key], list | dict) for key in value.keys() & _CONTAINERS)
    return nested and not layout_of(tuple(value)).is_record


def _is_service_map(value: dict[str, Any]) -> bool:
    if value.keys() <= _CONTAINERS or not all(isinstance(each, list | str | None) for each in value.values()):
        return False
    single = {key: each for key, each in value.items() if isinstance(each, str) and "\n" not in each}
    layout = layout_of(tuple(single))
    return len(single) < len(value) and not (layout.is_record or layout.level or layout.service)


def _from_otlp(value: Any) -> Any:
    """Plain values from OTLP's typed ones."""
    if isinstance(value, list):
        if value and all(isinstance(each, dict) and "key" in each for each in value):
            return {str(each["key"]): _from_otlp(each.get("value")) for each in value}
        return [_from_otlp(each) for each in value]
    if isinstance(value, dict) and len(value) == 1:
        [(key, inner)] = value.items()
        if key.endswith(("Value", "_value")) or key == "values":
            return _from_otlp(inner)
    return value


def _unpacked(fields: dict[str, Any]) -> dict[str, Any]:
    if isinstance(source := fields.get("_source"), dict):
        return source
    if isinstance(attributes := fields.get("attributes"), list) or isinstance(fields.get("body"), dict):
        fields = {key: _from_otlp(value) for key, value in fields.items() if key != "attributes"}
        for extra in (_from_otlp(attributes), fields.get("body")):
            if isinstance(extra, dict):
                fields = extra | {key: value for key, value in fields.items() if value is not extra}
    return fields


class DocumentReader:
    def __init__(self, cursor: JsonCursor, lines: LineReader, summary: FileSummary) -> None:
        self._cursor, self._lines, self._summary = cursor, lines, summary

    def read(self) -> None:
        """Read values until the text ends or stops being JSON."""
        while (opening := self._cursor.peek()) not in ("", "`"):
            if opening not in "{[":
                raise BrokenJson
            self._node({}, 0)

    def _node(self, labels: dict[str, Any], depth: int) -> None:
        cursor = self._cursor
        opening, line = cursor.peek(), cursor.line
        if opening == '"':
            for text in cursor.string_lines():
                if labels:
                    self._lines.fields(line, labels | {"message": text})
                else:
                    self._lines.text(line, text)
            return
        found = cursor.look()
        value = found[0] if found else None
        if depth > 20 or (not found and opening not in ("{", "[")):
            raise BrokenJson
        if found and isinstance(value, list) and len(value) in (2, 3) and str(value[0]).isdigit():
            value = {"timestamp": value[0], "line": value[1]}  # Loki
        if found and not holds_records(value):
            cursor.move_to(found[1])
            if value and isinstance(value, dict):
                self._lines.fields(line, self._labels(labels, value) | _unpacked(value))
            elif value:
                self._lines.text(line, str(value))
        elif opening == "[":
            for _ in cursor.members():
                self._node(labels, depth + 1)
        else:
            self._object(value, labels, depth)

    def _object(self, whole: dict[str, Any] | None, labels: dict[str, Any], depth: int) -> None:
        """`whole` is None for an object too large to look at first; its keys then decide as they come."""
        cursor, line = self._cursor, self._cursor.line
        other: dict[str, Any] = {}
        is_map = whole is not None and _is_service_map(whole)
        descended = False
        for key in cursor.members():
            opening = cursor.peek()
            if whole is None and depth == 0 and not other and not descended and opening in ('"', "["):
                layout = layout_of((key,))
                is_map = bool(layout.other) and key not in _CONTAINERS and not layout.level
            if key in _OTHER_SIGNALS:
                self._summary.notes[f"it holds OTLP {_OTHER_SIGNALS[key]}, which are not logs"] = 1
                cursor.value()
            elif is_map:
                self._lines.pin_service(key)
                self._node({}, depth + 1)
            elif key in _CONTAINERS and opening in ("{", "["):
                self._node(self._labels(labels, whole or other), depth + 1)
            else:
                other[key] = cursor.value()
                continue
            descended = True
        if not descended and other:
            self._lines.fields(line, labels | _unpacked(other))

    @staticmethod
    def _labels(labels: dict[str, Any], holder: dict[str, Any]) -> dict[str, Any]:
        for key in _LABELS:
            if isinstance(found := holder.get(key), dict):
                found = _from_otlp(found.get("attributes", found))
                labels = labels | (found if isinstance(found, dict) else {})
        if isinstance(service := holder.get("service"), str):
            labels = labels | {"service": service}
        return labels
