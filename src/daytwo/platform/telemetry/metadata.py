"""Which metrics each target has, and their types and help, as Prometheus' metadata routes give them."""

import functools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from daytwo.platform.telemetry.cluster.families import FAMILIES
from daytwo.platform.telemetry.cluster.targets import Target, targets
from daytwo.platform.telemetry.metrics import Metrics
from daytwo.platform.telemetry.prometheus import Samples, Series, name_of, series
from daytwo.platform.telemetry.timeline import is_counter
from daytwo.platform.yaml_files import documents

HELP = Path(__file__).with_name("metric_help.yaml")
_PREFIXES_OF_JOBS = {
    "kube-state-metrics": ("kube_",),
    "kubelet": ("container_", "kubelet_"),
    "node-exporter": ("node_",),
    "postgres": ("pg_",),
    "valkey": ("queue_",),
}


@functools.cache
def _help() -> dict[str, str]:
    [by_prefix] = documents(HELP.name, HELP.read_text("utf-8"))
    return {prefix + name: text for prefix, texts in by_prefix.items() for name, text in texts.items()}


def _described(found: Iterable[Series]) -> dict[str, dict[str, str]]:
    """A histogram's three names are one metric."""
    names = set(map(name_of, found))
    types = {name: "counter" if is_counter(series(name)) else "gauge" for name in names}
    for name in names:
        if (stem := name.removesuffix("_bucket")) != name:
            types[stem] = "histogram"
            for part in ("bucket", "sum", "count"):
                types.pop(f"{stem}_{part}", None)
    return {
        name: {
            "type": kind,
            "help": _help().get(name.replace("_init_container_", "_container_"), ""),
            "unit": "",
        }
        for name, kind in sorted(types.items())
    }


def _outside_pods(metrics: Metrics) -> Samples:
    samples = dict(metrics.exported)
    for add in FAMILIES.values():
        add(metrics.cluster, samples)
    return samples


def of_metrics(metrics: Metrics) -> dict[str, dict[str, str]]:
    return _described([*_outside_pods(metrics), *(each for own in metrics.by_pod.values() for each in own)])


def of_targets(metrics: Metrics) -> Iterator[tuple[Target, dict[str, Any]]]:
    """Each target that is up, with its metrics by name."""
    others = _outside_pods(metrics)
    for target in targets(metrics.cluster):
        if not target.error:
            prefixes = _PREFIXES_OF_JOBS.get(target.labels["job"], ())
            exported = [each for each in others if name_of(each).startswith(prefixes)] if prefixes else []
            yield target, _described([*exported, *metrics.by_pod.get(target.labels.get("pod", ""), {})])
