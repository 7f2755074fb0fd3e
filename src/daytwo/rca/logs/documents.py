"""JSON that holds many records: arrays, OTLP, the exports of log stores, maps of service to lines."""

from typing import Any

from daytwo.rca.logs.exports import columns_in, from_otlp, row_as_fields, rows_of_frame, unpacked
from daytwo.rca.logs.fields import layout_of
from daytwo.rca.logs.json_stream import BrokenJson, JsonCursor
from daytwo.rca.logs.lines import LineReader
from daytwo.rca.logs.record import FileSummary

_CONTAINERS = frozenset(
    {"resourceLogs", "scopeLogs", "logRecords", "resource_logs", "scope_logs", "log_records"}
    | {"hits", "data", "result", "results", "streams", "values", "entries", "events", "logEvents"}
    | {"logs", "lines", "items", "records", "Records"}
    | {"messages", "tables", "rows", "series", "frames", "matches", "value", "response", "Events"}
)
_NOT_SERVICES = ("columns", "fields", "meta", "messageType", "query", "kind", "apiVersion", "nextToken")
_OTHER_SIGNALS = {"resourceMetrics": "metrics", "resourceSpans": "traces"}
_LABELS = ("resource", "stream", "labels", "tags")


def holds_records(value: object) -> bool:
    """Whether this value is a collection of records, and not one record."""
    if not isinstance(value, dict):
        return isinstance(value, list)
    if _is_service_map(value) or value.keys() & _OTHER_SIGNALS:
        return True
    layout = layout_of(tuple(value))
    # Beside a time, which may be how long the query took, a name alone does not make a container.
    return not layout.message and any(_is_container(*member, bool(layout.time)) for member in value.items())


def _is_container(key: str, value: object, depth: int = 0) -> bool:
    """By its name, or else because a list of records lies somewhere under it."""
    if key in _CONTAINERS and isinstance(value, list | dict) and not depth:
        return True
    if isinstance(value, dict):
        return depth < 5 and any(_is_container(*member, depth + 1) for member in value.items())
    first = value[0] if isinstance(value, list) and value else None
    if not isinstance(first, dict):
        return False
    layout = layout_of(tuple(unpacked(first)))
    return key == "frames" or bool(layout.message and layout.time)


def _is_service_map(value: dict[str, Any]) -> bool:
    if columns_in(value) or value.keys() <= _CONTAINERS:
        return False
    if not all(isinstance(each, list | str | None) for each in value.values()):
        return False
    single = {key: each for key, each in value.items() if isinstance(each, str) and "\n" not in each}
    if single and any(isinstance(value[key], list) for key in value.keys() & _CONTAINERS):
        return False  # A page of results, with its cursor.
    layout = layout_of(tuple(single))
    return len(single) < len(value) and not (layout.is_record or layout.level or layout.service)


class DocumentReader:
    def __init__(self, cursor: JsonCursor, lines: LineReader, summary: FileSummary) -> None:
        self._cursor, self._lines, self._summary = cursor, lines, summary
        self._columns: list[str] = []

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
        if found and isinstance(value, dict) and (rows := rows_of_frame(value)):
            cursor.move_to(found[1])
            for row in rows:
                self._lines.fields(line, self._labels(labels, row) | row)
            return
        row_fields = row_as_fields(value, self._columns) if isinstance(value, list) else None
        value = row_fields or value
        if found and (row_fields or not holds_records(value)):
            cursor.move_to(found[1])
            if value and isinstance(value, dict):
                self._lines.fields(line, self._labels(labels, value) | unpacked(value))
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
        if whole and depth and any(_is_container(*member, 1) for member in whole.items()):
            is_map = False  # Deep in an envelope, the key above whole records is seldom a service.
        descended = False
        for key in cursor.members():
            opening = cursor.peek()
            if whole is None and depth == 0 and not other and not descended and opening in ('"', "["):
                layout = layout_of((key,))
                is_map = bool(layout.other) and key not in (*_CONTAINERS, *_NOT_SERVICES) and not layout.level
            if key in _OTHER_SIGNALS:
                self._summary.notes[f"it holds OTLP {_OTHER_SIGNALS[key]}, which are not logs"] = 1
                cursor.value()
            elif is_map:
                self._lines.pin_service(key)
                self._node({}, depth + 1)
            elif opening in ("{", "[") and self._descends(key, whole):
                self._columns = columns_in(whole or other)
                self._node(self._labels(labels, whole or other), depth + 1)
            else:
                other[key] = cursor.value()
                continue
            descended = True
        if not descended and other:
            self._lines.fields(line, labels | unpacked(other))

    def _descends(self, key: str, whole: dict[str, Any] | None) -> bool:
        if whole is not None:
            # Splunk's remarks on a search stand beside its results, under a name that others use for records.
            remarks = key == "messages" and bool(whole.keys() & {"results", "rows"})
            return not remarks and _is_container(key, whole.get(key))
        # A member too large to look at is taken for records, since only its start would be kept otherwise.
        found = None if key in _CONTAINERS else self._cursor.look()
        return not found or _is_container(key, found[0])

    @staticmethod
    def _labels(labels: dict[str, Any], holder: dict[str, Any]) -> dict[str, Any]:
        for key in _LABELS:
            if isinstance(found := holder.get(key), dict):
                found = from_otlp(found.get("attributes", found))
                labels = labels | (found if isinstance(found, dict) else {})
        if isinstance(service := holder.get("service"), str):
            labels = labels | {"service": service}
        if isinstance(group := holder.get("logGroup"), str):
            labels = labels | {"logGroup": group}
        return labels
