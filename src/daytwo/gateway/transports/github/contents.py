"""Files by their paths: read one or a folder, or commit a change to one."""

from typing import Any
from urllib.parse import quote

from pydantic import Field

from daytwo.gateway.plans.repository import check_path
from daytwo.gateway.transports.github import branching, git_objects, shapes
from daytwo.gateway.transports.github.asking import Ask, Fields, Json, Reply, refused
from daytwo.gateway.transports.github.store import HEADS, Entry
from daytwo.protocol.problems import Problem


class Removal(Fields):
    message: str = Field(min_length=1, max_length=git_objects.MOST_TEXT)
    sha: str | None = None
    branch: str | None = None


class NewContent(Removal):
    content: str


def _about(ask: Ask, commit: str, path: str, entry: Entry) -> Json:
    return {
        "type": "file" if entry.kind == "blob" else "dir",
        "name": path.rpartition("/")[2],
        "path": path,
        "sha": entry.sha,
        "size": entry.size,
        "url": ask.link(f"/contents/{quote(path)}?ref={commit}"),
        "html_url": ask.page_link(f"/{entry.kind}/{commit}/{quote(path)}"),
        "download_url": None,
    }


async def get(ask: Ask) -> Any:
    commit = ask.store.need(ask.query("ref", "main"))
    path, entries = (ask.named.get("path", "README.md") or "").strip("/"), ask.store.entries(commit)
    if path and path not in entries:
        raise Problem("not_found", "Not Found")
    if path and entries[path].kind == "blob":
        return git_objects.with_content(ask, _about(ask, commit, path, entries[path]), entries[path].sha)
    return [_about(ask, commit, *each) for each in entries.items() if each[0].rpartition("/")[0] == path]


async def put(ask: Ask) -> Reply:
    sent = ask.fields(NewContent)
    return await _commit(ask, sent, git_objects.decoded(sent.content))


async def delete(ask: Ask) -> Reply:
    return await _commit(ask, ask.fields(Removal), None)


async def _commit(ask: Ask, sent: Removal, content: bytes | None) -> Reply:
    store, path = ask.store, ask.named["path"].strip("/")
    branch = (sent.branch or "main").removeprefix(HEADS)
    check_path(path)
    if not (tip := store.branches().get(branch)):
        raise Problem("not_found", f"Branch {branch[:200]} not found")
    files = store.files(tip)
    if (old := files.pop(path, None)) is None and content is None:
        raise Problem("not_found", "Not Found")
    if old and not sent.sha:
        raise Problem("invalid_arguments", 'Invalid request. "sha" wasn\'t supplied, and the file exists.')
    if old and sent.sha != old.sha:
        raise refused(409, f"{path} does not match {str(sent.sha)[:40]}. Read it again.", "version_changed")
    if content is not None:
        blob = git_objects.add_blob(ask, content)
        files[path] = Entry(old.mode if old else "100644", "blob", blob, len(content))
    ask.wrote(sent.message, *path.split("/"))
    commit = store.add_commit(store.add_tree(files), [tip], sent.message)
    await branching.move(ask, branch, commit, protected_status=409)
    about = _about(ask, commit, path, files[path]) if path in files else None
    return Reply(
        {"content": about, "commit": shapes.git_commit(ask, store.commit(commit))}, 200 if old else 201
    )
