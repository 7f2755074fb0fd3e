"""Ranks commits by when they landed, whether they shipped, and how much they share with the trouble."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from daytwo.rca.deploys import deploy_follows, find_shipped
from daytwo.rca.history import Commit, History
from daytwo.rca.patch import Patch
from daytwo.rca.relevance import Comparison, Trouble
from daytwo.rca.signals.announcements import Change
from daytwo.rca.terms import mentions, name_stems
from daytwo.rca.timeline import Timeline

_RECENT_SECONDS = 6 * 3600
_SOON_SECONDS = 1200


@dataclass(frozen=True)
class Suspect:
    commit: Commit
    relevance: float
    """How much its change has in common with the trouble."""
    score: float
    deployed: bool
    """`--deployed` or a log line shows that it shipped."""
    shipped_at: float | None
    """When it was first seen running, if it was seen itself."""
    followed_by_deploy: bool
    after_onset: bool
    services: list[str]
    """The services in the logs whose files it changes."""
    reasons: list[str]
    key_lines: list[str]
    """The changed lines that have most to do with the trouble."""
    changed_lines: list[str]
    gist: list[str]
    """What kind of change it is."""


def rank_commits(
    history: History, timeline: Timeline, trouble: Trouble, listed: Sequence[Change] = ()
) -> list[Suspect]:
    onset = trouble.onset or math.inf
    shipped = find_shipped(history, timeline, listed, onset)
    patches = {commit.sha: Patch(commit) for commit in history.commits}
    comparison = Comparison(timeline, trouble, list(patches.values()))
    known = dict.fromkeys([*timeline.lines_by_service, *trouble.services])
    suspects = []
    for commit in (each for each in history.commits if each.diff):
        patch, shipment = patches[commit.sha], shipped.get(commit.sha)
        relevance, reasons = comparison.relevance(patch)
        services = [name for name in known if any(_is_of(path, name) for path in patch.paths)]
        score = relevance
        if touched := [name for name in services if name in trouble.services]:
            relevance += 0.5
            score += 1
            reasons.append(f"it changes {', '.join(touched)}")
        follows = not shipment and deploy_follows(commit, services, timeline, listed, onset)
        if shipment:
            when = shipment.time
            score += 2 if when is None or onset - when < _RECENT_SECONDS else 0.5
            reasons.append(shipment.how)
            if patch.text and when and trouble.first_sign and shipment.service in trouble.services:
                # What went out after the first sign did not start it.
                timely = -60 <= trouble.first_sign - when <= _SOON_SECONDS
                relevance += 0.5 * timely
                score += 1 if timely else -2 if when > trouble.first_sign else 0
        elif follows:
            score += 1
            reasons.append(
                "its service was deployed after it, but nothing shows that this commit was included"
            )
        else:
            reasons.append("nothing shows that it was deployed, so it is only a suspect")
        age = onset - commit.time
        is_late = age < 0 or bool(shipment and shipment.time and shipment.time > onset + 60)
        score += -5 if is_late else 1 / (1 + age / 86400)
        shown = comparison.key_lines(patch)
        suspects.append(
            Suspect(
                commit,
                relevance,
                score,
                bool(shipment),
                shipment.time if shipment and shipment.service else None,
                follows,
                is_late,
                services,
                reasons,
                shown,
                patch.lines,
                comparison.gist(patch),
            )
        )
    return sorted(suspects, key=lambda suspect: -suspect.score)


def _is_of(path: str, service: str) -> bool:
    """Whether a file is this service's: `tax/main.go` is of `taxservice`."""
    folders = PurePosixPath(path).parts[:-1]
    return mentions(path, service) or any(name_stems(folder) == name_stems(service) for folder in folders)
