"""Leads from logs: for each outbreak, the line nearest to its cause and the object that it is about."""

import re
from collections.abc import Iterator

from daytwo.rca.blame import Blame, is_daemon, owner
from daytwo.rca.case import Case
from daytwo.rca.causes.leads import Lead
from daytwo.rca.causes.second_look import first_trouble, forerunner, lone_silence, origin, silence
from daytwo.rca.issues import Severity
from daytwo.rca.logs.times import iso
from daytwo.rca.timeline import Finding, Outbreak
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
    earlier = forerunner(outbreak, seen, case.timeline, names)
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
    cause = _cause(case, root, component)
    if root is not seen:
        cause += f' Then {seen.service} logs "{_clause(case, seen, 90)}".'
    if earlier and earlier is not root:
        cause += f' Near the onset, {earlier.service} logged "{_clause(case, earlier, 120)}".'
    first = first_trouble(outbreak, root) if root is seen else None
    if first and first is not earlier:
        cause += f' First, {first.service} logged "{_clause(case, first, 110)}".'
    stopped = silence(outbreak, root, [component, *affected], case.timeline)
    if stopped and outbreak.onset:
        gap = outbreak.onset - stopped.pattern.last
        when = f"{lasting(gap)} before the onset" if gap > 60 else "at the onset"
        cause += f' {stopped.service} stopped logging "{_clause(case, stopped, 70)}" {when}.'
    check = root.symptom.check if root.symptom else "Read COMPONENT's log around the first of these lines."
    check = f"Fetch earlier logs, to see how it began. {check}" if outbreak.began_earlier else check
    elsewhere = re.search(rf"\b{re.escape(component)}\.([a-z\d-]+)\.svc\b", root.sample.text)
    if elsewhere and case.scene.cluster and not case.scene.cluster.all("Service", namespace=elsewhere[1]):
        check = f"Add the state of the namespace {elsewhere[1]} (--namespace {elsewhere[1]}). {check}"
    is_node = component in case.graph.nodes or (component not in names.services and is_daemon(root.service))
    return Lead(
        component,
        "log",
        0.0,
        cause,
        check.replace("COMPONENT", component),
        list(dict.fromkeys(filter(None, [root, earlier, first, stopped, seen, *_supporting(blame)]))),
        "node" if is_node else "workload" if component in names.services else "dependency",
        None if outbreak.began_earlier else outbreak.onset,
        affected,
        passive=root.depth < 2,
        symptom=root.symptom,
        outbreak=outbreak,
    )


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
                _cause(case, finding, name),
                check.replace("COMPONENT", name),
                [finding],
                "workload" if name in case.graph.names.services else "dependency",
                passive=finding.depth < 2,
                symptom=finding.symptom,
                is_runner_up=True,
            )


def _cause(case: Case, root: Finding, component: str) -> str:
    meaning = "Work became much slower" if root.trend == "slower" else "A new kind of failure appears"
    meaning = root.symptom.meaning if root.symptom else meaning
    if root.trend == "steady" and not root.symptom:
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
    return f'{meaning} ({where}): "{_clause(case, root, 160)}".'


def _clause(case: Case, finding: Finding, length: int) -> str:
    """Of a long line, the part from the clause that shows the symptom."""
    text = case.quote(finding.sample.text, 1000)
    shows = finding.symptom.pattern.search(text.lower()) if finding.symptom else None
    if shows and shows.end() > length - 20:
        start = max(shows.end() - length + 40, 0)
        clause = re.search(r"[:|=] ?\"?(?=\w)", text[start : shows.start()])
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
