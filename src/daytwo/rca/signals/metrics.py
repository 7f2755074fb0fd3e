"""Time series, from Prometheus's replies, OTLP, and tables with a row for each point or for each time."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from daytwo.rca.logs.fields import plain_name
from daytwo.rca.logs.sources import workload
from daytwo.rca.signals.otlp import attributes_of
from daytwo.rca.signals.rows import TIME, has_decimal_comma, number_in, time_in
from daytwo.rca.source import Place, Source, Tree

FEWEST_POINTS = 4
_NAME = "metric metricname name measurement field series"
_POD = "pod podname k8spodname"
_SERVICE = "destinationworkload deployment statefulset workload servicename service app application"
_NODE = "node nodename k8snodename"
_OTHER_SUBJECT = "container host hostname instance job"
_ABSENT = ("", "nan", "null", "-", "n/a")
_LABEL = re.compile(r'(?<![\w.])([\w.]+)="([^"]*)"')


@dataclass
class Series:
    name: str
    subject: str
    """What it measures. Empty where only a column's name says."""
    place: Place
    is_of_node: bool = False
    points: list[tuple[float, float]] = field(default_factory=list)


def _series(name: str, labels: Tree, place: Place) -> Series:
    pod, service, node = (labels.named(names).text for names in (_POD, _SERVICE, _NODE))
    other = re.sub(r":\d+$", "", labels.named(_OTHER_SUBJECT).text)
    # An exporter's own pod and Service are among the labels of what it exports.
    of_node = name.startswith("node_") or (bool(node) and not (pod or service))
    owner = labels.named("deployment statefulset destinationworkload").text
    subject = (node or other or service) if of_node else owner or (pod and workload(pod)) or service or other
    if re.fullmatch(r"5..", labels.named("code status statuscode responsecode httpresponsestatuscode").text):
        name += " 5xx"
    return Series(name, subject.lower(), place, of_node)


def is_prometheus_reply(document: Tree) -> bool:
    return (document["data"] or document)["resultType"].text in ("matrix", "vector")


def read_prometheus(document: Tree, source: Source, unnamed: str) -> list[Series]:
    """A query such as `rate(...)` drops the metric's name. `unnamed` then stands in for it."""
    found = []
    for result in (document["data"] or document)["result"]:
        labels = result["metric"]
        series = _series(labels["__name__"].text or unnamed, labels, source.find('"metric"'))
        for pair in result["values"] or [result["value"]]:
            time, value, *_ = [*(each.number for each in pair), None, None]
            if time is not None and value is not None and 0 < time < 1e10:
                series.points.append((time, value))
        found.append(series)
    return found


def read_otlp_metrics(documents: list[Tree], source: Source) -> list[Series]:
    """An exporter writes one document for each moment, so a series runs through them all."""
    found: dict[tuple[str, ...], Series] = {}
    for resource in (each for document in documents for each in document.named("resourcemetrics")):
        for metric in (each for scope in resource.named("scopemetrics") for each in scope["metrics"]):
            place = source.find(f'"{metric["name"].text}"')
            data = metric.named("gauge sum histogram exponentialhistogram summary")
            name = metric["name"].text + "_total" * (data.named("ismonotonic").value is True)
            for point in data.named("datapoints"):
                labels = attributes_of(resource["resource"]) | attributes_of(point)
                series = found.setdefault((name, *labels.values()), _series(name, Tree(labels), place))
                value, count = point.named("asdouble asint sum").number, point["count"].number or 1
                if value is not None and (time := source.time(point.named("timeunixnano"))):
                    series.points.append((time, value / count))
    return list(found.values())


def is_long_row(row: Tree) -> bool:
    return bool(row.named(TIME) and row.named(_NAME)) and any(key.lower() == "value" for key in row.members())


def is_wide_row(row: Tree) -> bool:
    """A time, and otherwise mostly numbers."""
    cells = [cell.text for key, cell in row.members().items() if not _is_label(key)]
    numbers = sum(number_in(cell) is not None or number_in(cell, True) is not None for cell in cells)
    filled = sum(cell.lower() not in _ABSENT for cell in cells)
    is_log = row.named("status statuscode level message msg")
    return bool(row.named(TIME)) and numbers > 2 / 3 * filled and not is_log


@lru_cache(maxsize=4096)
def _is_label(column: str) -> bool:
    return plain_name(column) in f"{TIME} {_POD} {_SERVICE} {_NODE} {_OTHER_SUBJECT} namespace".split()


def read_metric_rows(rows: Iterable[tuple[Tree, Place]], source: Source) -> list[Series]:
    table = list(rows)
    comma = has_decimal_comma([cell for row, _ in table for cell in row.texts.values()])
    found: dict[tuple[str, ...], Series] = {}
    for row, place in table:
        time, cells = time_in(row.named(TIME), source), row.texts
        if time is None:
            source.note("a row with no time was left out")
            continue
        if is_long_row(row):
            values = {row.named(_NAME).text: row.named("value").text}
            labels = {
                key: cell for key, cell in cells.items() if plain_name(key) not in f"value {TIME}".split()
            }
            labels |= row.named("labels tags").texts
        else:
            labels = {key: cell for key, cell in cells.items() if _is_label(key)}
            values = {key: cell for key, cell in cells.items() if key not in labels}
            labels = {key: cell for key, cell in labels.items() if plain_name(key) not in TIME.split()}
        for name, cell in values.items():
            if (value := number_in(cell, comma)) is not None:
                key = (name, *labels.values())
                if key not in found:
                    stated = Tree(labels | dict(_LABEL.findall(name)))
                    found[key] = _series(name.partition("{")[0] or stated["__name__"].text, stated, place)
                found[key].points.append((time, value))
            elif cell.lower() not in _ABSENT:
                source.note("a value that is not a number was left out")
    return list(found.values())
