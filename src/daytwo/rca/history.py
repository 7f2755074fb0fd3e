"""Commits, and reading them from a git repository."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from daytwo.errors import UsageError

_LOOK_BACK_SECONDS = 30 * 86400
_MOST_COMMITS = 200
_DIFF_BYTES = 200_000
_FILE_HEADER = re.compile(r'^(?:\+\+\+ "?b/|--- "?a/)(.+?)"?\t?$', re.MULTILINE)
_SECRET_FILE = re.compile(
    r"(?:^|/)(?:\.env[\w.]*|id_[a-z\d]+|[^/]*secrets?\.\w+|credentials)$|\.(?:pem|key|p12|jks)$"
)


@dataclass(frozen=True)
class Commit:
    sha: str
    time: float
    message: str
    diff: str
    parents: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()

    @property
    def subject(self) -> str:
        return self.message.strip().partition("\n")[0]

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(_FILE_HEADER.findall(self.diff)))

    def changes_by_path(self) -> dict[str, list[str]]:
        """Each file's hunks. Of a file that holds secrets, only the name is given."""
        changes: dict[str, list[str]] = {}
        lines: list[str] = []
        for line in self.diff.split("\n"):
            if header := _FILE_HEADER.match(line):
                lines = changes.setdefault(header[1], [])
                lines = [] if _SECRET_FILE.search(header[1]) else lines
            elif line[:1] in ("+", "-", " ", "@") and not line.endswith(" /dev/null"):
                lines.append(line)
        return changes


@dataclass(frozen=True)
class History:
    """Newest first. `shipped` is the commits that the user says were deployed, when they say."""

    commits: tuple[Commit, ...] = ()
    shipped: frozenset[str] | None = None
    notes: tuple[str, ...] = ()


class Repository:
    def __init__(self, folder: Path, deployed: str | None = None) -> None:
        self._folder, self._range = folder, None
        if not folder.is_dir() or self._git("rev-parse", "--verify", "-q", "HEAD") is None:
            raise UsageError(f"{folder} is not a git repository with commits. Point --repo at a checkout.")
        if deployed is not None:
            good, dots, bad = deployed.partition("..")
            if not (good and dots) or bad.startswith("."):
                raise UsageError(f"--deployed takes GOOD..BAD, such as v1.4.0..v1.5.0, not {deployed!r}.")
            self._range = f"{self._resolve(good)}..{self._resolve(bad or 'HEAD')}"

    def _resolve(self, name: str) -> str:
        sha = self._git("rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{commit}}")
        if sha is None:
            raise UsageError(f"{self._folder} has no commit {name!r}. Fetch it, or correct --deployed.")
        return sha.strip()

    def _git(self, *arguments: str, limit: int = 20_000_000) -> str | None:
        settings = [
            "-c",
            "core.quotePath=false",
            "-c",
            "log.showSignature=false",
            "-c",
            "core.fsmonitor=false",
        ]
        environment = {
            name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")
        }
        try:
            process = subprocess.Popen(
                ["git", "-C", str(self._folder), *settings, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=environment,
            )
        except FileNotFoundError:
            raise UsageError("--repo needs git, which is not on PATH. Install it.") from None
        with process:
            assert process.stdout
            output = process.stdout.read(limit)
            if len(output) == limit:
                process.kill()
                output = output.rpartition(b"\n")[0]
            elif process.wait():
                return None
        return output.decode("utf-8", "replace").replace("\r\n", "\n")

    def history(self, start: float | None, end: float | None) -> History:
        """What was deployed or, when that is unknown, the month of commits up to the end of the logs."""
        which = [self._range] if self._range else ["HEAD"]
        if not self._range and start and end:
            which += [f"--since=@{int(start - _LOOK_BACK_SECONDS)}", f"--until=@{int(end)}"]
        listing = self._git(
            "log", "-z", f"-{_MOST_COMMITS + 1}", "--format=%H%n%ct%n%P%n%D%n%B", *which, "--"
        )
        entries = [entry for entry in (listing or "").split("\0") if entry.count("\n") >= 4]
        commits = tuple(map(self._commit, entries[:_MOST_COMMITS]))
        notes = []
        if len(entries) > _MOST_COMMITS:
            notes.append(
                f"only the newest {_MOST_COMMITS} commits were considered; narrow them with --deployed"
            )
        if not entries:
            where = "--deployed" if self._range else "the 30 days up to the end of the logs"
            notes.append(f"{self._folder} has no commits in {where}")
        return History(
            commits, frozenset(each.sha for each in commits) if self._range else None, tuple(notes)
        )

    def _commit(self, entry: str) -> Commit:
        sha, time, parents, names, message = entry.split("\n", 4)
        plain = ["--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/", "--dst-prefix=b/"]
        diff = self._git("diff-tree", "-p", "--root", "--no-commit-id", *plain, sha, limit=_DIFF_BYTES)
        tags = tuple(re.findall(r"tag: (?:refs/tags/)?([^,]+)", names))
        return Commit(sha, float(time), message.strip(), diff or "", tuple(parents.split()), tags)
