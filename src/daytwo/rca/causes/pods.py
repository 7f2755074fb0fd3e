"""Leads from pods in trouble. Each names the pod's workload, unless the fault lies beyond it."""

from collections import defaultdict
from collections.abc import Iterator

from daytwo.rca import vocabulary
from daytwo.rca.blame import owner
from daytwo.rca.case import Case
from daytwo.rca.causes.leads import Clue, Lead
from daytwo.rca.causes.pod_health import Ailment, ailment_of, event_clue
from daytwo.rca.cluster.objects import Resource
from daytwo.rca.cluster.state import Cluster
from daytwo.rca.timeline import Finding
from daytwo.rca.wording import shortened

# Istio's and Linkerd's sidecars answer probes on these without declaring them.
_MESH_PROBE_PORTS = ("15020", "15021", "4191")


def ailments_by_workload(cluster: Cluster) -> dict[str, list[Ailment]]:
    """The worst of each workload first."""
    found = defaultdict(list)
    for name, pods in cluster.pods_by_workload.items():
        for ailment in filter(None, (ailment_of(pod, cluster) for pod in pods)):
            found[name].append(ailment)
    return {
        name: sorted(each, key=lambda one: -one.urgency * one.fault.strength) for name, each in found.items()
    }


def pod_leads(case: Case, ailments: dict[str, list[Ailment]]) -> Iterator[Lead]:
    cluster = case.scene.cluster
    for name, (ailment, *_) in ailments.items():
        fault, said = ailment.fault, ailment.sign.text.partition(": ")[2] or ailment.sign.text
        lead = Lead(
            name,
            "cluster",
            fault.strength * ailment.urgency,
            f'{fault.meaning} ({name}): "{shortened(case.redact(said), 220)}".',
            fault.check.replace("COMPONENT", name),
            list(dict.fromkeys([ailment.sign, ailment.state])),
            onset=ailment.onset,
            passive=fault.passive,
        )
        if "probe" in fault.meaning:
            _explain_probe(lead, ailment, cluster)
        elif "claim" in fault.meaning:
            lead.chain[:0] = _unbound_claims(ailment.pod, cluster)
        if lead.passive and (words := _last_words(case, name)):
            lead.chain.insert(0, words)
            lead.symptom = lead.symptom or words.symptom
            lead.passive = (
                not words.symptom or words.depth < 2 or words.symptom.remote or words.symptom.shared
            )
            meaning = f" {words.symptom.meaning}." if words.symptom else ""
            lead.cause += f'{meaning} Its log says: "{shortened(case.redact(words.sample.text), 200)}".'
        yield lead


def _explain_probe(lead: Lead, ailment: Ailment, cluster: Cluster) -> None:
    pod = ailment.pod
    failure = next((each for each in cluster.events_of(pod) if each.reason == "Unhealthy"), None)
    if failure is None:
        return
    lead.chain = list(dict.fromkeys([event_clue(failure, cluster), *lead.chain]))
    # A probe that runs a client passes on the server's own complaint.
    symptom = vocabulary.symptom_of(failure.message.partition(": ")[2])
    if symptom and symptom.shared:
        lead.symptom, lead.passive = symptom, False
        lead.cause += f" {symptom.meaning}."
    for container in pod.containers:
        declared = [each.number for each in container.ports]
        for probe, port in container.probe_ports.items():
            served = {key for each in pod.containers for one in each.ports for key in (one.number, one.name)}
            failing = any(
                each.message.lower().startswith(probe) and f":{port}" in each.message
                for each in cluster.events_of(pod)
            )
            if declared and failing and port not in served and port not in _MESH_PROBE_PORTS:
                offered = ", ".join(declared)
                text = f"the {probe} probe of {container.name} uses port {port}, but it declares {offered}"
                lead.chain.insert(0, Clue("cluster", container.place, f"{pod.title}: {text}"))
                lead.cause += f" T{text[1:]}."
                lead.strength, lead.passive = max(lead.strength, 0.9 * ailment.urgency), False
                return


def _unbound_claims(pod: Resource, cluster: Cluster) -> list[Clue]:
    claims = (cluster.find(kind, name, pod.namespace) for kind, name in sorted(pod.uses))
    return [
        event_clue(events[0], cluster)
        if (events := cluster.events_of(claim))
        else Clue("cluster", claim.place, f"{claim.title} is {claim.status}")
        for claim in claims
        if claim and claim.status in ("Pending", "Lost")
    ]


def _last_words(case: Case, name: str) -> Finding | None:
    """The most telling complaint in the workload's own log."""
    own = [
        each
        for each in case.timeline.findings
        if each.kind == "trouble"
        and owner(each.service, case.graph.names) == name
        and (each.is_error or each.depth >= 2)
        and not (each.symptom and each.symptom.name == "crash")
    ]
    return max(own, key=lambda each: (each.depth, each.is_error, each.pattern.last), default=None)
