"""The provider that needs no model: onset, novelty, who blames whom, and overlap with changes."""

import re

from daytwo.rca import vocabulary
from daytwo.rca.blame import Blame
from daytwo.rca.case import Case
from daytwo.rca.issues import Issue, Severity, worst_first
from daytwo.rca.logs.times import iso
from daytwo.rca.suspects import Suspect, rank_commits
from daytwo.rca.terms import mentions, terms
from daytwo.rca.timeline import Finding, Outbreak
from daytwo.rca.wording import counted, lasting, one_line, shortened

_CHANGE_SECONDS = 1800
_BLIP_SECONDS = 120


def conclude(case: Case) -> list[Issue]:
    issues: list[Issue] = []
    for outbreak in case.timeline.outbreaks:
        severity = _severity(case, outbreak)
        if severity != "info" and any(issue.severity != "info" for issue in issues):
            # Beside a heavier outbreak, what is old or over is background, and what goes on comes second.
            severity = "warning" if outbreak.findings[0].ongoing and not outbreak.began_earlier else "info"
        if severity != "info" or outbreak.findings[0].count >= 3:
            issue = _issue(case, outbreak, severity)
            if issues and issues[0].severity == severity:
                issue.confidence = min(issue.confidence, issues[0].confidence)
            issues.append(issue)
    return worst_first(issues)[:3]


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


def _issue(case: Case, outbreak: Outbreak, severity: Severity) -> Issue:
    blame = Blame(outbreak, case.timeline.lines_by_service)
    root, component, affected = blame.root, blame.component(), blame.affected()
    culprit = _culprit(case, outbreak, root) if severity != "info" else None
    if culprit and len(culprit.services) == 1 and culprit.services[0] in affected:
        component = culprit.services[0]
    change = _change_before(case, outbreak, [component, *affected])
    shown = [root, *_supporting(blame), *([change] if change else [])]

    cause = _cause(case, root, component)
    check = root.symptom.check if root.symptom else "Read COMPONENT's log around the first of these lines."
    check = check.replace("COMPONENT", case.redact(component))
    if culprit:
        cause += f' Suspect commit {culprit.commit.sha[:7]}: "{_quoted(case, culprit.commit.subject, 100)}"'
        lines = (f"`{line[0]}{_quoted(case, line[1:], 80)}`" for line in culprit.key_lines)
        cause += f", with {' and '.join(lines)}." if culprit.key_lines else "."
        first = "Read" if culprit.deployed else "Find out whether it was deployed, then read"
        check = f"{first} `git show {culprit.commit.sha[:7]}`, and roll it back if it fits. {check}"
    if (
        change
        and vocabulary.SETTING.search(change.sample.text)
        and not (root.symptom and root.symptom.outside)
    ):
        cause += f' It follows a change in {change.service}: "{_quoted(case, change.sample.text, 140)}".'
        check = check if culprit else f"Review or undo that change. {check}"
    if outbreak.began_earlier:
        check = f"Fetch earlier logs, to see how it began. {check}"
    confidence = 0.3 + 0.1 * root.depth + 0.1 * (len(affected) > 1) + 0.1 * bool(culprit and culprit.deployed)
    return Issue(
        severity=severity,
        confidence=round(confidence * (0.6 if outbreak.began_earlier else 1), 2),
        component=case.redact(component),
        affected_services=[case.redact(name) for name in affected],
        description=_description(case, outbreak),
        root_cause=cause,
        recommendation=check,
        linked_commits=[culprit.commit.sha] if culprit else [],
        suspects=[case.suspect(culprit)] if culprit else [],
        evidence=[case.evidence(finding) for finding in shown],
        onset=iso(outbreak.onset) if outbreak.onset and not outbreak.began_earlier else None,
    )


def _quoted(case: Case, text: str, length: int) -> str:
    return shortened(one_line(case.redact(text)), length)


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
    text = one_line(case.redact(root.sample.text))
    # In a long line, start at the clause that shows the symptom.
    shows = root.symptom.pattern.search(text.lower()) if root.symptom else None
    if shows and shows.end() > 140:
        clause = re.search(r"[:|=] ?\"?(?=\w)", text[max(shows.end() - 120, 0) : shows.start()])
        text = text[max(shows.end() - 120, 0) + clause.end() :] if clause else text[shows.start() :]
    return f'{meaning} ({case.redact(where)}): "{shortened(text, 160)}".'


def _description(case: Case, outbreak: Outbreak) -> str:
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


def _supporting(blame: Blame) -> list[Finding]:
    """The next findings, preferring ones that add a service or a symptom."""
    seen = {(blame.root.service, blame.root.symptom)}
    chosen = []
    for finding in blame.nearest_first[1:]:
        if (finding.service, finding.symptom) not in seen and finding.weight >= 0.2 * blame.root.weight:
            seen.add((finding.service, finding.symptom))
            chosen.append(finding)
    return chosen[:3]


def _culprit(case: Case, outbreak: Outbreak, root: Finding) -> Suspect | None:
    """Being recent or deployed is never enough: the change must have something to do with the trouble."""
    for suspect in rank_commits(case.history, case.timeline, outbreak)[:3]:
        needed = 2.0 if suspect.deployed else 2.5 if suspect.followed_by_deploy else 3.5
        needed += 2.0 if root.symptom and root.symptom.outside else 0.0
        if suspect.relevance >= needed and not suspect.after_onset:
            return suspect
    return None


def _change_before(case: Case, outbreak: Outbreak, services: list[str]) -> Finding | None:
    """The logged deploy or change of setting, shortly before the onset, that has most to do with it."""
    if outbreak.onset is None:
        return None
    trouble = terms(
        " ".join(f"{each.sample.text} {each.sample.detail}" for each in outbreak.findings[:20])
    ).keys()
    ranked = []
    for change in case.timeline.findings:
        if change.kind == "change" and -5 <= outbreak.onset - change.onset <= _CHANGE_SECONDS:
            text = change.sample.text
            named = any(change.service == name or mentions(text, name) for name in services)
            if (bond := 2 * named + len(trouble & terms(text).keys())) >= 2:
                ranked.append((bond - (outbreak.onset - change.onset) / 600, change))
    return max(ranked, key=lambda pair: pair[0])[1] if ranked else None
