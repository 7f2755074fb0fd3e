"""One cluster, pieced together from every table, description and manifest that was given."""

from collections import defaultdict
from dataclasses import MISSING, fields
from functools import cached_property
from statistics import median

from daytwo.rca.cluster.objects import CLUSTER_WIDE, WORKLOADS, Event, Moment, Resource
from daytwo.rca.logs.sources import workload

_UNSET = {
    each.name: each.default if each.default_factory is MISSING else each.default_factory()
    for each in fields(Resource)
} | {"namespace": ""}


def same_namespace(one: str, other: str) -> bool:
    """A table pasted without its command does not say which namespace it shows."""
    return one == other or not one or not other


class Cluster:
    """Readers add to it. Only then is it asked, since the answers are cached."""

    def __init__(self) -> None:
        self._resources: dict[str, dict[str, list[Resource]]] = defaultdict(lambda: defaultdict(list))
        self._events: dict[tuple[str, str], list[Event]] = defaultdict(list)
        self._listed: set[tuple[str, str]] = set()
        self.latest = 0.0
        """The latest time that any input states."""

    def __bool__(self) -> bool:
        return bool(self._events) or any(self._resources.values())

    def add(self, new: Resource) -> None:
        """Join it with what is known of the same object. The first to state a field is believed."""
        if new.kind in CLUSTER_WIDE:
            new.namespace = ""
        known = self.find(new.kind, new.name, new.namespace)
        if known is None:
            self._resources[new.kind][new.name].append(new)
            return
        for name, unset in _UNSET.items():
            value = getattr(new, name)
            fuller = name == "ports" and new.detailed
            if value != unset and (fuller or getattr(known, name) == unset):
                setattr(known, name, value)

    def add_event(self, event: Event) -> None:
        self._events[event.kind, event.name].append(event)

    def mark_listed(self, kind: str, namespace: str) -> None:
        self._listed.add((kind, namespace))

    def lists(self, kind: str, namespace: str) -> bool:
        """Whether all objects of this kind were shown, so that one which is not there does not exist."""
        return any(each == kind and same_namespace(where, namespace) for each, where in self._listed)

    def find(self, kind: str, name: str, namespace: str = "") -> Resource | None:
        named = self._resources[kind].get(name, ())
        return next((each for each in named if same_namespace(each.namespace, namespace)), None)

    def all(self, *kinds: str, namespace: str = "") -> list[Resource]:
        return [
            each
            for kind in kinds
            for named in self._resources[kind].values()
            for each in named
            if same_namespace(each.namespace, namespace)
        ]

    @property
    def events(self) -> list[Event]:
        return [event for events in self._events.values() for event in events]

    def events_of(self, resource: Resource) -> list[Event]:
        """The latest first."""
        events = self._events.get((resource.kind, resource.name), ())
        own = [each for each in reversed(events) if same_namespace(each.namespace, resource.namespace)]
        return sorted(own, key=lambda event: self.ago(event.last))

    @cached_property
    def now(self) -> float | None:
        """When the state was captured, as far as the input shows."""
        resources = self.all(*self._resources)
        # The younger an object, the more exactly kubectl gives its age.
        aged = sorted((each.age, each.created + each.age) for each in resources if each.created and each.age)
        sums = [moment for age, moment in aged if age < min(2 * aged[0][0] + 300, 3 * 3600)]
        return median(sums) if sums else self.latest or None

    def ago(self, moment: Moment | None) -> float:
        """Seconds before the capture. What has no time counts as present."""
        if moment is None or moment <= 0:
            return -(moment or 0.0)
        return max((self.now or moment) - moment, 0.0)

    def when(self, moment: Moment | None) -> float | None:
        if moment is None or moment > 0:
            return moment
        return self.now and self.now + moment

    def age_of(self, resource: Resource) -> float | None:
        return resource.age if resource.age is not None else resource.created and self.ago(resource.created)

    def workload_of(self, resource: Resource) -> str:
        """The name of the controller at the top of its chain of owners."""
        for _ in range(4):
            if resource.owner is None or resource.owner[0] == "Node":
                break
            kind, name = resource.owner
            resource = self.find(kind, name, resource.namespace) or Resource(
                kind, resource.namespace, name, resource.place
            )
        if resource.kind == "ReplicaSet" and not resource.detailed:
            return resource.name.rpartition("-")[0] or resource.name
        if resource.kind != "Pod":
            return resource.name
        parts = resource.name.split("-")
        prefixes = ("-".join(parts[:-cut]) for cut in (1, 2))
        owners = (self.find(kind, name, resource.namespace) for name in prefixes for kind in WORKLOADS)
        owner = next(filter(None, owners), None)
        return self.workload_of(owner) if owner else workload(resource.name)

    @cached_property
    def pods_by_workload(self) -> dict[str, list[Resource]]:
        pods = defaultdict(list)
        for pod in self.all("Pod"):
            pods[self.workload_of(pod)].append(pod)
        return dict(pods)

    @cached_property
    def workloads(self) -> list[Resource]:
        """Controllers that no other one owns."""
        return [each for each in self.all(*WORKLOADS) if self.workload_of(each) == each.name]

    @cached_property
    def workload_names(self) -> set[str]:
        return {*self.pods_by_workload, *(each.name for each in self.workloads)}

    @cached_property
    def _labelled(self) -> dict[tuple[str, str] | None, list[tuple[Resource, dict[str, str]]]]:
        """Pods, and the templates of workloads, by each of their labels. All of them are under None."""
        pods = [(each, each.labels) for each in self.all("Pod")]
        index: dict[tuple[str, str] | None, list[tuple[Resource, dict[str, str]]]] = defaultdict(list)
        for each, labels in pods + [(each, each.pod_labels) for each in self.workloads]:
            if labels is not None:
                for key in (None, *labels.items()):
                    index[key].append((each, labels))
        return index

    def labelled(self, namespace: str) -> list[tuple[Resource, dict[str, str]]]:
        """Each pod, and each workload's template, whose labels are known."""
        return [pair for pair in self._labelled[None] if same_namespace(pair[0].namespace, namespace)]

    def selected_by(self, resource: Resource) -> list[Resource]:
        """The pods and workloads that a Service or a policy selects."""
        if resource.selector is None:
            return []
        return [
            each
            for each, labels in self._labelled[next(iter(resource.selector.items()), None)]
            if resource.selector.items() <= labels.items()
            and same_namespace(each.namespace, resource.namespace)
        ]

    @cached_property
    def served(self) -> set[Resource]:
        """The pods and workloads that some Service selects."""
        return {each for service in self.all("Service") for each in self.selected_by(service)}

    def finish(self, end_of_logs: float) -> None:
        """Call this once all is read. Where events are all that was given, they show which objects exist."""
        self.latest = max(self.latest, end_of_logs)
        for event in self.events:
            listed = self.lists(event.kind, event.namespace)
            if not listed and not self.find(event.kind, event.name, event.namespace):
                self.add(Resource(event.kind, event.namespace, event.name, event.place))
