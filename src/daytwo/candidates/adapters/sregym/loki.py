"""The Loki tools, answered from the gateway's log store. Each docstring is what the agent reads."""

from collections.abc import Iterator

from daytwo.candidates.adapters.sregym import logql
from daytwo.protocol.client import Client

_SERVICE_LABELS = ("app", "container", "service", "service_name")
LABELS = (*_SERVICE_LABELS, "job", "namespace", "pod")
MOST_LINES = 100

Line = tuple[dict[str, str], str]


class Loki:
    def __init__(self, gateway: Client) -> None:
        self._gateway = gateway

    def get_logs(self, query: str, last_n_minutes: int = 15) -> str:
        """Search the logs with a LogQL stream selector and line filters, as {app="api"} |= "error".
        Returns each service's newest matches."""
        parsed = logql.parse(query)
        # The store applies one plain filter itself, which lets the search reach further back.
        text = next((test.literal for test in parsed.filters if test.literal), None)
        by_service = logql.Query([pair for pair in parsed.labels if pair[0] in _SERVICE_LABELS], [])
        shown = []
        for service in self._services():
            if by_service.selects(dict.fromkeys(_SERVICE_LABELS, service)):
                lines = self._lines(service, text=text and text[:300], since_s=last_n_minutes * 60, limit=500)
                kept = [
                    (labels, line) for labels, line in lines if parsed.selects(labels) and parsed.keeps(line)
                ]
                shown += [
                    f"[{labels['namespace']}/{labels['pod']}] {line}" for labels, line in kept[-MOST_LINES:]
                ]
        return "\n".join(shown) or "No logs found matching the query."

    def get_labels(self) -> str:
        """List the labels that a stream selector can use."""
        return "\n".join(sorted(LABELS))

    def get_label_values(self, label: str) -> str:
        """List the values that a label has in recent logs."""
        lines = [line for service in self._services() for line in self._lines(service, limit=50)]
        values = {labels[label] for labels, _ in lines if label in labels}
        return "\n".join(sorted(values)) or f"No values found for label {label!r}."

    def _services(self) -> list[str]:
        return list(self._gateway.call("logs", limit=1).result["known_services"])

    def _lines(self, service: str, **search: object) -> Iterator[Line]:
        for line in self._gateway.call("logs", service=service, **search).result["lines"]:
            job, pod, text = line.split(" ", 2)
            labels = {"job": job, "namespace": job.partition("/")[0], "pod": pod}
            yield labels | dict.fromkeys(_SERVICE_LABELS, service), text
