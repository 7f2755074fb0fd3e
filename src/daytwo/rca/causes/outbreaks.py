"""Leads from logs: for each outbreak, the line nearest to its cause and the object that it is about."""

import re
from collections.abc import Iterator

from daytwo.rca.blame import Blame, is_daemon, owner
from daytwo.rca.case import Case
from daytwo.rca.causes.gauges import DRAINED, Drift, drifts
from daytwo.rca.causes.leads import Lead
from daytwo.rca.causes.second_look import (
    companion,
    first_trouble,
    forerunners,
    lone_silence,
    newcomer,
    origin,
    silence,
)
from daytwo.rca.issues import Severity
from daytwo.rca.logs.times import iso
from daytwo.rca.timeline import Finding, Outbreak
from daytwo.rca.vocabulary import Symptom
from daytwo.rca.wording import lasting, shortened

_BLIP_SECONDS = 120
_STRENGTHS = {"critical": 0.5, "warning": 0.35, "info": 0.1}


def severities(case: Case) -> dict[int, Severity]:
    """Of each outbreak, by its place in the timeline."""
    found: dict[int, Severity] = {}
    for place, outbreak in enumerate(case.timeline.outbreaks):
        severity = _severity(case, outbreak)
        if severity != "info" and any(each != "info" for each in found.values()):
            # Beside a heavier outbreak, what is old or over is background, and what goes on comes second.
            severity = "warning" if outbreak.findings[0].ongoing and not outbreak.began_earlier else "info"
        found[place] = severity
    return found


def _severity(case: Case, outbreak: Outbreak) -> Severity:
    findings = outbreak.findings
    lead = findings[0]
    ongoing = any(each.ongoing and each.weight >= 0.5 * lead.weight for each in findings)
    errors = sum(each.count for each in findings if each.is_error)
    lines = sum(each.count for each in findings if each.count >= 3)
    fatal = any(each.pattern.level == "fatal" and each.ongoing for each in findings)
    if outbreak.began_earlier:
        return "warning"
    brief = lead.pattern.timed and lead.pattern.last - lead.onset < _BLIP_SECONDS
    if not ongoing and brief and errors < 30 and not (lead.is_error and lead.depth == 3):
        return "info"
    if ongoing and (errors >= 20 or fatal):
        return "critical"
    large_share = errors >= 0.05 * sum(case.timeline.lines_by_service.values())
    large_share = large_share and (ongoing or errors >= 3)
    telling = lead.is_error and lead.depth >= 2 and (ongoing or lead.count >= 3)
    return "warning" if errors >= 8 or lines >= 15 or large_share or telling else "info"


def log_leads(case: Case) -> Iterator[Lead]:
    ceiling = 1.0
    for outbreak, severity in zip(case.timeline.outbreaks, severities(case).values(), strict=True):
        if severity == "info" and outbreak.findings[0].count < 3:
            continue
        blame = Blame(outbreak, case.graph.names)
        lead = _lead(case, outbreak, blame)
        lead.severity = severity
        lead.strength = (_STRENGTHS[severity] + 0.04 * blame.root.depth) * (
            0.8 if outbreak.began_earlier else 1
        )
        if case.scene.cluster and not blame.root.ongoing:
            # The cluster's state is of now, and this is over.
            lead.strength, lead.severity = (
                0.5 * lead.strength,
                "warning" if severity == "critical" else severity,
            )
        if lead.symptom and lead.symptom.name == "dns" and case.scene.cluster.find("Service", lead.component):
            lead.strength *= 0.6  # The name exists, so the resolver or its cache is as likely at fault.
        if severity != "info":
            lead.strength = ceiling = min(lead.strength, 0.99 * ceiling)
        yield lead
        if severity != "info":
            yield from _runners_up(case, blame, lead)
    if ceiling == 1.0 and not case.scene.cluster and (stopped := lone_silence(case.timeline)):
        # Work also stops because it is done, so this alone is no incident.
        yield Lead(
            owner(stopped.service, case.graph.names),
            "log",
            0.2,
            f"A regular line stopped appearing at {iso(stopped.pattern.last)[11:]} ({stopped.service}): "
            f'"{_clause(case, stopped, 160)}".',
            f"See whether {stopped.service} is stuck, was stopped, or has run out of work.",
            [stopped],
            onset=stopped.pattern.last,
            severity="info",
        )


def _lead(case: Case, outbreak: Outbreak, blame: Blame) -> Lead:
    names, seen = case.graph.names, blame.root
    root, component, affected = seen, blame.component(), blame.affected()
    rare = forerunners(outbreak, seen, case.timeline, names)
    earlier = next(iter(rare), None)
    # The loudest line is often not the one that says most about the same object.
    deeper = [
        each
        for each in blame.nearest_first
        if each.count >= 3 and each.ongoing and blame.subject(each) == component
    ]
    explanations = [each for each in (earlier, *deeper) if each and each.depth > max(seen.depth, 1)]
    if behind := origin(seen, case.timeline, names) or next(iter(explanations), None):
        root, component = behind, blame.subject(behind)
        affected = list(dict.fromkeys([owner(behind.service, names), *affected]))
    is_served = bool(seen.symptom and seen.symptom.server and re.search(seen.symptom.server, root.service))
    symptom = seen.symptom if is_served else root.symptom
    component = owner(root.service, names) if is_served else component
    cause = _cause(case, root, component, symptom)
    if root is not seen:
        cause += f' Then {seen.service} logs "{_clause(case, seen, 90)}".'
    moved = drifts(outbreak, case.timeline, [component, *affected])
    is_node = component in case.graph.nodes or (component not in names.services and is_daemon(root.service))
    chain = [root]
    if root.depth < 3 and moved and moved[0].course == DRAINED and moved[0].finding.service not in affected:
        # What ran out beneath the services explains what they suffer. Its watcher speaks for the machine.
        spent, hosts = moved[0].finding, moved[0].finding.pattern.instances
        affected = list(dict.fromkeys([component, *affected] if component in names.services else affected))
        is_node = len(hosts) == 1 and owner(min(hosts), names) not in names.services
        component = min(hosts) if is_node else owner(spent.service, names)
        cause = f"A reserve ran out ({component}): {case.quote(moved.pop(0).phrase)}. {cause}"
        chain.insert(0, spent)
    asides = _asides(case, outbreak, [root, seen], rare, moved, [component, *affected])
    check = symptom.check if symptom else "Read COMPONENT's log around the first of these lines."
    check = f"Fetch earlier logs, to see how it began. {check}" if outbreak.began_earlier else check
    elsewhere = re.search(rf"\b{re.escape(component)}\.([a-z\d-]+)\.svc\b", root.sample.text)
    if elsewhere and case.scene.cluster and not case.scene.cluster.all("Service", namespace=elsewhere[1]):
        check = f"Add the state of the namespace {elsewhere[1]} (--namespace {elsewhere[1]}). {check}"
    return Lead(
        component,
        "log",
        0.0,
        cause,
        check.replace("COMPONENT", component),
        list(dict.fromkeys([*chain, *list(asides)[:2], seen, *asides, *_supporting(blame)])),
        "node" if is_node else "workload" if component in names.services else "dependency",
        None if outbreak.began_earlier else outbreak.onset,
        affected,
        passive=root.depth < 2 and not is_served,
        symptom=symptom,
        outbreak=outbreak,
        asides=list(asides.values()),
        was_building=len(chain) > 1 or any(each.is_gradual for each in moved),
    )


def _asides(
    case: Case,
    outbreak: Outbreak,
    quoted: list[Finding],
    rare: list[Finding],
    moved: list[Drift],
    services: list[str],
) -> dict[Finding, str]:
    """What else bears on the cause, the most telling first."""
    root, seen = quoted
    said: dict[Finding, str] = {}
    for drift in [each for each in moved if each.is_gradual][:1]:
        said[drift.finding] = f"Before that, in {drift.finding.service}, {case.quote(drift.phrase)}."
    for earlier in [each for each in rare[:1] if each is not root]:
        said[earlier] = f'Near the onset, {earlier.service} logged "{_clause(case, earlier, 120)}".'
    if root is seen and (first := first_trouble(outbreak, root)):
        said.setdefault(first, f'First, {first.service} logged "{_clause(case, first, 110)}".')
    if outbreak.onset and (stopped := silence(outbreak, root, services, case.timeline)):
        gap = outbreak.onset - stopped.pattern.last
        when = f"{lasting(gap)} before the onset" if gap > 60 else "at the onset"
        said[stopped] = f'{stopped.service} stopped logging "{_clause(case, stopped, 70)}" {when}.'
    if fresh := newcomer(outbreak, case.timeline):
        verb = "began to log" if fresh.trend == "new" else "logged far more of"
        said.setdefault(fresh, f'Just before, {fresh.service} {verb} "{_clause(case, fresh, 110)}".')
    for second in [each for each in rare[1:] if each is not root]:
        said.setdefault(second, f'{second.service} also logged "{_clause(case, second, 110)}".')
    if other := companion(outbreak, [*quoted, *said]):
        said[other] = f'With it, {other.service} logs "{_clause(case, other, 100)}".'
    for drift in [each for each in moved if not each.is_gradual][:1]:
        said[drift.finding] = f"In {drift.finding.service}, {case.quote(drift.phrase)}."
    return said


def _runners_up(case: Case, blame: Blame, first: Lead) -> Iterator[Lead]:
    """The next objects that the same outbreak points at."""
    named = {first.component}
    for finding in blame.nearest_first[:10]:
        if (name := blame.subject(finding)) not in named and len(named) < 3:
            named.add(name)
            check = finding.symptom.check if finding.symptom else "Read COMPONENT's log around these lines."
            yield Lead(
                name,
                "log",
                first.strength * (0.7 - 0.1 * len(named)),
                _cause(case, finding, name, finding.symptom),
                check.replace("COMPONENT", name),
                [finding],
                "workload" if name in case.graph.names.services else "dependency",
                passive=finding.depth < 2,
                symptom=finding.symptom,
                is_runner_up=True,
            )


def _cause(case: Case, root: Finding, component: str, symptom: Symptom | None) -> str:
    meaning = "Work became much slower" if root.trend == "slower" else "A new kind of failure appears"
    meaning = symptom.meaning if symptom else meaning
    if root.trend == "steady" and not symptom:
        meaning = "The same failure repeats"
    where = component if component == root.service else f"{component}, as seen from {root.service}"
    everywhere = {
        instance
        for each in case.timeline.findings
        if each.service == root.service
        for instance in each.pattern.instances
    }
    if len(root.pattern.instances) == 1 < len(everywhere) and root.count >= 5:
        where += f", only on {next(iter(root.pattern.instances))}"
    return f'{meaning} ({where}): "{_clause(case, root, 160 if symptom else 220)}".'


def _clause(case: Case, finding: Finding, length: int) -> str:
    """Of a long line, the part from the clause that shows the symptom."""
    text = case.quote(finding.sample.text, 1000)
    shows = finding.symptom.pattern.search(text.lower()) if finding.symptom else None
    innermost = text.rfind(" | ") + 3 if finding.sample.detail else 0
    if len(text) > length and innermost > 3 and (not shows or shows.start() >= innermost):
        # What wraps an exception says less than the exception does.
        text = text[innermost:]
        shows = finding.symptom.pattern.search(text.lower()) if finding.symptom else None
    if shows and shows.end() > length - 20:
        start = max(shows.end() - length + 40, 0)
        clause = re.search(r"(?:[:|] |=)\"?(?=\w)", text[start : shows.start()])
        text = text[start + clause.end() :] if clause else text[shows.start() :]
    return shortened(text, length)


def _supporting(blame: Blame) -> list[Finding]:
    """The next findings, preferring ones that add a service or a symptom."""
    seen = {(blame.root.service, blame.root.symptom)}
    chosen = []
    for finding in blame.nearest_first[1:]:
        if (finding.service, finding.symptom) not in seen and finding.weight >= 0.2 * blame.root.weight:
            seen.add((finding.service, finding.symptom))
            chosen.append(finding)
    return chosen[:3]
