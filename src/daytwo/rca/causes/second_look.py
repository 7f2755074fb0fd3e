"""Looks through the logs again, once the symptom is known, for the quiet lines that explain it."""

import re

from daytwo.rca.blame import Names, accused, owner
from daytwo.rca.terms import mentions, terms
from daytwo.rca.timeline import Finding, Outbreak, Timeline
from daytwo.rca.vocabulary import STARTUP

_BEFORE_SECONDS = 1200
_JUST_BEFORE_SECONDS = 180
_AFTER_SECONDS = 600
_RARE = 10
_UPKEEP = re.compile(
    r"(?i)renew|refresh|rotat|clean|purg|prun|vacuum|compact|archiv|backup|heartbeat|sync|checkpoint"
)
_HANDLE = re.compile(
    r"\b(?:\d{1,3}\.){3}\d{1,3}\b|\b[\da-f]{16,32}\b|(?<=[a-z\d]:)\d{4,5}\b(?![.:]\d)|(?<=port[ =])\d{2,5}\b"
    r"|\b[a-z][a-z\d]*(?:-[a-z\d]+)*-[a-z]?\d[a-z\d]*\b"
)


def _handles(finding: Finding) -> set[str]:
    """The nodes, pods, addresses, ports and traces that its lines name."""
    instances = finding.pattern.instances if len(finding.pattern.instances) <= 2 else set()
    return instances | set(_HANDLE.findall(finding.sample.text))


def _words(finding: Finding) -> set[str]:
    return set(terms(finding.sample.text))


def origin(root: Finding, timeline: Timeline, names: Names) -> Finding | None:
    """The server's own, earlier complaint, where the root is only a client that repeats it."""
    if root.symptom and root.symptom.server and not re.search(root.symptom.server, root.service):
        complaints = (
            each
            for each in timeline.findings[:500]
            if each.kind == "trouble"
            and each.trend != "steady"
            and each.count >= 3
            and abs(each.onset - root.onset) <= _AFTER_SECONDS
            and re.search(root.symptom.server, each.service)
        )
        return next(complaints, None)
    if not (root.symptom and root.symptom.shared):
        return None
    alike = [
        each
        for each in timeline.findings[:500]
        if each.symptom is root.symptom
        and owner(each.service, names) != owner(root.service, names)
        and (each.trend != "steady" or each.pattern.level != root.pattern.level)
        and each.onset <= root.onset
        and len(_words(each) & _words(root)) >= 3
    ]
    return max(alike, key=lambda each: len(_words(each) & _words(root)), default=None)


def forerunners(outbreak: Outbreak, root: Finding, timeline: Timeline, names: Names) -> list[Finding]:
    """Rare new lines near the onset that share a node, pod, port, trace or subject with the symptom."""
    if outbreak.onset is None or outbreak.began_earlier:
        return []
    symptoms = [root, *(each for each in outbreak.findings[:5] if each.count > _RARE)]
    handles = {handle for each in symptoms for handle in _handles(each)}
    # What most lines carry, such as the only host's name, ties nothing together.
    usual = [_handles(each) for each in timeline.findings[:300] if each.trend == "steady"]
    handles = {each for each in handles if sum(each in seen for seen in usual) <= max(3, len(usual) / 3)}
    subjects = {name for each in symptoms if (name := accused(each, names))} | {owner(root.service, names)}
    words = _words(root)
    ranked = []
    for each in timeline.findings:
        lead_time = outbreak.onset - each.onset
        is_rare = each.count <= _RARE and each.trend == "new" and each.kind in ("trouble", "routine")
        if each is root or not (
            is_rare and each.pattern.timed and -_AFTER_SECONDS <= lead_time <= _BEFORE_SECONDS
        ):
            continue
        # A few failed calls, or a line that came later and says no more, explain nothing.
        if (each.symptom and each.symptom.remote) or (lead_time <= 0 and each.depth <= root.depth):
            continue
        is_own = owner(each.service, names) in subjects
        is_echo = each.pattern.status or (each.symptom and each.symptom is root.symptom)
        if is_echo or (is_own and each.kind == "routine" and STARTUP.search(each.pattern.template)):
            continue
        bond = (
            2 * bool(handles & _handles(each))
            + (is_own or any(mentions(each.sample.text, name) for name in subjects))
            + min(len(words & _words(each)), 2) ** 0.5
            + (0 <= lead_time <= _JUST_BEFORE_SECONDS) * (2 if each.kind == "trouble" else 1)
        )
        if bond >= 2:
            ranked.append((bond + each.depth - abs(lead_time) / _BEFORE_SECONDS, each))
    return [each for _, each in sorted(ranked, key=lambda pair: -pair[0])[:2]]


def first_trouble(outbreak: Outbreak, root: Finding) -> Finding | None:
    """The trouble that came first, if it came clearly before the root and says something else."""
    earlier = [
        each
        for each in outbreak.findings[:60]
        if each.pattern.timed
        and each.count >= 3
        and not each.pattern.status
        and (outbreak.onset or 0) <= each.onset < root.onset - 20
        and not (each.symptom and each.symptom is root.symptom)
    ]
    return None if outbreak.began_earlier else min(earlier, key=lambda each: each.onset, default=None)


def companion(outbreak: Outbreak, quoted: list[Finding]) -> Finding | None:
    """The deepest trouble of another kind than what is already said, if it came no later."""
    told = [each.symptom for each in quoted]
    others = [
        each
        for each in outbreak.findings[:60]
        if each.depth >= 2
        and each.symptom not in told
        and not each.pattern.status
        and each.onset <= quoted[0].onset + _JUST_BEFORE_SECONDS
    ]
    return max(others, key=lambda each: each.depth, default=None)


def newcomer(outbreak: Outbreak, timeline: Timeline) -> Finding | None:
    """Work that is logged as normal, began just before the trouble, and went on beside it."""
    if outbreak.onset is None or outbreak.began_earlier:
        return None
    fresh = [
        each
        for each in timeline.findings
        if each.kind == "routine"
        and each.trend in ("new", "surge")
        and each.count >= 5
        and each.pattern.timed
        and 5 <= outbreak.onset - each.onset <= _AFTER_SECONDS
        and each.pattern.last > outbreak.onset
        and not STARTUP.search(each.pattern.template)
    ]
    return max(fresh, key=lambda each: each.count, default=None)


def lone_silence(timeline: Timeline) -> Finding | None:
    """The busiest line that ran from the start and stopped for good, though nothing was logged as wrong."""
    timed = [each for each in timeline.findings if each.pattern.timed]
    end = max((each.pattern.last for each in timed), default=0.0)
    last_start = {
        each.service: each.onset for each in sorted(timed, key=lambda each: each.onset) if each.count >= 5
    }
    stopped = [
        each
        for each in timed
        if each.kind == "routine"
        and each.trend == "steady"
        and each.count >= 15
        and end - each.pattern.last > max(0.3 * (each.pattern.last - each.onset), 300)
        # A line that another took over from has only changed its wording.
        and last_start[each.service] < each.pattern.last - 120
    ]
    return max(stopped, key=lambda each: each.count, default=None)


def silence(outbreak: Outbreak, root: Finding, services: list[str], timeline: Timeline) -> Finding | None:
    """A regular line that stopped before the trouble: a service's last words, or those of some upkeep."""
    if outbreak.onset is None or outbreak.began_earlier:
        return None
    end = max(each.pattern.last for each in outbreak.findings)
    words = _words(root)
    by_end = sorted(timeline.findings, key=lambda each: each.pattern.last)
    last_words = {each.service: each.pattern.last for each in by_end}
    ranked = []
    for each in timeline.findings:
        pattern = each.pattern
        if each.kind not in ("routine", "recovery") or pattern.count < 4 or not pattern.timed:
            continue
        gap = (pattern.last - pattern.earliest.time) / (pattern.count - 1)
        lead_time = outbreak.onset - pattern.last
        has_stopped = end - pattern.last > max(4 * gap, 60) and pattern.last - pattern.earliest.time > 60
        fell_silent = each.service == services[0] and last_words[each.service] <= outbreak.onset + 30
        is_upkeep = bool(_UPKEEP.search(pattern.template))
        bond = fell_silent + is_upkeep * (
            0.5 + 0.5 * (each.service in services) + len(words & _words(each)) / 2
        )
        if has_stopped and -30 <= lead_time <= 3 * _BEFORE_SECONDS + 2 * gap and bond >= 1:
            ranked.append((bond, each))
    return max(ranked, key=lambda pair: pair[0])[1] if ranked else None
