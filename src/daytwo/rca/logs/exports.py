"""The envelopes that vendors put around one record, taken off."""

from typing import Any

from daytwo.rca.logs.fields import layout_of

# Elasticsearch, Graylog, CloudWatch, Sumo Logic, Splunk's collector, Datadog, Axiom and loguru.
_ENVELOPES = ("_source", "message", "@message", "map", "event", "content", "data", "record")
_COLUMNS = ("columns", "fields", "meta")


def from_otlp(value: Any) -> Any:
    """Plain values from OTLP's typed ones."""
    if isinstance(value, list):
        if value and all(isinstance(each, dict) and "key" in each for each in value):
            return {str(each["key"]): from_otlp(each.get("value")) for each in value}
        return [from_otlp(each) for each in value]
    if isinstance(value, dict) and len(value) == 1:
        [(key, inner)] = value.items()
        if key.endswith(("Value", "_value")) or key == "values":
            return from_otlp(inner)
    return value


def unpacked(fields: dict[str, Any]) -> dict[str, Any]:
    if isinstance(attributes := fields.get("attributes"), list) or isinstance(fields.get("body"), dict):
        fields = {key: from_otlp(value) for key, value in fields.items() if key != "attributes"}
        for extra in (from_otlp(attributes), fields.get("body")):
            if isinstance(extra, dict):
                fields = extra | {key: value for key, value in fields.items() if value is not extra}
    if "_id" in fields and "_source" not in fields and isinstance(lists := fields.get("fields"), dict):
        return {
            key: each[0] if isinstance(each, list) and each else each for key, each in lists.items()
        }  # Kibana
    for key in _ENVELOPES:
        if isinstance(inner := fields.get(key), dict):
            if key == "_source":
                return inner
            rest = {name: value for name, value in fields.items() if not isinstance(value, dict)}
            if layout_of(tuple(inner)).message and (key == "record" or not layout_of(tuple(rest)).message):
                return rest | inner
    return fields


def columns_in(holder: dict[str, Any]) -> list[str]:
    """The names for rows that are bare lists, as Azure, Splunk, ES|QL and ClickHouse send them."""
    for key in _COLUMNS:
        if isinstance(columns := holder.get(key), list):
            names = [
                each.get("name") or each.get("text") if isinstance(each, dict) else each for each in columns
            ]
            if all(isinstance(name, str) for name in names):
                return [str(name) for name in names]
    return []


def row_as_fields(row: list[Any], columns: list[str]) -> dict[str, Any] | None:
    """The fields of a record that came as a list. None if it is a list of records."""
    if not row or isinstance(row[0], list):
        return None
    if all(isinstance(cell, dict) and cell.keys() in ({"field", "value"}, {"field"}) for cell in row):
        return {
            str(cell["field"]): cell.get("value") for cell in row if cell["field"] != "@ptr"
        }  # CloudWatch
    if len(columns) == len(row) and not isinstance(row[0], dict):
        return dict(zip(columns, row, strict=True))
    if len(row) in (2, 3) and str(row[0]).replace(".", "", 1).isdigit():  # Loki and Fluent Bit
        return {"timestamp": row[0]} | (row[1] if isinstance(row[1], dict) else {"line": row[1]})
    return None


def rows_of_frame(frame: dict[str, Any]) -> list[dict[str, Any]]:
    """Grafana's data frames hold a list for each column."""
    schema, data = frame.get("schema"), frame.get("data")
    if not (isinstance(schema, dict) and isinstance(data, dict) and isinstance(data.get("values"), list)):
        return []
    columns = [column if isinstance(column, list) else [] for column in data["values"]]
    return [dict(zip(columns_in(schema), row, strict=False)) for row in zip(*columns, strict=False)]
