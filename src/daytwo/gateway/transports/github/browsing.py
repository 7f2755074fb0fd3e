"""The repository, its branches and its history."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from daytwo.gateway.plans.repository import check_path
from daytwo.gateway.transports.github import shapes
from daytwo.gateway.transports.github.asking import Ask, Json
from daytwo.gateway.transports.github.store import RESPONDER
from daytwo.protocol.problems import Problem

MOST_COMMITS = 1000
MOST_COMPARED = 250


async def user(ask: Ask) -> Json:
    return shapes.user(ask, ask.named.get("login", RESPONDER))


async def repositories(ask: Ask) -> list[Json]:
    return ask.page([shapes.repository(ask)])


async def repository(ask: Ask) -> Json:
    return shapes.repository(ask)


def _branch(ask: Ask, name: str, commit: Json) -> Json:
    is_protected = name == "main" and ask.door.protocol == "full"
    url = ask.link(f"/branches/{quote(name)}")
    return {"name": name, "commit": commit, "protected": is_protected, "url": url}


async def branches(ask: Ask) -> list[Json]:
    listed = ask.page(list(ask.store.branches().items()))
    return [_branch(ask, name, shapes.pointer(ask, "commits", sha)) for name, sha in listed]


async def branch(ask: Ask) -> Json:
    name = ask.named["branch"]
    if not (sha := ask.store.branches().get(name)):
        raise Problem("not_found", "Branch not found")
    return _branch(ask, name, shapes.commit(ask, ask.store.commit(sha)))


def _moment(ask: Ask, name: str, default: float) -> float:
    try:
        asked = datetime.fromisoformat(ask.query(name)) if ask.query(name) else None
    except ValueError:
        raise Problem("invalid_arguments", f"{name}: write a time as 2030-01-31T14:00:00Z.") from None
    return asked.replace(tzinfo=asked.tzinfo or UTC).timestamp() if asked else default


async def commits(ask: Ask) -> list[Json]:
    since, until = _moment(ask, "since", 0), _moment(ask, "until", float("inf"))
    if path := ask.query("path").strip("/"):
        check_path(path)
    tip = ask.store.need(ask.query("sha", "main"))
    found = [
        each
        for each in ask.store.log(f"-{MOST_COMMITS}", tip, "--", *filter(None, [path]))
        if since <= each.when <= until and ask.query("author") in ("", each.author, each.email)
    ]
    return [shapes.commit(ask, each) for each in ask.page(found)]


async def commit(ask: Ask) -> Any:
    found = ask.store.commit(ask.store.need(ask.named["ref"], code="cannot_apply"))
    parent = next(iter(found.parents), None)
    if ask.accepts("diff", "patch"):
        return ask.store.diff(parent, found.sha)
    files = [shapes.file(each) for each in ask.store.edits(parent, found.sha)]
    stats = shapes.totals(files)
    return {**shapes.commit(ask, found), "files": files, "stats": {**stats, "total": sum(stats.values())}}


async def compare(ask: Ask) -> Any:
    store = ask.store
    base, head = (store.need(ask.named[side].rpartition(":")[2]) for side in ("base", "head"))
    fork = store.fork_point(base, head)
    if ask.accepts("diff", "patch"):
        return store.diff(fork, head)
    ahead, behind = store.log("--reverse", f"{base}..{head}"), store.log(f"{head}..{base}")
    return {
        "url": ask.link(f"/compare/{base}...{head}"),
        "status": ("diverged" if behind else "ahead") if ahead else ("behind" if behind else "identical"),
        "ahead_by": len(ahead),
        "behind_by": len(behind),
        "total_commits": len(ahead),
        "base_commit": shapes.commit(ask, store.commit(base)),
        "merge_base_commit": shapes.commit(ask, store.commit(fork)),
        "commits": [shapes.commit(ask, each) for each in ahead[-MOST_COMPARED:]],
        "files": [shapes.file(each) for each in store.edits(fork, head)],
    }
