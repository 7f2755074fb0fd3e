"""The `kube_pod_*` series."""

from daytwo.platform.kube.refs import Object, dig
from daytwo.platform.telemetry.cluster.snapshot import Snapshot
from daytwo.platform.telemetry.cluster.subject import TRUTHS, Subject, conditions
from daytwo.platform.telemetry.prometheus import Samples

PHASES = ("Pending", "Running", "Succeeded", "Failed", "Unknown")
REASONS = ("Evicted", "NodeAffinity", "NodeLost", "Shutdown", "UnexpectedAdmissionError")


def pods(snapshot: Snapshot, samples: Samples) -> None:
    for pod in snapshot.objects["pod"]:
        subject, spec, status = Subject.of(pod, samples, "pod"), pod["spec"], pod.get("status", {})
        node, known = spec.get("nodeName", ""), conditions(pod)
        subject.add("info", 1, node=node)
        subject.add("created", snapshot.created_at(pod))
        subject.owners(pod)
        subject.one_of("status_phase", "phase", PHASES, status.get("phase", "Pending"))
        subject.one_of("status_reason", "reason", REASONS, status.get("reason", ""))
        for name, kind in (("status_ready", "Ready"), ("status_scheduled", "PodScheduled")):
            subject.one_of(name, "condition", TRUTHS, dig(known, kind, "status") or "false")
        if dig(known, "PodScheduled", "reason") == "Unschedulable":
            subject.add("status_unschedulable", 1)
        for volume in spec.get("volumes", []):
            if claim := dig(volume, "persistentVolumeClaim", "claimName"):
                labels = {"volume": volume["name"], "persistentvolumeclaim": claim}
                subject.add("spec_volumes_persistentvolumeclaims_info", 1, **labels)
        for prefix, key in (("container_", "container"), ("init_container_", "initContainer")):
            statuses = {each["name"]: each for each in status.get(f"{key}Statuses") or []}
            for container in spec.get(f"{key}s", []):
                part = subject.part(prefix, container=container["name"])
                part.add("info", 1, image=container["image"])
                for kind in ("requests", "limits"):
                    part.resources(f"resource_{kind}", dig(container, "resources", kind), node=node)
                if container["name"] in statuses:
                    _container_status(part, statuses[container["name"]])


def _container_status(subject: Subject, status: Object) -> None:
    subject.counts(status, status_ready="ready", status_restarts_total="restartCount")
    for state in ("running", "waiting", "terminated"):
        subject.add(f"status_{state}", dig(status, "state", state) is not None)
        if reason := dig(status, "state", state, "reason"):
            subject.add(f"status_{state}_reason", 1, reason=reason)
    if last := dig(status, "lastState", "terminated"):
        subject.add("status_last_terminated_reason", 1, reason=last.get("reason", ""))
        subject.add("status_last_terminated_exitcode", last.get("exitCode"))
