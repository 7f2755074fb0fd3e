"""The `kube_*` series of what pods run on and are held to: nodes, claims, quotas, budgets and Services."""

from daytwo.platform.kube.refs import dig
from daytwo.platform.kube.settling import is_finished, is_ready
from daytwo.platform.telemetry.cluster.snapshot import Snapshot, quantity
from daytwo.platform.telemetry.cluster.subject import Subject
from daytwo.platform.telemetry.prometheus import Samples

CLAIM_PHASES = ("Pending", "Bound", "Lost")


def nodes(snapshot: Snapshot, samples: Samples) -> None:
    for each in snapshot.objects["node"]:
        subject, status = Subject.of(each, samples, "node"), each.get("status", {})
        subject.add("info", 1, kubelet_version=dig(status, "nodeInfo", "kubeletVersion") or "")
        subject.counts(each["spec"], spec_unschedulable="unschedulable")
        for taint in each["spec"].get("taints") or []:
            subject.add(
                "spec_taint", 1, key=taint["key"], value=taint.get("value", ""), effect=taint["effect"]
            )
        subject.conditions(each)
        for kind in ("capacity", "allocatable"):
            subject.resources(f"status_{kind}", status.get(kind))


def claims(snapshot: Snapshot, samples: Samples) -> None:
    for each in snapshot.objects["persistentvolumeclaim"]:
        subject, spec = Subject.of(each, samples, "persistentvolumeclaim"), each["spec"]
        subject.add(
            "info", 1, storageclass=spec.get("storageClassName") or "", volumename=spec.get("volumeName", "")
        )
        subject.add(
            "resource_requests_storage_bytes", quantity(dig(spec, "resources", "requests", "storage"))
        )
        subject.one_of("status_phase", "phase", CLAIM_PHASES, dig(each, "status", "phase") or "Pending")
        for mode in spec.get("accessModes", []):
            subject.add("access_mode", 1, access_mode=mode)


def quotas(snapshot: Snapshot, samples: Samples) -> None:
    for each in snapshot.objects["resourcequota"]:
        subject = Subject.of(each, samples, "resourcequota", "kube_")
        for kind in ("hard", "used"):
            for resource, written in (dig(each, "status", kind) or {}).items():
                subject.add("resourcequota", quantity(written), resource=resource, type=kind)


def budgets(snapshot: Snapshot, samples: Samples) -> None:
    for each in snapshot.objects["poddisruptionbudget"]:
        Subject.of(each, samples, "poddisruptionbudget").counts(
            each.get("status", {}),
            status_current_healthy="currentHealthy",
            status_desired_healthy="desiredHealthy",
            status_expected_pods="expectedPods",
            status_pod_disruptions_allowed="disruptionsAllowed",
        )


def services(snapshot: Snapshot, samples: Samples) -> None:
    for each in snapshot.objects["service"]:
        subject = Subject.of(each, samples, "service")
        subject.add("info", 1)
        subject.add("spec_type", 1, type=each["spec"].get("type", ""))


def endpoints(snapshot: Snapshot, samples: Samples) -> None:
    """From the Services' selectors, since the Endpoints objects follow them by the wall."""
    addressed = [
        pod
        for pod in snapshot.objects["pod"]
        if dig(pod, "status", "podIP") and not is_finished(pod) and "deletionTimestamp" not in pod["metadata"]
    ]
    for service in snapshot.objects["service"]:
        if not (selector := service["spec"].get("selector")):
            continue
        subject = Subject.of(service, samples, "endpoint")
        selected = {
            pod["status"]["podIP"]: is_ready(pod)
            for pod in addressed
            if pod["metadata"]["namespace"] == service["metadata"]["namespace"]
            if selector.items() <= pod["metadata"].get("labels", {}).items()
        }
        subject.add("info", 1)
        subject.add("address_available", sum(selected.values()))
        subject.add("address_not_ready", len(selected) - sum(selected.values()))
        for address, ready in selected.items():
            subject.add("address", 1, ip=address, ready=str(ready).lower())
