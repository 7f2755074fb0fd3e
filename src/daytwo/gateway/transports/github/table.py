"""Which handler answers which route."""

import re
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from daytwo.gateway.transports.door import Door
from daytwo.gateway.transports.github import branching, browsing, contents, git_objects
from daytwo.gateway.transports.github.asking import Ask
from daytwo.gateway.transports.github.checks import Checks
from daytwo.gateway.transports.github.discussion import Discussion
from daytwo.gateway.transports.github.merging import Merging
from daytwo.gateway.transports.github.pulls import Pulls
from daytwo.gateway.transports.github.store import Store

Handler = Callable[[Ask], Awaitable[Any]]


class Route(NamedTuple):
    method: str
    path: re.Pattern[str]
    handler: Handler
    source: str | None
    """`git` where the reply can show a fact about the world."""


def table(door: Door, store: Store) -> list[Route]:
    merging = Merging(door, store)
    pulls, checks = Pulls(merging), Checks(merging)
    talk = Discussion(pulls, merging)
    # The repository's address names no owner, so any is right.
    repo = rf"/repos/[\w.-]+/(?i:{re.escape(door.sources.profile.name)})"
    pull, issue = (rf"{repo}/{kind}/(?P<number>[0-9]{{1,9}})" for kind in ("pulls", "issues"))
    ref, commit = f"{repo}/git/refs?/heads/(?P<branch>.+)", f"{repo}/commits/(?P<ref>.+)"
    rows: list[tuple[str, str, Handler]] = [
        ("GET", "/user", browsing.user),
        ("GET", r"/(?:users|orgs)/(?P<login>[\w.-]+)", browsing.user),
        ("GET", r"/(?:user|(?:users|orgs)/[\w.-]+)/repos", browsing.repositories),
        ("GET", repo, browsing.repository),
        ("GET", f"{repo}/branches", browsing.branches),
        ("GET", f"{repo}/branches/(?P<branch>.+)", browsing.branch),
        ("GET", f"{repo}/commits", browsing.commits),
        ("GET", f"{commit}/check-runs", checks.runs),
        ("GET", f"{commit}/status", checks.combined),
        ("GET", f"{commit}/statuses", checks.statuses),
        ("GET", f"{repo}/statuses/(?P<ref>.+)", checks.statuses),
        ("GET", commit, browsing.commit),
        ("GET", rf"{repo}/compare/(?P<base>.+?)\.\.\.(?P<head>.+)", browsing.compare),
        ("GET", f"{repo}/readme", contents.get),
        ("GET", f"{repo}/contents(?P<path>/.*)?", contents.get),
        ("PUT", f"{repo}/contents(?P<path>/.+)", contents.put),
        ("DELETE", f"{repo}/contents(?P<path>/.+)", contents.delete),
        ("GET", ref, branching.get),
        ("GET", f"{repo}/git/(?:matching-)?refs(?:/(?P<prefix>.*))?", branching.matching),
        ("POST", f"{repo}/git/refs", branching.create),
        ("PATCH", ref, branching.update),
        ("DELETE", ref, branching.delete),
        ("GET", f"{repo}/git/blobs/(?P<sha>.+)", git_objects.blob),
        ("POST", f"{repo}/git/blobs", git_objects.create_blob),
        ("GET", f"{repo}/git/trees/(?P<sha>.+)", git_objects.tree),
        ("POST", f"{repo}/git/trees", git_objects.create_tree),
        ("GET", f"{repo}/git/commits/(?P<sha>.+)", git_objects.commit),
        ("POST", f"{repo}/git/commits", git_objects.create_commit),
        ("GET", f"{repo}/pulls", pulls.listing),
        ("POST", f"{repo}/pulls", pulls.create),
        ("GET", pull, pulls.get),
        ("PATCH", pull, pulls.update),
        ("GET", f"{pull}/files", pulls.files),
        ("GET", f"{pull}/commits", pulls.commits),
        ("GET", f"{pull}/merge", pulls.is_merged),
        ("PUT", f"{pull}/merge", pulls.merge),
        ("GET", f"{pull}/reviews", talk.reviews),
        ("POST", f"{pull}/reviews", talk.review),
        ("POST", f"{pull}/requested_reviewers", talk.request_review),
        ("GET", f"{issue}/comments", talk.comments),
        ("POST", f"{issue}/comments", talk.comment),
        ("POST", f"{issue}/labels", talk.label),
    ]
    hearsay = (browsing.user, talk.reviews, talk.comments)
    return [
        Route(
            method, re.compile(path), handler, "git" if method == "GET" and handler not in hearsay else None
        )
        for method, path, handler in rows
    ]
