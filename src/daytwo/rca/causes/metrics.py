"""Leads from metrics that shifted. What moved first, and most among its peers, counts for more."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from daytwo.rca import vocabulary
from daytwo.rca.case import Case
from daytwo.rca.causes.leads import Clue, Lead
from daytwo.rca.signals.shifts import Shift
from daytwo.rca.wording import counted


def shift_clue(shift: Shift) -> Clue:
    return Clue("metric", shift.series.place, shift.text, shift.onset)


def metric_leads(case: Case) -> Iterator[Lead]:
    strengths = _strengths(case.shifts)
    by_subject: dict[str, list[Shift]] = defaultdict(list)
    for shift in sorted(strengths, key=lambda each: -strengths[each]):
        by_subject[case.graph.names.aliases.get(shift.subject, shift.subject)].append(shift)
    slowed = {}
    for name, (best, *others) in by_subject.items():
        symptom = vocabulary.symptom_named(best.measure.symptom)
        other_kinds = list(
            {each.measure.meaning: each for each in reversed(others) if each.measure != best.measure}.values()
        )[::-1]
        # A resource that ran short matters when work suffered too.
        suffers = name in case.graph.nodes or any(each.measure.passive for each in (best, *others))
        strength = strengths[best] + sum(strengths[each] for each in other_kinds[:2]) * 0.25
        lead = Lead(
            name,
            "metric",
            min(strength, 0.8) * (1 if suffers else 0.6),
            f"{best.measure.meaning} ({name}): {best.text}.",
            symptom.check.replace("COMPONENT", name),
            [shift_clue(each) for each in (best, *other_kinds[:2])],
            "node" if name in case.graph.nodes else "workload",
            min(each.onset for each in (best, *other_kinds[:2])),
            passive=best.measure.passive,
            symptom=symptom,
        )
        yield lead
        for other in other_kinds[:2]:
            if not other.measure.passive:
                yield replace(
                    lead,
                    strength=min(strengths[other], 0.99 * lead.strength),
                    cause=f"{other.measure.meaning} ({name}): {other.text}.",
                    chain=[shift_clue(other)],
                    passive=False,
                    symptom=vocabulary.symptom_named(other.measure.symptom),
                )
        if lead.passive and best.measure.worse == "up" and lead.strength >= 0.2:
            slowed[name] = lead
    yield from _shared_node(slowed, case)


def _strengths(shifts: list[Shift]) -> dict[Shift, float]:
    def size(shift: Shift) -> float:
        """From 0.65, where it only just counts, to 1."""
        return min(0.4 + 0.25 * math.log(shift.factor) / math.log(shift.measure.factor), 1.0)

    largest: dict[str, float] = defaultdict(float)
    for shift in shifts:
        largest[shift.name] = max(largest[shift.name], math.log(shift.factor))
    weighty = [each.onset for each in shifts if each.measure.strength * size(each) >= 0.25]
    first, last = min(weighty, default=0.0), max(weighty, default=0.0)
    return {
        shift: shift.measure.strength
        * size(shift)
        * (0.5 + 0.5 * math.log(shift.factor) / largest[shift.name])
        * (1 - 0.15 * min(max(shift.onset - first, 0) / max(last - first, 60), 1))
        for shift in shifts
    }


def _shared_node(slowed: dict[str, Lead], case: Case) -> Iterator[Lead]:
    """Workloads that became slow with no slow dependency elsewhere, and that share only their node."""
    graph = case.graph
    for node in sorted(graph.nodes):
        here = {name: lead for name, lead in slowed.items() if graph.nodes_of.get(name) == {node}}
        bar = 0.7 * max((lead.strength for lead in here.values()), default=0.0)
        unexplained = [
            name
            for name, lead in slowed.items()
            if name not in here and lead.strength >= bar and not graph.dependencies(name) & here.keys()
        ]
        independent = [name for name in here if not graph.dependencies(name) & slowed.keys()]
        hosted = [name for name, nodes in graph.nodes_of.items() if node in nodes]
        if (
            len(independent) >= 2
            and not unexplained
            and len(hosted) < sum(map(bool, graph.nodes_of.values()))
        ):
            yield Lead(
                node,
                "metric",
                0.65,
                f"{counted(len(here), 'workload')} on {node} became slower together, "
                "and nothing that they call did.",
                f"Check the network, the load and the other tenants of {node}.",
                [lead.chain[0] for lead in here.values()],
                "node",
                min(lead.onset or 0 for lead in here.values()),
                list(slowed),
            )
