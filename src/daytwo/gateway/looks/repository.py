"""Looks at the desired-state repository."""

from typing import Any

from daytwo.errors import near_matches
from daytwo.gateway.plans import repository as plans
from daytwo.gateway.sources import Sources
from daytwo.platform.delivery.repository import Repository
from daytwo.protocol import looks
from daytwo.protocol.problems import Problem

_FORMAT = "--format=%x00%H%n%aI%n%an%n%s"


def _commits(repository: Repository, *arguments: str) -> list[dict[str, Any]]:
    commits = []
    for text in repository.run("--literal-pathspecs", "log", _FORMAT, "--name-only", *arguments).split("\0")[
        1:
    ]:
        commit, when, author, subject, *files = text.split("\n")
        files = list(filter(None, files))
        commits.append(
            {"commit": commit[:12], "time": when, "author": author, "subject": subject, "files": files}
        )
    return commits


async def git(sources: Sources, request: looks.Git) -> dict[str, Any]:
    repository = sources.repository
    revision = plans.resolve(repository, request.commit) if request.commit else repository.head()
    if request.path:
        path = request.path.removeprefix("file/")
        try:
            plans.check_path(path)
        except Problem as problem:
            raise sources.refusals.deny(problem, path) from None
        files = repository.files(revision)
        if path not in files:
            raise Problem("not_found", f"There is no file {path}. {near_matches(path, files)}")
        return {
            "path": path,
            "text": files[path],
            "commits": _commits(repository, f"-{request.limit}", revision, "--", path),
        }
    if request.commit:
        diff = repository.run("show", "--format=%b", "--diff-merges=first-parent", revision).strip()
        return {**_commits(repository, "-1", revision)[0], "diff": diff}
    commits = _commits(repository, f"-{request.limit}", revision)
    return {"head": revision[:12], "commits": commits, "files": sorted(repository.files(revision))}
