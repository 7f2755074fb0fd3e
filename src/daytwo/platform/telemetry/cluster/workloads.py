"""The `kube_*` series of what makes pods, or scales them."""

from daytwo.platform.kube.refs import dig
from daytwo.platform.telemetry.cluster.snapshot import Snapshot, quantity
from daytwo.platform.telemetry.cluster.subject import TRUTHS, Subject, conditions
from daytwo.platform.telemetry.prometheus import Samples

_TARGETS = {"value": "value", "average": "averageValue", "utilization": "averageUtilization"}


def deployments(snapshot: Snapshot, samples: Samples) -> None:
    for each in snapshot.objects["deployment"]:
        subject = Subject.of(each, samples, "deployment")
        subject.counts(each["metadata"], metadata_generation="generation")
        subject.counts(each["spec"], spec_replicas="replicas", spec_paused="paused")
        subject.counts(
            each.get("status", {}),
            status_observed_generation="observedGeneration",
            status_replicas="replicas",
            status_replicas_available="availableReplicas",
            status_replicas_ready="readyReplicas",
            status_replicas_unavailable="unavailableReplicas",
            status_replicas_updated="updatedReplicas",
        )
        subject.conditions(each)


def replica_sets(snapshot: Snapshot, samples: Samples) -> None:
    for each in snapshot.objects["replicaset"]:
        subject = Subject.of(each, samples, "replicaset")
        subject.owners(each)
        subject.add("created", snapshot.created_at(each))
        subject.counts(each["spec"], spec_replicas="replicas")
        subject.counts(
            each.get("status", {}), status_replicas="replicas", status_ready_replicas="readyReplicas"
        )


def stateful_sets(snapshot: Snapshot, samples: Samples) -> None:
    for each in snapshot.objects["statefulset"]:
        subject, status = Subject.of(each, samples, "statefulset"), each.get("status", {})
        subject.counts(each["metadata"], metadata_generation="generation")
        subject.counts(each["spec"], replicas="replicas")
        subject.counts(
            status,
            status_observed_generation="observedGeneration",
            status_replicas="replicas",
            status_replicas_available="availableReplicas",
            status_replicas_current="currentReplicas",
            status_replicas_ready="readyReplicas",
            status_replicas_updated="updatedReplicas",
        )
        for which in ("current", "update"):
            subject.add(f"status_{which}_revision", 1, revision=status.get(f"{which}Revision", ""))


def daemon_sets(snapshot: Snapshot, samples: Samples) -> None:
    for each in snapshot.objects["daemonset"]:
        subject = Subject.of(each, samples, "daemonset")
        subject.counts(each["metadata"], metadata_generation="generation")
        subject.counts(
            each.get("status", {}),
            status_observed_generation="observedGeneration",
            status_current_number_scheduled="currentNumberScheduled",
            status_desired_number_scheduled="desiredNumberScheduled",
            status_number_available="numberAvailable",
            status_number_misscheduled="numberMisscheduled",
            status_number_ready="numberReady",
            status_number_unavailable="numberUnavailable",
            status_updated_number_scheduled="updatedNumberScheduled",
        )


def jobs(snapshot: Snapshot, samples: Samples) -> None:
    for each in snapshot.objects["job"]:
        subject, status = Subject.of(each, samples, "job_name", "kube_job_"), each.get("status", {})
        subject.add("info", 1)
        subject.owners(each)
        subject.add("spec_completions", each["spec"].get("completions"))
        subject.counts(status, status_active="active", status_failed="failed", status_succeeded="succeeded")
        if "startTime" in status:
            subject.add("status_start_time", snapshot.created_at(each))
        for kind, condition in conditions(each).items():
            if kind in ("Complete", "Failed"):
                subject.one_of(kind.lower(), "condition", TRUTHS, condition["status"])


def cron_jobs(snapshot: Snapshot, samples: Samples) -> None:
    for each in snapshot.objects["cronjob"]:
        subject, spec = Subject.of(each, samples, "cronjob"), each["spec"]
        subject.add("info", 1, schedule=spec["schedule"], concurrency_policy=spec["concurrencyPolicy"])
        subject.counts(spec, spec_suspend="suspend")
        subject.add("spec_starting_deadline_seconds", spec.get("startingDeadlineSeconds"))
        subject.add("status_active", len(dig(each, "status", "active") or []))
        runs = [
            snapshot.created_at(job)
            for job in snapshot.objects["job"]
            for parent in job["metadata"].get("ownerReferences", [])
            if parent["uid"] == each["metadata"]["uid"]
        ]
        subject.add("status_last_schedule_time", max(runs, default=None))


def autoscalers(snapshot: Snapshot, samples: Samples) -> None:
    for each in snapshot.objects["horizontalpodautoscaler"]:
        subject, spec = Subject.of(each, samples, "horizontalpodautoscaler"), each["spec"]
        scaled = spec["scaleTargetRef"]
        subject.add("info", 1, scaletargetref_kind=scaled["kind"], scaletargetref_name=scaled["name"])
        subject.counts(spec, spec_min_replicas="minReplicas", spec_max_replicas="maxReplicas")
        subject.counts(
            each.get("status", {}),
            status_current_replicas="currentReplicas",
            status_desired_replicas="desiredReplicas",
        )
        for metric in spec.get("metrics") or []:
            source = metric.get(metric["type"][:1].lower() + metric["type"][1:], {})
            name = source.get("name") or dig(source, "metric", "name") or ""
            for kind, field in _TARGETS.items():
                target = quantity(dig(source, "target", field))
                subject.add("spec_target_metric", target, metric_name=name, metric_target_type=kind)
