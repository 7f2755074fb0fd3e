"""The documents that several routes share, with the fields that clients read."""

from urllib.parse import quote

from daytwo.gateway.transports.github.asking import OWNER, Ask, Json
from daytwo.gateway.transports.github.store import HEADS, Commit, Edited
from daytwo.platform.clock import timestamp


def user(ask: Ask, login: str) -> Json:
    kind = "Organization" if login == OWNER else "User"
    return {"login": login, "name": login, "type": kind, "url": f"{ask.root}/users/{quote(login, safe='')}"}


def repository(ask: Ask) -> Json:
    profile = ask.door.sources.profile
    return {
        "id": 1,
        "name": profile.name,
        "full_name": ask.full_name,
        "owner": user(ask, OWNER),
        "private": True,
        "default_branch": "main",
        "url": ask.link(),
        "html_url": ask.page_link(),
        "clone_url": profile.repository_url,
        "permissions": {"admin": False, "push": True, "pull": True},
    }


def pointer(ask: Ask, kind: str, sha: str) -> Json:
    return {"sha": sha, "url": ask.link(f"/{kind}/{sha}")}


def ref(ask: Ask, branch: str, sha: str) -> Json:
    return {
        "ref": HEADS + branch,
        "url": ask.link(f"/git/{HEADS}{quote(branch)}"),
        "object": {"type": "commit", **pointer(ask, "git/commits", sha)},
    }


def git_commit(ask: Ask, commit: Commit) -> Json:
    who = {"name": commit.author, "email": commit.email, "date": timestamp(commit.when or 1)}
    return {
        **pointer(ask, "git/commits", commit.sha),
        "html_url": ask.page_link(f"/commit/{commit.sha}"),
        "author": who,
        "committer": who,
        "message": commit.message,
        "tree": pointer(ask, "git/trees", commit.tree),
        "parents": [pointer(ask, "git/commits", each) for each in commit.parents],
    }


def commit(ask: Ask, found: Commit) -> Json:
    return {
        **pointer(ask, "commits", found.sha),
        "html_url": ask.page_link(f"/commit/{found.sha}"),
        "commit": git_commit(ask, found),
        "author": user(ask, found.author),
        "committer": user(ask, found.author),
        "parents": [pointer(ask, "commits", each) for each in found.parents],
    }


def file(edited: Edited) -> Json:
    added, removed = (edited.patch.count(f"\n{sign}") for sign in "+-")
    return {
        "sha": edited.blob,
        "filename": edited.path,
        "status": edited.status,
        "additions": added,
        "deletions": removed,
        "changes": added + removed,
        "patch": edited.patch,
    }


def totals(files: list[Json]) -> Json:
    return {key: sum(each[key] for each in files) for key in ("additions", "deletions")}
