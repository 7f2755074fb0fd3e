"""The bare git repository that holds the desired state."""

import contextlib
import resource
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

MAIN = "refs/heads/main"
CPU_SECONDS = 3
"""For one command. A small push can hold trees and files that unfold without end."""


class GitError(Exception):
    pass


class GitLimitError(GitError):
    pass


class Draft(NamedTuple):
    edits: Mapping[str, str | None]
    message: str
    author: str
    when: float


class Repository:
    def __init__(self, git: Path, git_dir: Path, domain: str) -> None:
        self.git, self.git_dir, self._domain = git, git_dir, domain
        self._files: dict[str, dict[str, str]] = {}

    def run_bytes(
        self, *arguments: str, stdin: bytes = b"", environment: Mapping[str, str] | None = None
    ) -> bytes:
        with subprocess.Popen(
            [self.git, f"--git-dir={self.git_dir}", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={"GIT_CONFIG_NOSYSTEM": "1", "HOME": str(self.git_dir), "TZ": "UTC", **(environment or {})},
        ) as git:
            with contextlib.suppress(OSError, ValueError):  # It has ended, or has a lower limit already.
                resource.prlimit(git.pid, resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
            printed, complaint = git.communicate(stdin)
        if git.returncode == -signal.SIGKILL:
            raise GitLimitError(f"it took over {CPU_SECONDS} s of processor time")
        if git.returncode:
            raise GitError((complaint or printed).decode(errors="replace").strip())
        return printed

    def run(self, *arguments: str, stdin: str = "", environment: Mapping[str, str] | None = None) -> str:
        """What git printed. Raises GitError."""
        return self.run_bytes(*arguments, stdin=stdin.encode(), environment=environment).decode(
            errors="replace"
        )

    def create(self) -> None:
        self.run("init", "--quiet", "--bare", "--initial-branch=main", "--template=")
        with (self.git_dir / "config").open("a") as config:
            config.write(
                "[core]\nlogAllRefUpdates = always\nfsync = none\n[gc]\nauto = 0\n"
                f"[user]\nname = platform\nemail = platform@{self._domain}\n"
            )

    def head(self) -> str:
        loose = self.git_dir / MAIN
        return (loose.read_text() if loose.exists() else self.run("rev-parse", MAIN)).strip()

    def files(self, revision: str | None = None) -> dict[str, str]:
        revision = revision or self.head()
        if revision in self._files:
            return dict(self._files[revision])
        entries = [line.split("\t", 1) for line in self.run("ls-tree", "-rz", revision).split("\0") if line]
        blobs = {path: about.split()[2] for about, path in entries if about.split()[1] == "blob"}
        stream = self.run_bytes(
            "cat-file", "--batch", stdin="".join(f"{b}\n" for b in blobs.values()).encode()
        )
        files, offset = {}, 0
        for path in blobs:
            start = stream.index(b"\n", offset) + 1
            size = int(stream[offset:start].split()[2])
            files[path], offset = stream[start : start + size].decode(errors="replace"), start + size + 1
        if len(revision) == 40:
            self._files[revision] = files
        return dict(files)

    def commit(
        self,
        edits: Mapping[str, str | None],
        message: str,
        author: str,
        when: float,
        parent: str | None = None,
        ref: str = MAIN,
    ) -> str:
        """Commits whole files on top of `parent` (by default main); None deletes one. Returns the commit."""
        return self.commit_all([Draft(edits, message, author, when)], parent, ref)[0]

    def commit_all(self, drafts: Sequence[Draft], parent: str | None = None, ref: str = MAIN) -> list[str]:
        """One on top of the other, with one run of git."""
        stream = bytearray()
        for mark, (edits, message, author, when) in enumerate(drafts, 1):
            identity = f"{author} <{author}@{self._domain}> {int(when)} +0000"
            stream += f"commit {ref}\nmark :{mark}\nauthor {identity}\ncommitter {identity}\n".encode()
            stream += _data(message)
            if mark == 1 and (parent or (self.git_dir / MAIN).exists()):
                stream += f"from {parent or self.head()}\n".encode()
            for path, text in edits.items():
                quoted = '"' + "".join(f"\\{byte:03o}" for byte in path.encode()) + '"'
                stream += (
                    f"D {quoted}\n".encode()
                    if text is None
                    else f"M 644 inline {quoted}\n".encode() + _data(text)
                )
            stream += f"\nget-mark :{mark}\n".encode()
        force = [] if ref == MAIN else ["--force"]
        return self.run_bytes("fast-import", "--quiet", *force, stdin=bytes(stream)).decode().split()


def _data(text: str) -> bytes:
    content = text.encode()
    return f"data {len(content)}\n".encode() + content + b"\n"
