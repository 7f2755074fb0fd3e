"""Which commits shipped and when: by the given range, a list of deploys, or a build that a log names."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from daytwo.rca import vocabulary
from daytwo.rca.history import Commit, History
from daytwo.rca.signals.announcements import Change
from daytwo.rca.terms import mentions
from daytwo.rca.timeline import Timeline
from daytwo.rca.wording import lasting

_BUILD = re.compile(r"\b[\da-f]{7,40}\b|(?<![\d.])\d+(?:\.\d+)+")
_TARGET = re.compile(
    r"(?i)\b(?:app|application|service|deployment|deploying|deployed|release|workload)[=/ ]\"?([\w-]+)"
)
_RELEASE_SECONDS = 2 * 86400


@dataclass(frozen=True)
class Shipment:
    time: float | None
    how: str
    """How it is known."""
    service: str = ""
    """Which service it went out with, where that is known."""


def _mentions_of_builds(
    timeline: Timeline, listed: Sequence[Change], onset: float
) -> Iterator[tuple[float, str, str, str]]:
    """The time, text, place and service of each line that may name a build."""
    for change in listed:
        if change.commit and change.time:
            yield change.time, change.commit, f"{change.place.file}:{change.place.line}", change.service
    for finding in timeline.findings:
        pattern = finding.pattern
        for sample in (
            (pattern.earliest, *pattern.samples, *pattern.trail, pattern.latest) if pattern.timed else ()
        ):
            if sample.time <= onset + 60:
                yield (
                    sample.time,
                    sample.text,
                    f"{sample.file}:{sample.line}",
                    _deployed(sample.text, finding.service, timeline),
                )


def _deployed(text: str, writer: str, timeline: Timeline) -> str:
    """A deploy tool's line is about the service that it names."""
    named = _TARGET.findall(text)
    return next((name for name in named if name in timeline.lines_by_service), writer)


def find_shipped(
    history: History, timeline: Timeline, listed: Sequence[Change], onset: float
) -> dict[str, Shipment]:
    if history.shipped is not None:
        return dict.fromkeys(history.shipped, Shipment(None, "it is in the deployed range"))
    by_name = {commit.sha[:7]: commit for commit in history.commits}
    for each in history.commits:
        by_name |= {version[0]: each for tag in each.tags if (version := re.search(r"\d+(?:\.\d+)+$", tag))}
    sightings = []
    for time, text, place, service in _mentions_of_builds(timeline, listed, onset) if by_name else ():
        for name in _BUILD.findall(text):
            commit = by_name.get(name) or by_name.get(name[:7])
            if commit and ("." in name or commit.sha.startswith(name)) and commit.time <= time:
                sightings.append((time, commit.time, commit.sha, place, service))
    by_sha = {commit.sha: commit for commit in history.commits}
    shipped: dict[str, Shipment] = {}
    for time, _, sha, place, service in sorted(sightings):
        before = f", {lasting(onset - time)} before the onset" if time < onset < math.inf else ""
        if not (sha in shipped and (shipped[sha].service or time > onset + 60)):
            shipped[sha] = Shipment(time, f"it was running at {place}{before}", service or place)
        waiting = list(by_sha[sha].parents) if time <= onset + 60 else []
        # A tagged release ships what its service gained since the tag before.
        reach = _RELEASE_SECONDS if by_sha[sha].tags else 3600
        while waiting:
            if (commit := by_sha.get(waiting.pop())) and commit.sha not in shipped:
                # An ancestor is in that build too, but may have shipped long before.
                is_own = any(mentions(path, service) for path in commit.paths)
                reach = 3600 if is_own and commit.tags else reach
                is_own = is_own and time - commit.time < reach
                how = f"it is in the build seen at {place}"
                shipped[commit.sha] = Shipment(time, how, service) if is_own else Shipment(commit.time, how)
                waiting += commit.parents
    return shipped


def deploy_follows(
    commit: Commit, services: list[str], timeline: Timeline, listed: Sequence[Change], onset: float
) -> bool:
    if any(
        each.kind == "deploy" and each.service in services and commit.time <= (each.time or 0) <= onset
        for each in listed
    ):
        return True
    return any(
        finding.kind == "change"
        and commit.time <= finding.pattern.last
        and finding.pattern.earliest.time <= onset
        and vocabulary.DEPLOY.search(finding.sample.text)
        and any(finding.service == name or mentions(finding.sample.text, name) for name in services)
        for finding in timeline.findings
    )
