"""Joins the leads that name one object, and passes blame from what suffers to what it depends on."""

from collections import defaultdict
from dataclasses import dataclass, field

from daytwo.rca.case import Case
from daytwo.rca.causes.addresses import address_leads
from daytwo.rca.causes.controllers import controller_leads
from daytwo.rca.causes.leads import Lead
from daytwo.rca.causes.metrics import metric_leads
from daytwo.rca.causes.nodes import node_leads
from daytwo.rca.causes.outbreaks import log_leads
from daytwo.rca.causes.pods import ailments_by_workload, pod_leads
from daytwo.rca.causes.servers import server_leads
from daytwo.rca.causes.services import service_leads
from daytwo.rca.causes.traces import trace_leads

_MOST_SUSPICIONS = 200


@dataclass(eq=False)
class Suspicion:
    """All that points at one object."""

    leads: list[Lead]
    """The one that explains most comes first."""
    score: float
    explains: list["Suspicion"] = field(default_factory=list)
    is_explained: bool = False

    @property
    def lead(self) -> Lead:
        return self.leads[0]

    @property
    def related(self) -> list[Lead]:
        """Its leads that carry weight, and those of what it explains."""
        others = [*self.leads[1:], *(lead for effect in self.explains for lead in effect.leads)]
        return [self.lead, *(each for each in others if each.strength >= 0.15 and each.severity != "info")]


def _leads(case: Case) -> list[Lead]:
    ailments = ailments_by_workload(case.scene.cluster)
    leads = [*pod_leads(case, ailments), *node_leads(case, ailments), *controller_leads(case)]
    leads += [*service_leads(case), *address_leads(case), *metric_leads(case), *trace_leads(case)]
    leads += log_leads(case)
    return [*leads, *server_leads(leads, case)]


def _joined(leads: list[Lead]) -> Suspicion:
    """Sources that agree add up, each for less than the one before."""
    leads = sorted(leads, key=lambda lead: -lead.strength)
    doubt = 1 - leads[0].strength
    for source in {lead.source for lead in leads} - {leads[0].source}:
        doubt *= 1 - 0.5 * max(lead.strength for lead in leads if lead.source == source)
    # A log line says more than a curve does, and a reason says more than a symptom.
    strong = [lead for lead in leads if lead.strength >= 0.6 * leads[0].strength]
    best = min(
        strong,
        key=lambda lead: (lead.passive and lead.source != "cluster", lead.source in ("metric", "trace")),
    )
    return Suspicion([best, *(lead for lead in leads if lead is not best)], 1 - doubt)


def _explains(cause: Suspicion, effect: Suspicion, case: Case) -> bool:
    name, lead = effect.lead.component, cause.lead
    if name in lead.affected and lead.source != "metric" and not lead.outbreak and not lead.passive:
        return cause.score >= 0.75 * effect.score
    # A workload that is short of what its node is short of too is the node's victim.
    lacks = {each.symptom.name for each in cause.leads if each.symptom and not each.passive}
    is_hosted = lead.kind == "node" and lead.component in case.graph.nodes_of.get(name, ())
    is_starved = (
        is_hosted
        and effect.lead.source != "metric"
        and effect.lead.symptom
        and effect.lead.symptom.name in lacks
    )
    if not (effect.lead.passive or is_starved) or cause.score < 0.6 * effect.score:
        return False
    if effect.lead.source == "cluster":
        # That a pod is down is a fact, and only another fact, or the same complaint, goes behind it.
        is_alike = lead.symptom and lead.symptom is effect.lead.symptom
        is_down = any(
            each.source == "cluster" and each.strength >= 0.8 * effect.lead.strength for each in cause.leads
        )
        if not (is_down or is_alike or lead.kind == "node"):
            return False
    if lead.kind == "node":
        return not lead.passive and (name in lead.affected or is_hosted)
    below, above = (case.graph.dependencies(each) for each in (name, lead.component))
    return lead.component in below and (name not in above or cause.score > effect.score)


def rank(case: Case) -> list[Suspicion]:
    """The likeliest cause first."""
    by_component: dict[tuple[str, bool], list[Lead]] = defaultdict(list)
    for lead in _leads(case):
        by_component[lead.component, lead.kind == "namespace"].append(lead)
    ranked = sorted(map(_joined, by_component.values()), key=lambda each: -each.score)[:_MOST_SUSPICIONS]
    own = {each: each.score for each in ranked}
    causes: dict[Suspicion, Suspicion] = {}
    for effect in ranked:
        others = (each for each in ranked if each is not effect and causes.get(each) is not effect)
        if cause := next((each for each in others if _explains(each, effect, case)), None):
            causes[effect], effect.is_explained = cause, True
            cause.explains.append(effect)
    for each in ranked:
        if each in causes:
            each.score = min(own[each], 0.8 * own[causes[each]])
        elif each.explains:
            each.score = 1 - (1 - own[each]) * (1 - 0.3 * own[each.explains[0]])
    return sorted(ranked, key=lambda each: -each.score)
