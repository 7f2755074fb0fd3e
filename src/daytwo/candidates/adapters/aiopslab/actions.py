"""The telemetry and shell actions. Each docstring is what the agent reads."""

import csv
import json
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from daytwo.candidates.adapters import shell, telemetry
from daytwo.protocol.client import variable

_SPAN_COLUMNS = (
    *("trace_id", "span_id", "parent_span", "service_name", "operation_name"),
    *("start_time", "duration", "has_error", "response"),
)


def get_logs(namespace: str, service: str) -> str:
    """get_logs(namespace: str, service: str) returns the recent log lines of a service's pods."""
    _, listing = shell.run(["kubectl", "get", "pods", f"--namespace={namespace}", "-o", "name"])
    pods = [pod for pod in listing.split() if f"{pod}-".startswith(f"pod/{service}-")]
    _, labelled = shell.run(
        ["kubectl", "get", "pods", f"--namespace={namespace}", f"-l=app={service}", "-o", "name"]
    )
    pods = [pod for pod in labelled.split() if pod.startswith("pod/")] or pods
    if not pods:
        return f"Error: no pod of {service!r} is in the namespace {namespace!r}. Check with kubectl."
    reading = ["kubectl", "logs", f"--namespace={namespace}", "--tail=200"]
    return "\n".join(f"== {pod}\n{shell.run([*reading, pod])[1]}" for pod in pods)


def get_metrics(namespace: str, duration: int = 5) -> str:
    """get_metrics(namespace: str, duration: int = 5) saves the last `duration` minutes of every metric as
    CSV files, and returns their paths."""
    now, seconds = time.time(), float(duration) * 60
    series = telemetry.prometheus(
        "query_range",
        query=f'{{__name__=~".+", namespace=~{json.dumps(f"{namespace}|")}}}',
        start=now - seconds,
        end=now,
        step=max(15, seconds // 40),
    )["result"]
    tables: dict[str, list[Sequence[object]]] = {}
    for one in series:
        labels = dict(one["metric"])
        name = labels.pop("__name__")
        owner = labels.get("pod") or labels.get("service") or labels.get("node") or namespace
        kpi = name + "{" + ",".join(f"{label}={value}" for label, value in labels.items()) + "}"
        tables.setdefault(name, []).extend((int(at), owner, kpi, value) for at, value in one["values"])
    folder = _new_folder("metrics")
    for name, rows in tables.items():
        _write(folder / f"kpi_{name}.csv", ("timestamp", "cmdb_id", "kpi_name", "value"), rows)
    return "\n".join([f"Metrics data exported to directory: {folder}", *sorted(map(str, folder.iterdir()))])


def get_traces(namespace: str, duration: int = 5) -> str:
    """get_traces(namespace: str, duration: int = 5) saves the last `duration` minutes of sampled traces as a
    CSV file, and returns its path."""
    found = {
        trace["traceID"]: trace
        for service in telemetry.jaeger("services")
        for trace in telemetry.traces(service, float(duration))
    }
    path = _new_folder("traces") / "traces.csv"
    _write(
        path, _SPAN_COLUMNS, (_span_row(trace, span) for trace in found.values() for span in trace["spans"])
    )
    return f"Traces data exported to: {path}"


def read_metrics(file_path: str) -> str:
    """read_metrics(file_path: str) returns one of the CSV files that get_metrics saved."""
    return _read(file_path)


def read_traces(file_path: str) -> str:
    """read_traces(file_path: str) returns the CSV file that get_traces saved."""
    return _read(file_path)


def exec_shell(command: str, timeout: int = 30) -> str:
    """exec_shell(command: str) runs a shell command and returns its output. It has kubectl, git and
    `daytwo call`. Nothing interactive works, and each command starts in a fresh shell."""
    return shell.run(["bash", "-c", command], timeout=timeout)[1]


ACTIONS: dict[str, Callable[..., str]] = {
    "get_logs": get_logs,
    "get_metrics": get_metrics,
    "read_metrics": read_metrics,
    "get_traces": get_traces,
    "read_traces": read_traces,
    "exec_shell": exec_shell,
}


def _span_row(trace: dict[str, Any], span: dict[str, Any]) -> Sequence[object]:
    tags = {tag["key"]: tag["value"] for tag in span.get("tags") or []}
    parents = [link["spanID"] for link in span.get("references") or [] if link["refType"] == "CHILD_OF"]
    return (
        trace["traceID"],
        span["spanID"],
        parents[0] if parents else "ROOT",
        trace["processes"][span["processID"]]["serviceName"],
        span["operationName"],
        span["startTime"],
        span["duration"],
        tags.get("error") not in (None, False, "false"),
        tags.get("http.response.status_code", tags.get("http.status_code", "Unknown")),
    )


def _new_folder(kind: str) -> Path:
    folder = Path(variable("DAYTWO_STATE_DIR"), f"{kind}_{time.time_ns() // 10**6}")
    folder.mkdir(exist_ok=True)
    return folder


def _write(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *rows])


def _read(file_path: str) -> str:
    if not Path(file_path).is_file():
        return f"error: the file {file_path!r} was not found."
    return Path(file_path).read_text(encoding="utf-8", errors="replace")
