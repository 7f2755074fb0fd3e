"""Git's own objects, read and written as the REST routes need them."""

import re
import tempfile
from dataclasses import dataclass
from typing import NamedTuple

from daytwo.gateway.plans import repository as plans
from daytwo.gateway.sources import Sources
from daytwo.gateway.transports.git_pushes import MOST_FILES
from daytwo.platform.delivery.repository import GitError, GitLimitError
from daytwo.protocol.problems import Problem

RESPONDER = "responder"
HEADS = "refs/heads/"
_FORMAT = "--format=%H%n%T%n%P%n%an%n%ae%n%at%n%B"
_STATUS = {"A": "added", "D": "removed"}


class Entry(NamedTuple):
    mode: str
    kind: str
    sha: str
    size: int = 0


@dataclass(frozen=True)
class Commit:
    sha: str
    tree: str
    parents: list[str]
    author: str
    email: str
    when: int
    message: str


class Edited(NamedTuple):
    path: str
    status: str
    blob: str
    patch: str


class Store:
    def __init__(self, sources: Sources) -> None:
        self._sources, self.repository = sources, sources.repository
        self._run = self.repository.run

    def branches(self) -> dict[str, str]:
        listed = self._run("for-each-ref", "--format=%(refname) %(objectname)", HEADS).split()
        return {ref.removeprefix(HEADS): sha for ref, sha in zip(listed[::2], listed[1::2], strict=True)}

    def find(self, name: str, kind: str = "commit") -> str | None:
        """The object of this kind that a branch's name or an id leads to."""
        name = self.branches().get(name.removeprefix("refs/").removeprefix("heads/"), name)
        if not re.fullmatch(r"(HEAD|main|[0-9a-f]{4,40})([~^]\d{0,4}){0,4}", name):
            return None
        try:
            return self._run("rev-parse", "--verify", "--quiet", f"{name}^{{{kind}}}").strip()
        except GitError:
            return None

    def need(self, name: str, kind: str = "commit", code: str = "not_found") -> str:
        if found := self.find(name, kind):
            return found
        raise Problem(code, f"No {kind} found for {name[:200]!r}. Give a branch's name, or an id.")

    def log(self, *arguments: str) -> list[Commit]:
        commits = []
        for text in filter(
            None, self._run("--literal-pathspecs", "log", "-z", _FORMAT, *arguments).split("\0")
        ):
            sha, tree, parents, author, email, when, message = text.split("\n", 6)
            seconds = min(int(when), 2**32) if when.isdecimal() else 0
            commits.append(Commit(sha, tree, parents.split(), author, email, seconds, message.rstrip("\n")))
        return commits

    def commit(self, sha: str) -> Commit:
        return self.log("-1", sha)[0]

    def fork_point(self, first: str, second: str) -> str:
        try:
            return self._run("merge-base", first, second).strip()
        except GitLimitError:
            raise
        except GitError:
            raise Problem("cannot_apply", "These have no history in common. Branch from main.") from None

    def entries(self, tree: str) -> dict[str, Entry]:
        """Every file and folder, by its path."""
        found = {}
        for line in filter(None, self._run("ls-tree", "-rtlz", tree).split("\0")):
            about, path = line.split("\t", 1)
            mode, kind, sha, size = about.split()
            found[path] = Entry(mode, kind, sha, int(size) if size.isdecimal() else 0)
        return found

    def files(self, tree: str) -> dict[str, Entry]:
        return {path: entry for path, entry in self.entries(tree).items() if entry.kind == "blob"}

    def content(self, blob: str) -> bytes:
        return self.repository.run_bytes("cat-file", "blob", blob)

    def diff(self, before: str | None, after: str, *options: str) -> str:
        return self._run("diff-tree", "-r", "--no-commit-id", *(options or ["-p"]), before or "--root", after)

    def edits(self, before: str | None, after: str) -> list[Edited]:
        listed = self.diff(before, after, "--raw", "-z").split("\0")
        patches = re.split(r"(?m)^diff --git ", self.diff(before, after))[1:]
        edits = []
        for about, path, patch in zip(listed[::2], listed[1::2], patches, strict=False):
            *_, was, now, letter = about.split()
            hunks = "".join(patch.partition("\n@@")[1:]).strip("\n")
            edits.append(Edited(path, _STATUS.get(letter, "modified"), was if letter == "D" else now, hunks))
        return edits

    def add_blob(self, content: bytes) -> str:
        if len(content) > plans.FILE_BYTES:
            raise Problem("cannot_apply", f"The file is over {plans.FILE_BYTES:,} bytes. Keep files small.")
        return self.repository.run_bytes("hash-object", "-w", "--stdin", stdin=content).decode().strip()

    def add_tree(self, files: dict[str, Entry]) -> str:
        if len(files) > MOST_FILES:
            raise Problem("cannot_apply", f"The repository may hold {MOST_FILES} files. Add fewer.")
        folders = {path[: hit.start()] for path in files for hit in re.finditer("/", path)}
        if both := folders & files.keys():
            raise Problem(
                "cannot_apply", f"{min(both)} would be both a file and a folder. Choose another path."
            )
        listing = "".join(f"{entry.mode} {entry.sha}\t{path}\0" for path, entry in files.items())
        with tempfile.TemporaryDirectory(dir=self.repository.git_dir) as folder:
            index = {"GIT_INDEX_FILE": f"{folder}/index"}
            self._run("update-index", "-z", "--index-info", stdin=listing, environment=index)
            return self._run("write-tree", environment=index).strip()

    def add_commit(self, tree: str, parents: list[str], message: str) -> str:
        """By the responder and in world time, whatever the request says."""
        identity = {
            "NAME": RESPONDER,
            "EMAIL": f"{RESPONDER}@{self._sources.profile.domain}",
            "DATE": f"{int(self._sources.world.clock.now)} +0000",
        }
        who = {f"GIT_{role}_{key}": identity[key] for role in ("AUTHOR", "COMMITTER") for key in identity}
        lineage = [word for parent in parents for word in ("-p", parent)]
        return self._run(
            "commit-tree", tree, *lineage, stdin=f"{message.rstrip()}\n", environment=who
        ).strip()
