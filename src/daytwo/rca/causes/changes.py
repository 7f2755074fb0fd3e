"""The commit, deploy or change of setting that has most to do with a suspected cause."""

import math
from dataclasses import dataclass

from daytwo.rca import vocabulary
from daytwo.rca.case import Case
from daytwo.rca.causes.leads import Clue, Lead
from daytwo.rca.relevance import Trouble
from daytwo.rca.suspects import Suspect, rank_commits
from daytwo.rca.terms import mentions, terms
from daytwo.rca.timeline import Finding

_CHANGE_SECONDS = 1800
_SUDDEN_SECONDS = 600
_PROVEN_SECONDS = 12 * 3600


def trouble_of(leads: list[Lead], case: Case) -> Trouble:
    """What these leads, which name one object, give a commit to be compared with."""
    outbreak = next((lead.outbreak for lead in leads if lead.outbreak), None)
    links = [each for lead in leads for each in lead.chain]
    quoted = [each for each in links if isinstance(each, Finding) and each.kind == "trouble"]
    findings = list(dict.fromkeys([*quoted, *(outbreak.findings[:20] if outbreak else ())]))
    clues = [each.text for each in links if isinstance(each, Clue)]
    symptoms = [lead.symptom for lead in leads] + [each.symptom for each in findings]
    services = [name for lead in leads for name in (lead.component, *lead.affected)]
    onsets = [lead.onset for lead in leads] + [outbreak.onset if outbreak else None]
    onset = min(filter(None, onsets), default=None)
    # A curve often bends long before anything is logged, and in another service.
    for shift in case.shifts[:20]:
        if shift.subject in services and (onset is None or shift.onset <= onset + 300):
            clues.append(shift.text)
            symptoms.append(vocabulary.symptom_named(shift.measure.symptom))
    began = min((each.onset for each in case.shifts if each.subject in services), default=None)
    return Trouble(
        findings,
        clues,
        list({each.name: each for each in symptoms if each}.values()),
        list(dict.fromkeys(services)),
        onset,
        min(filter(None, [began, onset]), default=None),
    )


def is_from_outside(lead: Lead) -> bool:
    """Whether this usually happens with no change to code: an expiry, a full disk, a third party, a node."""
    is_third_party = lead.kind == "dependency" and "." in lead.component
    return (
        is_third_party
        or lead.kind == "node"
        or bool(lead.symptom and lead.symptom.outside and lead.symptom.depth > 1)
    )


def _is_elsewhere(suspect: Suspect, lead: Lead) -> bool:
    """Whether it changes only services other than the one where the trouble starts, or that reports it."""
    first = lead.chain[0]
    near = {lead.component, first.service} if isinstance(first, Finding) else {lead.component}
    return lead.source == "log" and bool(suspect.services) and near.isdisjoint(suspect.services)


def culprit(lead: Lead, trouble: Trouble, case: Case) -> Suspect | None:
    """Being recent or deployed is never enough: the change must have something to do with the trouble."""
    ranked = rank_commits(case.history, case.timeline, trouble, case.scene.changes)
    ranked = [each for each in ranked[:3] if not each.after_onset]
    for suspect in ranked:
        needed = 2.0 if suspect.deployed else 2.5 if suspect.followed_by_deploy else 3.5
        needed += 2.0 * is_from_outside(lead)
        # A change to one application is an unlikely cause of a whole node's trouble.
        needed += 2.0 * bool(lead.kind == "node" and suspect.services)
        needed += 0.5 * _is_elsewhere(suspect, lead)
        # What ran well for hours needs more evidence, unless the trouble took that long to build up.
        running = (trouble.first_sign or 0) - (suspect.shipped_at or suspect.commit.time)
        is_proven = suspect.deployed and case.history.shipped is None and running > _PROVEN_SECONDS
        needed += 1.0 * (is_proven and not lead.was_building)
        if suspect.relevance >= needed:
            return suspect
    # When trouble follows a deploy within minutes, and no setting changed since, a slighter bond will do.
    change = change_before(trouble, case)
    rival = change.time if change and vocabulary.SETTING.search(change.text) else -math.inf
    is_sudden = trouble.first_sign and not (is_from_outside(lead) or lead.was_building)
    for suspect in (each for each in ranked if is_sudden and not _is_elsewhere(each, lead)):
        when = suspect.shipped_at or -math.inf
        if (
            rival <= when
            and 0 <= (trouble.first_sign or 0) - when <= _SUDDEN_SECONDS
            and suspect.relevance >= 0.7
        ):
            return suspect
    return None


@dataclass(frozen=True)
class Precursor:
    seen: Finding | Clue
    service: str
    text: str
    time: float


def change_before(trouble: Trouble, case: Case) -> Precursor | None:
    """The logged or listed change, shortly before the onset, that has most to do with it."""
    if trouble.onset is None:
        return None
    logged = (each for each in case.timeline.findings if each.kind == "change")
    changes = [Precursor(each, each.service, each.sample.text, each.onset) for each in logged]
    changes += [
        Precursor(Clue("change", each.place, each.text, each.time), each.service, each.text, each.time)
        for each in case.scene.changes
        if each.time
    ]
    words = terms(trouble.text).keys() - terms(" ".join(trouble.services)).keys()
    ranked = []
    for change in changes:
        if -5 <= (delay := trouble.onset - change.time) <= _CHANGE_SECONDS:
            named = any(change.service == name or mentions(change.text, name) for name in trouble.services)
            # A list holds every change, where a log holds only those that its service noticed.
            named = named and (isinstance(change.seen, Finding) or delay <= _SUDDEN_SECONDS)
            is_setting = bool(vocabulary.SETTING.search(change.text))
            bond = 2 * named + 2 * (is_setting and delay <= 180) + len(words & terms(change.text).keys())
            if bond >= 2:
                ranked.append((bond - delay / 600, change))
    return max(ranked, key=lambda pair: pair[0])[1] if ranked else None
