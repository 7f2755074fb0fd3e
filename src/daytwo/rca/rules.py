"""The provider that needs no model: the ranked suspicions, written up as issues."""

import re

from daytwo.rca import edits, vocabulary
from daytwo.rca.case import Case
from daytwo.rca.causes.changes import Precursor, change_before, culprit, is_from_outside, trouble_of
from daytwo.rca.causes.leads import Clue, Lead
from daytwo.rca.causes.ranking import Suspicion, rank
from daytwo.rca.issues import Candidate, Issue, Severity, worst_first
from daytwo.rca.logs.times import iso
from daytwo.rca.suspects import Suspect
from daytwo.rca.timeline import Finding, Outbreak
from daytwo.rca.wording import counted, lasting

_MOST_CLUES = 7
_SHORT_CAUSE = 580


def conclude(case: Case) -> list[Issue]:
    ranked = rank(case)
    issues: list[Issue] = []
    for suspicion in ranked:
        is_separate = not (suspicion.is_explained or suspicion.lead.is_runner_up)
        if not issues or (is_separate and len(issues) < 3 and not _is_part_of(suspicion, ranked[0])):
            issues.append(_issue(case, suspicion, _severity(suspicion, issues)))
    if issues and issues[0].severity != "info":
        issues[0].alternatives = [_candidate(case, each) for each in ranked[1:3] if each.score >= 0.15]
    return worst_first(issues)


def _is_part_of(suspicion: Suspicion, top: Suspicion) -> bool:
    """Curves that bend, and callers that complain, during an incident belong to it."""
    lead = suspicion.lead
    if lead.source == "log" and lead.outbreak:
        return top.lead.source != "log" and lead.passive and top.score >= 0.6
    return lead.source != "cluster" or suspicion.score < 0.3


def _severity(suspicion: Suspicion, earlier: list[Issue]) -> Severity:
    logged = suspicion.lead.severity
    if logged and len({lead.source for lead in suspicion.leads}) == 1:
        own = logged
    else:
        critical = suspicion.score >= 0.7 or any(lead.severity == "critical" for lead in suspicion.leads)
        own = "critical" if critical else "warning" if suspicion.score >= 0.35 else "info"
    if not earlier or own == "info":
        return own
    # No issue outranks a likelier one, and only a second broken object is as urgent as the first.
    return earlier[0].severity if suspicion.score >= 0.7 or earlier[0].severity == "info" else "warning"


def _chain(suspicion: Suspicion) -> list[Clue | Finding]:
    """The main lead's clues, then one from each other source that agrees, then its effects."""
    first, *others = suspicion.leads
    agreeing = {lead.source: lead.chain[0] for lead in reversed(others) if lead.strength >= 0.15}
    effects = [each.lead.chain[0] for each in suspicion.explains[:2]]
    return list(dict.fromkeys([*first.chain[:4], *agreeing.values(), *effects]))


def _told(case: Case, lead: Lead, ending: str = "") -> str:
    """The cause, with those of its asides that leave it short."""
    cause = case.quote(lead.cause, 1000)
    for aside in map(case.quote, lead.asides):
        if len(cause) + len(aside) + len(ending) < _SHORT_CAUSE:
            cause += f" {aside}"
    return cause + ending


def _candidate(case: Case, suspicion: Suspicion) -> Candidate:
    lead = suspicion.lead
    return Candidate(
        component=case.quote(lead.component),
        component_kind=lead.kind,
        confidence=round(suspicion.score, 2),
        root_cause=_told(case, lead),
        evidence=[case.evidence(each) for each in _chain(suspicion)[:3]],
    )


def _issue(case: Case, suspicion: Suspicion, severity: Severity) -> Issue:
    lead, related = suspicion.lead, suspicion.related
    trouble = trouble_of(related, case)
    suspect = culprit(lead, trouble, case) if severity != "info" else None
    affected = [
        name for each in related for name in each.affected or [each.component] * (each.kind == "workload")
    ]
    component, blamed, check = lead.component, "", case.quote(lead.check, 1000)
    if suspect:
        if lead.source == "log" and len(suspect.services) == 1 and suspect.services[0] in affected:
            component = suspect.services[0]
        blamed = _about_commit(case, suspect, _SHORT_CAUSE - len(lead.cause))
        first = "Read" if suspect.deployed else "Find out whether it was deployed, then read"
        check = f"{first} `git show {suspect.commit.sha[:7]}`, and roll it back if it fits. {check}"
    change = change_before(trouble, case)
    if change and _is_worth_naming(change, lead, has_commit=bool(suspect)):
        where = f" in {case.quote(change.service)}" if isinstance(change.seen, Finding) else ""
        follows = (
            f' It follows {vocabulary.kind_of_change(change.text)}{where}: "{case.quote(change.text, 140)}".'
        )
        blamed += follows if not suspect or len(lead.cause + blamed + follows) <= _SHORT_CAUSE else ""
        check = check if suspect else f"Review or undo that change. {check}"
    context = [*([change.seen] if change else []), *_alerts(case, [component, *affected])[:1]]
    onset = lead.onset if lead.outbreak else (lead.source == "cluster" and lead.onset) or trouble.onset
    return Issue(
        severity=severity,
        confidence=round(min(suspicion.score, 0.95), 2),
        component=case.quote(component),
        component_kind=lead.kind if component == lead.component else "workload",
        affected_services=[case.quote(name) for name in dict.fromkeys(affected)][:12],
        description=_description(case, related),
        root_cause=_told(case, lead, blamed),
        recommendation=check,
        linked_commits=[suspect.commit.sha] if suspect else [],
        suspects=[case.suspect(suspect)] if suspect else [],
        evidence=[case.evidence(each) for each in _chain(suspicion)[: _MOST_CLUES - len(context)] + context],
        onset=iso(onset) if onset else None,
    )


def _is_worth_naming(change: Precursor, lead: Lead, has_commit: bool) -> bool:
    if is_from_outside(lead) and not (
        lead.symptom and re.search(lead.symptom.changes or "$^", change.text.lower())
    ):
        return False
    if isinstance(change.seen, Clue):
        return not has_commit and (
            change.service == lead.component or bool(vocabulary.SETTING.search(change.text))
        )
    # An upgrade that no commit accounts for is of the platform or of a server.
    return bool(vocabulary.SETTING.search(change.text)) or (
        not has_commit and "upgrad" in change.text.lower()
    )


def _about_commit(case: Case, suspect: Suspect, room: int) -> str:
    named = f' Suspect commit {suspect.commit.sha[:7]}: "{case.quote(suspect.commit.subject, 100)}"'
    phrases = [case.quote(each) for each in suspect.gist]
    phrases += edits.describe(suspect.key_lines, suspect.changed_lines, lambda line: case.quote(line, 80))
    while len(phrases) > 1 and len(named) + len("; it ".join(phrases)) + 10 > room:
        phrases.pop()
    return f"{named}, which {'; it '.join(phrases)}." if phrases else f"{named}."


def _alerts(case: Case, services: list[str]) -> list[Clue]:
    firing = [each for each in case.scene.alerts if each.is_firing and each.subject in services]
    return [Clue("alert", each.place, f"{each.subject}: {each.text}", each.time) for each in firing]


def _description(case: Case, leads: list[Lead]) -> str:
    if outbreak := next((lead.outbreak for lead in leads if lead.outbreak), None):
        return _about_outbreak(case, outbreak)
    sources = {"cluster": "the cluster's state", "metric": "metrics", "trace": "traces", "log": "logs"}
    return f"Seen in {', '.join(dict.fromkeys(sources[lead.source] for lead in leads))}."


def _about_outbreak(case: Case, outbreak: Outbreak) -> str:
    lines = counted(sum(each.count for each in outbreak.findings), "line")
    services = counted(len({each.service for each in outbreak.findings}), "service")
    if outbreak.began_earlier:
        return f"{lines} of trouble in {services}, from the first lines on: these logs start after the onset."
    lead = outbreak.findings[0]
    span = (
        f" over {lasting(lead.pattern.last - outbreak.onset)}"
        if outbreak.onset and lead.pattern.timed and lead.count > 1
        else ""
    )
    recovered = any(
        each.kind == "recovery" and each.pattern.last >= lead.pattern.last for each in case.timeline.findings
    )
    ending = "goes on to the end of the logs" if lead.ongoing else "recovered" if recovered else "stopped"
    return f"{lines} of new trouble in {services}{span}. It {ending}."
