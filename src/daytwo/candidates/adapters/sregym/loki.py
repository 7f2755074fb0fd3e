"""The Loki tools, answered by the gateway's Loki API. Each docstring is what the agent reads."""

from typing import Any
from urllib.parse import quote

from daytwo.candidates.adapters.telemetry import QueryError, loki

MOST_LINES = 500


def _ask(query: str, minutes: int) -> Any:
    parameters = {"since": f"{minutes}m", "limit": MOST_LINES, "step": 60}
    try:
        return loki("query_range", query=query, **parameters)
    except QueryError as error:
        if "empty-compatible" not in str(error):
            raise
        # This tool takes a selector that narrows nothing, which Loki does not.
        return loki("query_range", query=query.replace("{", '{job=~".+",', 1), **parameters)


def get_logs(query: str, last_n_minutes: int = 15) -> str:
    """Search the logs with LogQL, as {app="api"} |= "error". Returns the newest matches, oldest first."""
    found = _ask(query, last_n_minutes)
    if found["resultType"] != "streams":
        shown = [f"{series['metric']} {series['values']}" for series in found["result"]]
    else:
        lines = [
            (int(at), f"[{each['stream'].get('namespace', '')}/{each['stream'].get('pod', '')}] {line}")
            for each in found["result"]
            for at, line in reversed(each["values"])
        ]
        shown = [line for _, line in sorted(lines, key=lambda pair: pair[0])]
    return "\n".join(shown) or "No logs found matching the query."


def get_labels() -> str:
    """List the labels that a stream selector can use."""
    return "\n".join(loki("labels"))


def get_label_values(label: str) -> str:
    """List the values that a label has in recent logs."""
    return "\n".join(loki(f"label/{quote(label, safe='')}/values")) or f"No values found for label {label!r}."
