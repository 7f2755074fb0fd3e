"""The Prometheus and Jaeger tools. Each docstring is what the agent reads."""

import time

from daytwo.candidates.adapters import telemetry


def get_metrics(query: str) -> str:
    """Run a PromQL query, and return its values now."""
    return str(telemetry.prometheus("query", query=query))


def get_alerts() -> str:
    """List the alerts that are firing, with their labels and annotations."""
    firing = [alert for alert in telemetry.prometheus("alerts")["alerts"] if alert["state"] == "firing"]
    return str(firing) if firing else "No firing alerts"


def get_services() -> str:
    """List the services that have sent traces."""
    return str(telemetry.jaeger("services"))


def get_operations(service: str) -> str:
    """List the traced operations of a service."""
    return str(telemetry.jaeger("operations", service=service))


def get_traces(service: str, last_n_minutes: int) -> str:
    """Return up to 20 of a service's sampled traces from the last minutes."""
    return str(telemetry.traces(service, last_n_minutes))


def get_dependency_graph(last_n_minutes: int = 30) -> str:
    """Return which service calls which, as the traces of the last minutes show."""
    links = telemetry.jaeger("dependencies", endTs=int(time.time() * 1000), lookback=last_n_minutes * 60_000)
    return str({"data": links})
