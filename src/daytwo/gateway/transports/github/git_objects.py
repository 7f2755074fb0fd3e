"""Blobs, trees and commits, from which a client builds a commit of several files."""

import base64
from typing import Any, Literal

from pydantic import Field

from daytwo.gateway.plans.repository import check_path
from daytwo.gateway.transports.git_pushes import MOST_FILES
from daytwo.gateway.transports.github import shapes
from daytwo.gateway.transports.github.asking import Ask, Fields, Json, Reply
from daytwo.gateway.transports.github.store import Entry
from daytwo.protocol.problems import Problem

MOST_TEXT = 65_536


class NewBlob(Fields):
    content: str
    encoding: Literal["utf-8", "base64"] = "utf-8"


class TreeEntry(Fields):
    path: str = Field(max_length=1000)
    mode: Literal["100644", "100755", "040000"] = "100644"
    sha: str | None = None
    content: str | None = None


class NewTree(Fields):
    tree: list[TreeEntry] = Field(max_length=MOST_FILES)
    base_tree: str | None = None


class NewCommit(Fields):
    message: str = Field(min_length=1, max_length=MOST_TEXT)
    tree: str
    parents: list[str] = Field(default=[], max_length=10)


def decoded(content: str) -> bytes:
    try:
        return base64.b64decode("".join(content.split()), validate=True)
    except ValueError:
        raise Problem("invalid_arguments", "content is not valid Base64") from None


def add_blob(ask: Ask, content: bytes) -> str:
    blob = ask.store.add_blob(content)
    ask.wrote(content.decode(errors="replace"))
    return blob


def with_content(ask: Ask, about: Json, blob: str) -> Any:
    content = ask.store.content(blob)
    text = content.decode(errors="replace")
    if ask.accepts("raw"):
        return text
    about = {**about, "size": len(content), "encoding": "base64"}
    return Reply({**about, "content": base64.encodebytes(content).decode()}, 200, {**about, "content": text})


async def blob(ask: Ask) -> Any:
    sha = ask.store.need(ask.named["sha"], "blob")
    return with_content(ask, shapes.pointer(ask, "git/blobs", sha), sha)


async def create_blob(ask: Ask) -> Reply:
    sent = ask.fields(NewBlob)
    sha = add_blob(ask, decoded(sent.content) if sent.encoding == "base64" else sent.content.encode())
    return Reply(shapes.pointer(ask, "git/blobs", sha), 201)


def _tree(ask: Ask, sha: str, is_deep: bool) -> Json:
    entries = [
        {"path": path, "mode": entry.mode, "type": entry.kind, "size": entry.size}
        | shapes.pointer(ask, f"git/{entry.kind}s", entry.sha)
        for path, entry in ask.store.entries(sha).items()
        if is_deep or "/" not in path
    ]
    return {**shapes.pointer(ask, "git/trees", sha), "tree": entries, "truncated": False}


async def tree(ask: Ask) -> Json:
    return _tree(ask, ask.store.need(ask.named["sha"], "tree"), bool(ask.query("recursive")))


async def create_tree(ask: Ask) -> Reply:
    sent, store = ask.fields(NewTree), ask.store
    files = store.files(store.need(sent.base_tree, "tree", "cannot_apply")) if sent.base_tree else {}
    for entry in sent.tree:
        check_path(entry.path)
        files = {path: each for path, each in files.items() if not f"{path}/".startswith(f"{entry.path}/")}
        if entry.mode == "040000" and entry.sha:
            inner = store.files(store.need(entry.sha, "tree", "cannot_apply"))
            files |= {f"{entry.path}/{path}": each for path, each in inner.items()}
        elif entry.sha:
            files[entry.path] = Entry(entry.mode, "blob", store.need(entry.sha, "blob", "cannot_apply"))
        elif entry.content is not None and entry.mode != "040000":
            files[entry.path] = Entry(entry.mode, "blob", add_blob(ask, entry.content.encode()))
        elif "sha" not in entry.model_fields_set:
            raise Problem("invalid_arguments", f"{entry.path}: give its content or its sha; null deletes it.")
        if len(files) > MOST_FILES:
            break
    ask.wrote(*(part for entry in sent.tree for part in entry.path.split("/")))
    return Reply(_tree(ask, store.add_tree(files), is_deep=False), 201)


async def commit(ask: Ask) -> Json:
    return shapes.git_commit(ask, ask.store.commit(ask.store.need(ask.named["sha"])))


async def create_commit(ask: Ask) -> Reply:
    sent, store = ask.fields(NewCommit), ask.store
    parents = [store.need(each, code="cannot_apply") for each in sent.parents]
    ask.wrote(sent.message)
    sha = store.add_commit(store.need(sent.tree, "tree", "cannot_apply"), parents, sent.message)
    return Reply(shapes.git_commit(ask, store.commit(sha)), 201)
