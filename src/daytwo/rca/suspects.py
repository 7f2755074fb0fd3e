"""Ranks commits by when they landed, whether they shipped, and how much they share with the trouble."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import PurePosixPath

from daytwo.rca import vocabulary
from daytwo.rca.blame import accused
from daytwo.rca.history import Commit, History
from daytwo.rca.terms import mentions, name_stems, stems, terms
from daytwo.rca.timeline import Finding, Outbreak, Timeline
from daytwo.rca.wording import lasting

_NOT_RUN = re.compile(
    r"(?i)\.(?:md|rst)$|(?:^|/)(?:docs?|tests?|__tests__|\.github)/|(?:^|/)test_|[._](?:test|spec)\."
)
_RECENT_SECONDS = 6 * 3600


@dataclass(frozen=True)
class Suspect:
    commit: Commit
    relevance: float
    """How much its change has in common with the trouble."""
    score: float
    deployed: bool
    """`--deployed` or a log line shows that it shipped."""
    followed_by_deploy: bool
    after_onset: bool
    services: list[str]
    """The services in the logs whose files it changes."""
    reasons: list[str]
    key_lines: list[str]
    """The changed lines that have most to do with the trouble."""


def rank_commits(history: History, timeline: Timeline, outbreak: Outbreak | None) -> list[Suspect]:
    findings = outbreak.findings[:20] if outbreak else []
    onset = outbreak.onset if outbreak and outbreak.onset else math.inf
    shipped = _shipped(history, timeline, onset)
    changes = {commit.sha: _running_changes(commit) for commit in history.commits}
    comparison = _Comparison(timeline, findings, list(changes.values()))
    troubled = {
        name for each in findings for name in (each.service, accused(each, timeline.lines_by_service))
    }
    suspects = []
    for commit in history.commits:
        if not commit.diff:
            continue
        relevance, reasons = comparison.relevance(commit, changes[commit.sha])
        services = [
            name for name in timeline.lines_by_service if any(mentions(path, name) for path in commit.paths)
        ]
        score = relevance
        if touched := [name for name in services if name in troubled]:
            relevance += 0.5
            score += 1
            reasons.append(f"it changes {', '.join(touched)}")
        follows = commit.sha not in shipped and _deploy_follows(commit, services, timeline, onset)
        if commit.sha in shipped:
            when, how = shipped[commit.sha]
            score += 2 if when is None or onset - when < _RECENT_SECONDS else 0.5
            reasons.append(how)
        elif follows:
            score += 1
            reasons.append(
                "its service was deployed after it, but nothing shows that this commit was included"
            )
        else:
            reasons.append("nothing shows that it was deployed, so it is only a suspect")
        age = onset - commit.time
        score += -5 if age < 0 else 1 / (1 + age / 86400)
        suspects.append(
            Suspect(
                commit,
                relevance,
                score,
                commit.sha in shipped,
                follows,
                age < 0,
                services,
                reasons,
                comparison.key_lines(changes[commit.sha]),
            )
        )
    return sorted(suspects, key=lambda suspect: -suspect.score)


def _running_changes(commit: Commit) -> str:
    """The subject, paths and changed lines that can affect production; empty when there are none."""
    lines = [
        line
        for path, hunks in commit.changes_by_path().items()
        if not _NOT_RUN.search(path)
        for line in (path, *(each[:300] for each in hunks if each[0] in "+-@"))
    ]
    return "\n".join([commit.subject, *lines[:600]]) if lines else ""


class _Comparison:
    def __init__(self, timeline: Timeline, findings: list[Finding], changes: list[str]) -> None:
        self._traces = "\n".join(f"{each.sample.text}\n{each.sample.detail}" for each in findings)
        self._trouble = terms(re.sub(r"(?m)^(?:at |File ).*", "", self._traces))
        usual = [each for each in timeline.findings if each.trend == "steady"][:500]
        self._usual = terms("\n".join(each.sample.text for each in usual))
        self._names = {" ".join(stems(name)) for name in timeline.lines_by_service}
        self._names |= {stem for name in timeline.lines_by_service for stem in name_stems(name)}
        self._sharing = Counter(term for change in changes for term in terms(change))
        self._symptoms = list({each.symptom.name: each.symptom for each in findings if each.symptom}.values())

    def relevance(self, commit: Commit, change: str) -> tuple[float, list[str]]:
        if not change:
            return 0.0, ["it changes only documents, tests or CI"]
        own = terms(change)
        weights = {
            term: (2.0 if " " in term else 0.7)
            * (0.3 if term in self._usual else 1)
            / self._sharing[term] ** 0.5
            for term in own
            if term in self._trouble and term not in self._names
        }
        # A large change shares words with anything.
        relevance = min(sum(weights.values()) / max(1.0, len(own) / 80) ** 0.5, 6.0)
        reasons = []
        if relevance >= 0.7:
            shared = [own[term] for term in sorted(weights, key=lambda term: -weights[term])[:3]]
            reasons.append(f"its change and the new errors share {', '.join(shared)}")
        names = (PurePosixPath(path).name for path in commit.paths if not _NOT_RUN.search(path))
        if framed := next(
            (name for name in names if re.search(rf"\b{re.escape(name)}(?::\d|\", line)", self._traces)), None
        ):
            relevance += 2.5
            reasons.append(f"{framed} is in the stack trace")
        fits = [
            (
                min(len(set(re.findall(symptom.changes, change.lower()))), 2) * max(symptom.depth, 1) / 2,
                symptom.name,
            )
            for symptom in self._symptoms
            if symptom.changes
        ]
        fit, name = max(fits, default=(0.0, ""))
        if fit >= 1:
            reasons.append(f"it is the kind of change behind {name} trouble")
        return relevance + fit, reasons

    def key_lines(self, change: str) -> list[str]:
        def bond(line: str) -> int:
            fits = sum(
                bool(each.changes and re.search(each.changes, line.lower())) for each in self._symptoms
            )
            return fits + len(terms(line).keys() & self._trouble.keys())

        bonds = {line: bond(line) for line in change.split("\n")[1:100] if line.startswith(("+", "-"))}
        best = sorted(bonds, key=lambda line: -bonds[line])[:2]
        return [line for line in bonds if line in best and (bonds[line] or len(bonds) <= 4)]


def _shipped(history: History, timeline: Timeline, onset: float) -> dict[str, tuple[float | None, str]]:
    """For each commit known to have shipped: when, and how that is known."""
    if history.shipped is not None:
        return dict.fromkeys(history.shipped, (None, "it is in the deployed range"))
    by_name = {commit.sha[:7]: commit for commit in history.commits}
    by_name |= {
        tag.removeprefix("v"): each
        for each in history.commits
        for tag in each.tags
        if re.search(r"\d\.\d", tag)
    }
    sightings = []
    for finding in timeline.findings if by_name else ():
        pattern = finding.pattern
        for sample in (pattern.earliest, *pattern.samples, pattern.latest) if pattern.timed else ():
            for name in re.findall(r"\b[\da-f]{7,40}\b|(?<![\d.])\d+(?:\.\d+)+", sample.text):
                commit = by_name.get(name) or by_name.get(name[:7])
                named = commit and ("." in name or commit.sha.startswith(name))
                if commit and named and commit.time <= sample.time <= onset + 60:
                    sightings.append((sample.time, commit.time, commit.sha, f"{sample.file}:{sample.line}"))
    by_sha = {commit.sha: commit for commit in history.commits}
    shipped: dict[str, tuple[float | None, str]] = {}
    for time, _, sha, place in sorted(sightings):
        before = f", {lasting(onset - time)} before the onset" if time <= onset < math.inf else ""
        waiting = [sha]
        while waiting:
            commit = by_sha.get(waiting.pop())
            if commit and (commit.sha not in shipped or (commit.sha == sha and "build" in shipped[sha][1])):
                # An ancestor is in that build too, but may have shipped long before.
                own = commit.sha == sha
                how = f"it was running at {place}{before}" if own else f"it is in the build seen at {place}"
                shipped[commit.sha] = (time if own else commit.time, how)
                waiting += commit.parents
    return shipped


def _deploy_follows(commit: Commit, services: list[str], timeline: Timeline, onset: float) -> bool:
    return any(
        finding.kind == "change"
        and commit.time <= finding.pattern.last
        and finding.pattern.earliest.time <= onset
        and vocabulary.DEPLOY.search(finding.sample.text)
        and any(finding.service == name or mentions(finding.sample.text, name) for name in services)
        for finding in timeline.findings
    )
