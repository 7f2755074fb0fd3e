"""The tables of `kubectl get` and `kubectl events`. The columns tell the kind, so no command is needed."""

import re
from itertools import pairwise

from daytwo.rca.cluster.notation import AGE, labels_in, moment_of, repeats_in, seconds_in, stated, whole
from daytwo.rca.cluster.objects import Event, Port, Resource, kind_named
from daytwo.rca.cluster.state import Cluster
from daytwo.rca.source import Place

HEADER = re.compile(r"(?:NAMESPACE\s+)?(?:NAME|LAST SEEN)(?:\s+[A-Z][A-Z\d()%/_-]*)+\s*$")
_COLUMN = re.compile(r"LAST S\w+|FIRST SEEN|NOMINATED NODE|READINESS GATES|ACCESS MODES|RECLAIM POLICY|\S+")
_CELL = re.compile(r"\S+(?: \([^()]*\))?")
_KINDS = {
    "Event": {"REASON", "OBJECT", "MESSAGE"},
    "Pod": {"READY", "STATUS", "RESTARTS"},
    "Deployment": {"READY", "UP-TO-DATE", "AVAILABLE"},
    "ReplicaSet": {"DESIRED", "CURRENT", "READY"},
    "Service": {"CLUSTER-IP", "PORT(S)"},
    "Endpoints": {"ENDPOINTS"},
    "Node": {"STATUS", "ROLES"},
    "PersistentVolumeClaim": {"STATUS", "VOLUME"},
    "PersistentVolume": {"RECLAIM POLICY", "CLAIM"},
    "ResourceQuota": {"REQUEST", "LIMIT"},
    "HorizontalPodAutoscaler": {"REFERENCE", "MAXPODS"},
    "NetworkPolicy": {"POD-SELECTOR"},
    "Job": {"COMPLETIONS"},
    "CronJob": {"SCHEDULE", "SUSPEND"},
    "StatefulSet": {"READY", "AGE"},
}
# `| tail` and `| grep` cut the header off.
_BARE_ROWS = {
    rf"(?:{AGE}|<unknown>)(?: \(x[^()]*\))?\s+(?:Normal|Warning)\s+\w+\s+\w[\w.]*/\S": (
        "LAST SEEN TYPE REASON OBJECT MESSAGE"
    ),
    rf"[a-z][\w./-]*\s+\d+/\d+\s+[A-Z][\w:/]+\s+\d+(?: \({AGE} ago\))?\s+{AGE}(?:\s|$)": (
        "NAME READY STATUS RESTARTS AGE IP NODE REST"
    ),
}


def header_for(row: str) -> str | None:
    """The header that a row of events or pods would have had."""
    for shape, header in _BARE_ROWS.items():
        if found := re.match(rf"([a-z][a-z\d-]*\s+)??{shape}", row[:400]):
            return f"NAMESPACE {header}" if found[1] else header
    return None


class Table:
    def __init__(self, header: str, kind: str, namespace: str, is_whole: bool) -> None:
        """`kind` is what the command asked for, and `is_whole` that it filtered nothing out."""
        columns = list(_COLUMN.finditer(header))
        self._names = [column[0] for column in columns]
        self._starts = [column.start() for column in columns] if "  " in header else []
        known = (name for name, columns in _KINDS.items() if columns <= set(self._names))
        daemons = {"DESIRED", "UP-TO-DATE"} <= set(self._names)
        self._kind = "DaemonSet" if daemons and kind != "Rollout" else kind or next(known, "")
        self._namespace, self._is_whole = namespace, is_whole
        self.understood = 0

    def _cells(self, row: str) -> list[str]:
        width = len(self._names)
        if "\t" in row:
            return [cell.strip() for cell in row.split("\t", width - 1)]
        aligned = all(row[start - 1 : start] in (" ", "") for start in self._starts[1:])
        if self._starts and aligned and "  " in row:
            return [row[start:end].strip() for start, end in pairwise([*self._starts, len(row) + 1])]
        # A chat window or an editor has squeezed the spaces.
        cells = list(_CELL.finditer(row))
        rest = [row[cells[width - 1].start() :]] if len(cells) >= width else []
        return [cell[0] for cell in cells[: width - 1]] + rest

    def read(self, text: str, place: Place, cluster: Cluster) -> bool:
        """False if the line is no row of this table."""
        cells = dict(zip(self._names, self._cells(text), strict=False))
        row = {name: stated(cells.get(name, "")) for name in self._names}
        namespace = row.get("NAMESPACE", self._namespace)
        prefix, _, name = row.get("OBJECT", row.get("NAME", "")).rpartition("/")
        aged = "AGE" not in row or not row["AGE"] or re.match(AGE, row["AGE"]) or not self._starts
        if not (aged and len(cells) > 1 and re.fullmatch(r"[a-z\d][\w.:-]*", name)):
            return False
        if "OBJECT" in row and "MESSAGE" in row:
            count, first, last = repeats_in(row.get("LAST SEEN", ""))
            count, first = whole(row.get("COUNT", "")) or count, moment_of(row.get("FIRST SEEN", "")) or first
            is_warning, reason = row.get("TYPE") == "Warning", row.get("REASON", "")
            kind, message, reporter = kind_named(prefix) or prefix, row["MESSAGE"], row.get("SOURCE", "")
            cluster.add_event(
                Event(kind, namespace, name, is_warning, reason, message, reporter, count, first, last, place)
            )
            self.understood += 1
        elif kind := kind_named(prefix) or ("" if prefix else self._kind):
            resource = Resource(kind, namespace, name, place, age=seconds_in(row.get("AGE", "")))
            _fill(resource, row)
            cluster.add(resource)
            self.understood += 1
            if self._is_whole:
                cluster.mark_listed(kind, namespace)
        return True


def _fill(resource: Resource, row: dict[str, str]) -> None:
    def cell(name: str) -> str:
        return row.get(name, "")

    resource.status = cell("STATUS")
    resource.labels = labels_in(cell("LABELS")) if "LABELS" in row else None
    ready, _, wanted = cell("READY").partition("/")
    resource.ready, resource.wanted = whole(ready or cell("AVAILABLE")), whole(wanted or cell("DESIRED"))
    match resource.kind:
        case "Pod":
            resource.address, resource.node = cell("IP"), cell("NODE")
            resource.restarts = whole(cell("RESTARTS")) or 0
            if since := re.search(rf"\(({AGE}) ago", cell("RESTARTS")):
                resource.restarted = moment_of(since[1])
        case "Service":
            resource.address, resource.status = cell("CLUSTER-IP"), cell("TYPE")
            resource.selector = labels_in(cell("SELECTOR")) or None
            ports = re.findall(r"(?<!\d)(\d+)(?::\d+)?/(\w+)", cell("PORT(S)"))
            resource.ports = [Port(number, protocol=protocol) for number, protocol in ports]
        case "Endpoints":
            resource.ready = len(re.findall(r"[^,]+", cell("ENDPOINTS")))
        case "Node":
            resource.address = cell("INTERNAL-IP")
            resource.is_control_plane = bool(re.search("master|control-plane", cell("ROLES")))
        case "ResourceQuota":
            entries = re.findall(r"(?<!\S)(\S+): ([\w.]+)/([\w.]+)", " ".join(cell(each) for each in row))
            resource.usage = {name: (used, limit) for name, used, limit in entries}
        case "HorizontalPodAutoscaler":
            kind, _, name = cell("REFERENCE").partition("/")
            resource.owner, resource.message = (kind, name), cell("TARGETS")
            resource.ready, resource.wanted = whole(cell("REPLICAS")), whole(cell("MAXPODS"))
        case "Deployment" | "StatefulSet" | "DaemonSet":
            resource.selector = labels_in(cell("SELECTOR")) or None
