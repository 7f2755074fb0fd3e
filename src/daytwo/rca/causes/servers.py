"""Leads that name a server from its clients' complaints, though nothing may show that they call it."""

from collections import defaultdict
from collections.abc import Iterator

from daytwo.rca.case import Case
from daytwo.rca.causes.leads import Lead
from daytwo.rca.terms import name_stems, stems
from daytwo.rca.timeline import Finding
from daytwo.rca.wording import counted


def server_leads(leads: list[Lead], case: Case) -> Iterator[Lead]:
    """Workloads go down with one complaint that a server causes, or a log has one that only a server can."""
    groups: dict[str, dict[str, Lead]] = defaultdict(dict)
    for lead in leads:
        if (symptom := lead.symptom) is None:
            continue
        is_down = lead.source == "cluster" and lead.passive and lead.strength >= 0.5
        is_told = symptom.of_server and lead.severity in ("warning", "critical")
        if is_told or (is_down and (symptom.shared or symptom.remote)):
            groups[symptom.name].setdefault(lead.component, lead)
    for group in groups.values():
        first = next(iter(group.values()))
        symptom = first.symptom
        if symptom and (len(group) > 1 or symptom.of_server) and (name := _server(group, leads, case)):
            quoted = [each for lead in group.values() for each in lead.chain[:1]]
            clients = f"{counted(len(group), 'workload')} that depend on it fail with that complaint."
            yield Lead(
                name,
                "log",
                min(first.strength + 0.1, 0.85),
                f"{symptom.meaning} ({name}): {clients}" if len(group) > 1 else first.cause,
                symptom.check.replace("COMPONENT", name),
                [*quoted[:2], *first.chain[1:2]],
                onset=min(filter(None, (lead.onset for lead in group.values())), default=None),
                affected=list(group),
                symptom=symptom,
            )


def _server(clients: dict[str, Lead], leads: list[Lead], case: Case) -> str | None:
    """What they call, or what their errors name, all the more if it has trouble of its own."""
    symptom = next(iter(clients.values())).symptom
    quoted = [each for lead in clients.values() for each in lead.chain[:1] if isinstance(each, Finding)]
    words = {stem for each in quoted for stem in stems(f"{each.sample.text} {each.sample.detail}".lower())}
    words -= {stem for name in clients for stem in name_stems(name)}
    bonds: dict[str, float] = {}
    for name in sorted(case.scene.cluster.workload_names - clients.keys()):
        called = sum(name in case.graph.callees(each) for each in clients) / len(clients)
        bonds[name] = called + 0.75 * bool(words & set(name_stems(name)))
    for lead in leads:
        if bonds.get(lead.component) or (lead.component in bonds and lead.symptom is symptom):
            bonds[lead.component] += lead.strength * (2 if lead.symptom is symptom else 1)
    best = max(bonds, key=lambda each: bonds[each], default="")
    return best if best and bonds[best] > 0.5 else None
