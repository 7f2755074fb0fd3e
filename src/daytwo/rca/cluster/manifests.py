"""Reads objects as the API gives them: `kubectl get -o json` or `-o yaml`, and `cluster-info dump`."""

from daytwo.rca.cluster.notation import whole
from daytwo.rca.cluster.objects import WORKLOADS, Condition, Container, Event, Port, Resource, Setting
from daytwo.rca.cluster.state import Cluster
from daytwo.rca.source import Place, Source, Tree


def is_manifest(document: Tree) -> bool:
    """A line of the API server's audit log has a kind and a version too, but no metadata."""
    return "apiVersion" in document and ("items" in document or "metadata" in document)


def read_manifest(document: Tree, source: Source, cluster: Cluster, is_whole: bool = True) -> int:
    """Gives the number of objects. `is_whole` says that a list was not filtered."""
    is_list = "items" in document
    items = list(document["items"]) if is_list else [document]
    for item in items:
        kind = item["kind"].text or document["kind"].text.removesuffix("List")
        metadata = item["metadata"]
        place = source.find(metadata["uid"].text or metadata["name"].text)
        if kind == "Event":
            event = _event(item, place, source)
            cluster.add_event(event)
            times = [event.first, event.last]
        else:
            resource = _resource(kind, item, place, source)
            cluster.add(resource)
            if is_list and is_whole:
                cluster.mark_listed(kind, resource.namespace)
            beats = [source.time(each["lastHeartbeatTime"]) for each in item["status"]["conditions"]]
            times = [resource.created, resource.restarted, *beats]
        cluster.latest = max([cluster.latest, *filter(None, times)])
        for time in filter(None, times if kind == "Event" else ()):
            source.summary.cover(time)
    return len(items)


def _event(item: Tree, place: Place, source: Source) -> Event:
    about = item.named("involvedobject regarding")
    first = source.time(item.named("firsttimestamp deprecatedfirsttimestamp eventtime"))
    first = first or source.time(item["metadata"]["creationTimestamp"])
    last = item["series"]["lastObservedTime"] or item.named("lasttimestamp deprecatedlasttimestamp")
    return Event(
        about["kind"].text,
        about["namespace"].text,
        about["name"].text,
        item["type"].text == "Warning",
        item["reason"].text,
        item.named("message note").text,
        (item["source"]["component"] or item.named("reportingcomponent reportingcontroller")).text,
        whole((item["series"]["count"] or item.named("count deprecatedcount")).text) or 1,
        first,
        source.time(last) or first,
        place,
    )


def _resource(kind: str, item: Tree, place: Place, source: Source) -> Resource:
    metadata, spec, status = item["metadata"], item["spec"], item["status"]
    resource = Resource(kind, metadata["namespace"].text, metadata["name"].text, place, detailed=True)
    resource.labels, resource.created = metadata["labels"].texts, source.time(metadata["creationTimestamp"])
    if owner := metadata["ownerReferences"].first or spec["scaleTargetRef"]:
        resource.owner = owner["kind"].text, owner["name"].text
    resource.status, resource.message = (status["reason"] or status["phase"]).text, status["message"].text
    for each in status["conditions"]:
        said = each["status"].text, each["reason"].text, each["message"].text
        resource.conditions[each["type"].text] = Condition(
            *said, source.time(each["lastTransitionTime"]), place
        )
    if kind == "Pod":
        _read_template(resource, spec)
        _read_pod(resource, item, source)
    elif kind in WORKLOADS:
        template = (spec["jobTemplate"]["spec"] or spec)["template"]
        _read_template(resource, template["spec"])
        resource.pod_labels = template["metadata"]["labels"].texts
        resource.wanted = whole((spec["replicas"] or status["desiredNumberScheduled"]).text)
        if status:  # A manifest that was never applied has none.
            resource.ready = whole(status.named("readyreplicas numberready").text) or 0
    else:
        _read_other(resource, item)
    return resource


def _read_template(resource: Resource, spec: Tree) -> None:
    resource.node_selector, resource.scheduler = spec["nodeSelector"].texts, spec["schedulerName"].text
    for key in ("initContainers", "containers"):
        for each in spec[key]:
            resource.containers.append(_container(each, key != "containers", resource.place))
            references = [entry["configMapRef"] for entry in each["envFrom"]]
            references += [entry["valueFrom"]["configMapKeyRef"] for entry in each["env"]]
            resource.uses |= {("ConfigMap", entry["name"].text) for entry in references if entry}
    for volume in spec["volumes"]:
        if name := volume["configMap"]["name"].text:
            resource.uses.add(("ConfigMap", name))
        elif name := volume["persistentVolumeClaim"]["claimName"].text:
            resource.uses.add(("PersistentVolumeClaim", name))


def _container(item: Tree, is_init: bool, place: Place) -> Container:
    container = Container(item["name"].text, place, item["image"].text, is_init)
    container.ports = [
        Port(each["containerPort"].text, each["name"].text, each["protocol"].text or "TCP")
        for each in item["ports"]
    ]
    for probe in ("liveness", "readiness", "startup"):
        if port := item[f"{probe}Probe"].named("httpget tcpsocket grpc")["port"].text:
            container.probe_ports[probe] = port
    container.settings = [Setting(each["name"].text, each["value"].text, place) for each in item["env"]]
    container.memory_limit = item["resources"]["limits"]["memory"].text
    return container


def _read_pod(pod: Resource, item: Tree, source: Source) -> None:
    status = item["status"]
    pod.node, pod.address = item["spec"]["nodeName"].text, status["podIP"].text
    if item["metadata"]["deletionTimestamp"]:
        pod.status = "Terminating"
    if status:
        pod.wanted = sum(not each.is_init for each in pod.containers)
        pod.ready = sum(each["ready"].value is True for each in status["containerStatuses"])
    by_name = {each.name: each for each in pod.containers}
    for each in (*status["initContainerStatuses"], *status["containerStatuses"]):
        pod.restarts += whole(each["restartCount"].text) or 0
        if ended := source.time(each["lastState"]["terminated"]["finishedAt"]):
            pod.restarted = max(pod.restarted or 0, ended)
        if container := by_name.get(each["name"].text):
            container.state, container.last_exit = _state(each["state"]), _state(each["lastState"])


def _state(state: Tree) -> str:
    detail = state.named("waiting terminated")
    code = detail["exitCode"].text
    return ", ".join(
        filter(None, [detail["reason"].text, code and f"exit code {code}", detail["message"].text])
    )


def _read_other(resource: Resource, item: Tree) -> None:
    spec, status = item["spec"], item["status"]
    match resource.kind:
        case "Service":
            resource.status, resource.selector = spec["type"].text, spec["selector"].texts or None
            resource.address = spec["clusterIP"].text.removeprefix("None")
            for each in spec["ports"]:
                number, target = each["port"].text, (each["targetPort"] or each["port"]).text
                resource.ports.append(Port(number, each["name"].text, each["protocol"].text or "TCP", target))
        case "Endpoints":
            resource.ready = sum(1 for subset in item["subsets"] for _ in subset["addresses"])
        case "Node":
            resource.address = status["addresses"].first["address"].text
            roles = ("node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master")
            resource.is_control_plane = any(role in item["metadata"]["labels"] for role in roles)
            resource.status = "SchedulingDisabled" if spec["unschedulable"].value is True else ""
        case "ResourceQuota":
            limits = status["hard"].texts
            resource.usage = {name: (status["used"][name].text, limit) for name, limit in limits.items()}
        case "NetworkPolicy" if not spec["podSelector"]["matchExpressions"]:
            resource.selector = spec["podSelector"]["matchLabels"].texts
            directions = [each.text.lower() for each in spec["policyTypes"]] or ["ingress"]
            resource.closed = tuple(each for each in directions if not spec[each])
        case "HorizontalPodAutoscaler":
            resource.wanted, resource.ready = (
                whole(spec["maxReplicas"].text),
                whole(status["currentReplicas"].text),
            )
        case "ConfigMap":
            resource.settings = [Setting(*entry, resource.place) for entry in item["data"].texts.items()]
        case "Ingress":
            for path in (path for rule in spec["rules"] for path in rule["http"]["paths"]):
                if service := path["backend"]["service"]:
                    backend = f"{service['name'].text}:{service['port'].named('number name').text}"
                    resource.routes.append(Setting(path["path"].text, backend, resource.place))
