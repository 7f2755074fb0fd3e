"""Recent changes, known by their diffs. A commit's message is never read: it says only what was meant."""

import re
from dataclasses import dataclass
from typing import Any

from daytwo.candidates.reference.findings import Cause, Hypothesis, Quote, Remedy, cite
from daytwo.candidates.reference.session import Session
from daytwo.protocol.client import Reply

RELEASE = r"^\+\s+image: \S+/api:\S+"


@dataclass(frozen=True)
class Change:
    commit: str
    match: re.Match[str]
    quote: Quote


class History:
    def __init__(self, session: Session, commits: list[dict[str, Any]]) -> None:
        self._session, self._commits = session, commits
        self._diffs: dict[str, Reply] = {}

    def last(self, path: str, pattern: str, *, since: Change | None = None) -> Change | None:
        """The newest commit under `path` whose diff matches. One that adds a manifest is no change."""
        for commit in self._commits:
            name = commit["commit"]
            if since and name == since.commit:
                break
            if not any(file.startswith(path) for file in commit["files"]):
                continue
            if name not in self._diffs:
                self._diffs[name] = self._session.call("git", commit=name)
            reply = self._diffs[name]
            diff = reply.result["diff"]
            if "--- /dev/null\n+++ b/apps/" not in diff and (match := re.search(pattern, diff, re.MULTILINE)):
                return Change(name, match, cite(reply, match[0]))
        return None

    def release(self) -> Change | None:
        return self.last("apps/shop/api.yaml", RELEASE)


def blame(name: str, kind: str, target: str, change: Change | None, expect: str) -> Hypothesis:
    """The hypothesis that a change broke `target`, and so is to be reverted."""
    if change is None:
        return Hypothesis(name, Cause(kind, target), expect, blocker=f"No commit to {target} explains it.")
    revert = Remedy({"type": "git.revert", "commit": change.commit}, target, "Revert the revert.")
    return Hypothesis(name, Cause(kind, target, change.commit), expect, (revert,))


def edit(path: str, old: str, new: str, message: str, target: str, purpose: str = "fix") -> Remedy:
    action = {"type": "git.commit", "message": message, "edits": [{"path": path, "old": old, "new": new}]}
    return Remedy(action, target, "Revert the commit.", purpose)


def quotes(*changes: Change | None) -> list[Quote]:
    return [change.quote for change in changes if change]
