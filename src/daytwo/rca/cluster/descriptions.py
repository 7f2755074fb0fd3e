"""Reads what `kubectl describe` says of one object. Its headings tell the kind."""

import re

from daytwo.rca.cluster.notation import AGE, labels_in, repeats_in, stated, whole
from daytwo.rca.cluster.objects import UNRESOLVED_PORT, Condition, Container, Event, Port, Resource, Setting
from daytwo.rca.cluster.outline import Outline, outline_of
from daytwo.rca.cluster.state import Cluster
from daytwo.rca.source import Place, Source

_KINDS = {
    "Node": ("Taints", "Unschedulable"),
    "Pod": ("Containers", "Node"),
    "Deployment": ("Pod Template", "StrategyType"),
    "StatefulSet": ("Pod Template", "Update Strategy"),
    "DaemonSet": ("Pod Template", "Desired Number of Nodes Scheduled"),
    "CronJob": ("Pod Template", "Schedule"),
    "Job": ("Pod Template", "Parallelism"),
    "ReplicaSet": ("Pod Template", "Replicas"),
    "Service": ("Selector", "Type"),
    "Endpoints": ("Subsets",),
    "PersistentVolumeClaim": ("Volume", "Access Modes"),
    "PersistentVolume": ("Claim", "Reclaim Policy"),
    "HorizontalPodAutoscaler": ("Reference", "Max replicas"),
    "Ingress": ("Rules", "Default backend"),
}
_EVENT = re.compile(
    rf"(Normal|Warning)\s+(\S+)\s+((?:{AGE}|<\w+>)(?: \(x[^()]*\))?)\s+(\S+(?:, \S+)?)\s*(.*)"
)
_PORT = re.compile(r"(?<![\w-])([\w-]+)/(TCP|UDP|SCTP)(?: \(([\w-]+)\))?")
_PROBE_PORT = re.compile(r"(?:http-get|tcp-socket|grpc) \S*?:([\w-]+)(?:/|\s)")


def read_description(lines: list[tuple[int, str]], asked: str, source: Source, cluster: Cluster) -> bool:
    """`asked` is the kind that the command named. False if the kind cannot be told."""
    texts = [text.rstrip() for _, text in lines]
    data = next((at for at, text in enumerate(texts) if text == "Data"), len(lines))
    page = outline_of(lines[:data])
    kind = _kind(page, "BinaryData" in texts) or asked or page["Kind"].value
    if not kind:
        return False
    resource = Resource(kind, page["Namespace"].value, page["Name"].value, source.at(lines[0][0]))
    resource.detailed, resource.labels = True, labels_in(page["Labels"].whole)
    started = page["CreationTimestamp"].value or page["Start Time"].value or page["Created on"].value
    resource.created = source.time(started)
    owner, _, name = (page["Controlled By"].value or page["Reference"].value).partition("/")
    resource.owner = (owner, name) if name else None
    for line, row in page["Conditions"].rows():
        said = row.get("Status", ""), row.get("Reason", ""), row.get("Message", "")
        since = source.time(row.get("LastTransitionTime", ""))
        resource.conditions[row.get("Type", "")] = Condition(*said, since, source.at(line))
        cluster.latest = max(cluster.latest, source.time(row.get("LastHeartbeatTime", "")) or 0)
    if kind == "ConfigMap":
        resource.settings = _entries(lines[data:], source)
    elif kind == "Pod":
        _read_pod(resource, page, source)
    elif "Pod Template" in page:
        _read_workload(resource, page, source)
    else:
        _read_other(resource, page, source)
    cluster.add(resource)
    for each in page["Events"].lines:
        if found := _EVENT.match(each.text):
            cluster.add_event(_event(resource, found, source.at(each.line)))
    return True


def _event(about: Resource, row: re.Match[str], place: Place) -> Event:
    level, reason, age, reporter, message = row.groups()
    count, first, last = repeats_in(age)
    is_warning = level == "Warning"
    return Event(
        about.kind,
        about.namespace,
        about.name,
        is_warning,
        reason,
        message,
        reporter,
        count,
        first,
        last,
        place,
    )


def _kind(page: Outline, has_binary_data: bool) -> str:
    if has_binary_data:
        return "ConfigMap"
    if "PodSelector" in page["Spec"]:
        return "NetworkPolicy"
    if any(each.text.split() == ["Resource", "Used", "Hard"] for each in page.below):
        return "ResourceQuota"
    return next((kind for kind, keys in _KINDS.items() if all(key in page for key in keys)), "")


def _entries(lines: list[tuple[int, str]], source: Source) -> list[Setting]:
    """A ConfigMap's values stand unindented, each below `key:` and a rule."""
    starts = [at for at in range(1, len(lines)) if lines[at][1].rstrip() == "----"]
    end = next((at for at, (_, text) in enumerate(lines) if text.rstrip() == "BinaryData"), len(lines))
    return [
        Setting(
            lines[start - 1][1].strip().removesuffix(":"),
            "\n".join(text for _, text in lines[start + 1 : stop - 1]).rstrip(),
            source.at(lines[start][0] + 1),
        )
        for start, stop in zip(starts, [*starts[1:], end + 1], strict=False)
    ]


def _read_pod(pod: Resource, page: Outline, source: Source) -> None:
    _read_template(pod, page, source)
    pod.node, pod.address = page["Node"].value.partition("/")[0], page["IP"].value
    pod.status = page["Reason"].value or page["Status"].value.partition(" ")[0]
    pod.message = page["Message"].whole
    main = page["Containers"].below
    pod.wanted, pod.ready = len(main), sum(each["Ready"].value == "True" for each in main)
    every = main + page["Init Containers"].below
    pod.restarts = sum(whole(each["Restart Count"].value) or 0 for each in every)
    ends = [source.time(each["Last State"]["Finished"].value) for each in every]
    pod.restarted = max(filter(None, ends), default=None)


def _read_workload(workload: Resource, page: Outline, source: Source) -> None:
    template = page["Pod Template"]
    _read_template(workload, template, source)
    workload.pod_labels = labels_in(template["Labels"].whole)
    counts = {word: int(number) for number, word in re.findall(r"(\d{1,9}) (\w+)", page["Replicas"].value)}
    workload.wanted = counts.get("desired", whole(page["Desired Number of Nodes Scheduled"].value))
    workload.ready = counts.get("available", whole(page["Pods Status"].value))


def _read_template(resource: Resource, page: Outline, source: Source) -> None:
    resource.node_selector = labels_in(page["Node-Selectors"].whole)
    for heading in ("Init Containers", "Containers"):
        for each in page[heading].below:
            resource.containers.append(_container(each, heading != "Containers", source))
            sources = re.findall(r"(?<!\S)(\S+)\s+ConfigMap\b", each["Environment Variables from"].whole)
            sources += re.findall(r"of config map '([^']+)'", each["Environment"].whole)
            resource.uses |= {("ConfigMap", name) for name in sources}
    for volume in page["Volumes"].below:
        if volume["Type"].value.startswith("ConfigMap"):
            resource.uses.add(("ConfigMap", volume["Name"].value))
        elif claim := volume["ClaimName"].value:
            resource.uses.add(("PersistentVolumeClaim", claim))


def _container(page: Outline, is_init: bool, source: Source) -> Container:
    container = Container(page.key, source.at(page.line), page["Image"].value, is_init)
    ports = _PORT.findall(page["Port"].value or page["Ports"].value)
    container.ports = [Port(number, name, protocol) for number, protocol, name in ports]
    for probe in ("Liveness", "Readiness", "Startup"):
        if port := _PROBE_PORT.match(page[probe].value):
            container.probe_ports[probe.lower()] = port[1]
    container.settings = [
        Setting(each.key, each.value, source.at(each.line)) for each in page["Environment"].below
    ]
    container.memory_limit = page["Limits"]["memory"].value
    container.state, container.last_exit = _state(page["State"]), _state(page["Last State"])
    return container


def _state(state: Outline) -> str:
    code = state["Exit Code"].value
    return ", ".join(
        filter(None, [state["Reason"].value, code and f"exit code {code}", state["Message"].whole])
    )


def _read_other(resource: Resource, page: Outline, source: Source) -> None:
    resource.status = page["Status"].value
    match resource.kind:
        case "Service":
            resource.status, resource.address = page["Type"].value, page["IP"].value
            resource.selector = labels_in(page["Selector"].value) or None
            for port, target in zip(page.every("Port"), page.every("TargetPort"), strict=False):
                if found := _PORT.search(port.value):
                    name = stated(port.value[: found.start()].strip())
                    resource.ports.append(Port(found[1], name, found[2], target.value.partition("/")[0]))
            resource.ready = sum(len(re.findall(r"[^,]+", each.value)) for each in page.every("Endpoints"))
            if any(re.fullmatch(r"[\d.,]+", each.value) for each in page.every("Endpoints")):
                resource.message = UNRESOLVED_PORT
        case "Endpoints":
            resource.ready = sum(bool(each.value) for each in page["Subsets"].every("Addresses"))
        case "Node":
            resource.address = page["Addresses"]["InternalIP"].value
            resource.is_control_plane = bool(re.search("master|control-plane", page["Roles"].value))
            resource.status = "SchedulingDisabled" if page["Unschedulable"].value == "true" else ""
        case "ResourceQuota":
            rows = [each.text.split() for each in page.below if not each.key]
            resource.usage = {
                row[0]: (row[1], row[2]) for row in rows if len(row) == 3 and row[1][0].isdigit()
            }
        case "NetworkPolicy":
            resource.selector = labels_in(page["Spec"]["PodSelector"].value)
            resource.closed = tuple(re.findall(r"isolated for (\w+) connectivity", page["Spec"].whole))
        case "HorizontalPodAutoscaler":
            resource.wanted = whole(page["Max replicas"].value)
            resource.ready = next(
                (whole(each.value) for each in page.below if each.key.endswith(" pods")), None
            )
        case "Ingress":
            for each in page["Rules"].lines:
                if rule := re.search(r"(?<!\S)(/\S*)\s+([\w-]+:[\w-]+)", each.text):
                    resource.routes.append(Setting(rule[1], rule[2], source.at(each.line)))
