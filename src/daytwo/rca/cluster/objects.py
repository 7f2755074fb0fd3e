"""The objects of a cluster, with only the fields that a diagnosis needs. No Secret's content is kept."""

from dataclasses import dataclass, field

from daytwo.rca.source import Place

Moment = float
"""Seconds since the epoch or, when not above 0, relative to the capture: kubectl's text gives only ages."""

WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet", "Rollout", "CronJob", "Job", "ReplicaSet")
UNRESOLVED_PORT = "its endpoints have no port"
CLUSTER_WIDE = ("Node", "PersistentVolume", "StorageClass", "Namespace")
_SHORT_NAMES = {
    "Pod": "po",
    "Service": "svc",
    "Endpoints": "ep",
    "Deployment": "deploy",
    "StatefulSet": "sts",
    "DaemonSet": "ds",
    "ReplicaSet": "rs",
    "Rollout": "ro",
    "Job": "job",
    "CronJob": "cj",
    "Node": "no",
    "Namespace": "ns",
    "Event": "ev",
    "ConfigMap": "cm",
    "Secret": "secret",
    "ServiceAccount": "sa",
    "PersistentVolumeClaim": "pvc",
    "PersistentVolume": "pv",
    "StorageClass": "sc",
    "ResourceQuota": "quota",
    "NetworkPolicy": "netpol",
    "Ingress": "ing",
    "HorizontalPodAutoscaler": "hpa",
    "RoleBinding": "rolebinding",
}
_KINDS = {
    spelling: kind
    for kind, short in _SHORT_NAMES.items()
    for name in [kind.lower()]
    for spelling in (short, name, f"{name}s", f"{name}es", f"{name[:-1]}ies")
}


def kind_named(word: str) -> str:
    """`Deployment` for `deploy`, `deployments` or `deployment.apps`; empty for a kind that is not known."""
    return _KINDS.get(word.lower().partition(".")[0], "")


@dataclass(frozen=True)
class Port:
    number: str
    name: str = ""
    protocol: str = "TCP"
    target: str = ""
    """Of a Service: the number or name of the container's port."""


@dataclass(frozen=True)
class Condition:
    status: str
    reason: str
    message: str
    since: Moment | None
    place: Place


@dataclass(frozen=True)
class Setting:
    name: str
    value: str
    place: Place


@dataclass
class Container:
    name: str
    place: Place
    image: str = ""
    is_init: bool = False
    ports: list[Port] = field(default_factory=list)
    probe_ports: dict[str, str] = field(default_factory=dict)
    """By `liveness`, `readiness` and `startup`."""
    settings: list[Setting] = field(default_factory=list)
    memory_limit: str = ""
    state: str = ""
    """Why it waits or has ended, with the message. Empty while it runs."""
    last_exit: str = ""


@dataclass(frozen=True)
class Event:
    kind: str
    namespace: str
    name: str
    is_warning: bool
    reason: str
    message: str
    reporter: str
    count: int
    first: Moment | None
    last: Moment | None
    place: Place

    @property
    def text(self) -> str:
        times = f" (x{self.count})" if self.count > 1 else ""
        return f"{self.kind.lower()}/{self.name} {self.reason}{times}: {self.message or self.reporter}"


@dataclass(eq=False)
class Resource:
    """A field keeps its default where the kind has none, or where the input did not show it."""

    kind: str
    namespace: str
    name: str
    place: Place
    labels: dict[str, str] | None = None
    owner: tuple[str, str] | None = None
    """Its controller's kind and name."""
    created: float | None = None
    age: float | None = None
    status: str = ""
    message: str = ""
    conditions: dict[str, Condition] = field(default_factory=dict)
    detailed: bool = False
    """It was given in full, so that what it lacks is really absent."""
    wanted: int | None = None
    """Replicas, a pod's containers, or an autoscaler's maximum."""
    ready: int | None = None

    # Pods, and the template of a workload
    containers: list[Container] = field(default_factory=list)
    pod_labels: dict[str, str] | None = None
    node: str = ""
    node_selector: dict[str, str] = field(default_factory=dict)
    scheduler: str = ""
    restarts: int = 0
    restarted: Moment | None = None
    uses: set[tuple[str, str]] = field(default_factory=set)
    """The kind and name of each claim and ConfigMap."""

    # Services, Ingresses and policies
    address: str = ""
    selector: dict[str, str] | None = None
    ports: list[Port] = field(default_factory=list)
    closed: tuple[str, ...] = ()
    """The directions in which a NetworkPolicy allows nothing."""
    routes: list[Setting] = field(default_factory=list)
    """An Ingress's paths, each with its backend as `service:port`."""

    settings: list[Setting] = field(default_factory=list)
    """A ConfigMap's entries."""
    usage: dict[str, tuple[str, str]] = field(default_factory=dict)
    """A quota's resources: how much is used, and the limit."""
    is_control_plane: bool = False

    @property
    def title(self) -> str:
        return f"{self.kind.lower()}/{self.name}"
