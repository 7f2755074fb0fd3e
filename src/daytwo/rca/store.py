"""Organisations, projects, issues and usage records, in one SQLite file."""

import os
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

from daytwo.errors import UsageError
from daytwo.rca.issues import Issue

VERSION = 1
_APPLICATION_ID = 0x44325243


class BudgetReached(Exception):
    """An organisation has spent its cap for the month."""


@dataclass(frozen=True)
class Organisation:
    name: str
    monthly_cap_usd: float | None
    spent_this_month_usd: float
    projects: list[str]


@dataclass(frozen=True)
class StoredIssue:
    id: int
    organisation: str
    project: str
    status: str
    times_seen: int
    first_seen: str
    last_seen: str
    issue: Issue


@dataclass(frozen=True)
class UsageRecord:
    organisation: str
    project: str
    at: str
    provider: str
    model: str
    input_tokens: int
    output_tokens: int
    cost_usd: float | None


def default_path() -> Path:
    if path := os.environ.get("DAYTWO_RCA_DB"):
        return Path(path)
    folder = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_DATA_HOME")
    return Path(folder or Path.home() / ".local" / "share") / "daytwo" / "rca.db"


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@contextmanager
def open_store(path: Path | None = None, *, create: bool = True) -> Iterator["Store"]:
    """With `create` off, a missing file reads as an empty store and is not made."""
    path = path or default_path()
    try:
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(
            f"cannot make the folder of {path}: {error.strerror}. Choose another with --db."
        ) from None
    try:
        where = path if create or path.exists() else ":memory:"
        with closing(sqlite3.connect(where, timeout=30, isolation_level=None)) as connection:
            yield Store(connection, path)
    except sqlite3.DatabaseError as error:
        raise UsageError(
            f"cannot use {path} as the issue database: {error}. Choose another with --db."
        ) from None


@contextmanager
def _transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


class Store:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._db, self.path = connection, path
        connection.execute("PRAGMA foreign_keys = ON")
        if not self._pragma("user_version"):
            self._create()
        if self._pragma("application_id") != _APPLICATION_ID:
            raise UsageError(f"{path} is another program's database. Choose another file with --db.")
        if self._pragma("user_version") > VERSION:
            raise UsageError(f"{path} was written by a newer daytwo. Upgrade daytwo to open it.")

    def _pragma(self, name: str) -> int:
        return int(self._db.execute(f"PRAGMA {name}").fetchone()[0])

    def _create(self) -> None:
        with _transaction(self._db):
            if self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
                return
            for statement in files("daytwo.rca").joinpath("schema.sql").read_text("utf-8").split(";\n"):
                self._db.execute(statement)
            self._db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            self._db.execute(f"PRAGMA user_version = {VERSION}")

    def _organisation_id(self, name: str) -> int:
        self._db.execute(
            "INSERT OR IGNORE INTO organisations (name, created_at) VALUES (?, ?)", (name, _now())
        )
        return int(self._db.execute("SELECT id FROM organisations WHERE name = ?", (name,)).fetchone()[0])

    def project(self, organisation: str, name: str) -> "Project":
        """The project of this name, made on first use along with its organisation."""
        with _transaction(self._db):
            key = (self._organisation_id(organisation), name)
            self._db.execute(
                "INSERT OR IGNORE INTO projects (organisation_id, name, created_at) VALUES (?, ?, ?)",
                (*key, _now()),
            )
            row = self._db.execute(
                "SELECT id FROM projects WHERE organisation_id = ? AND name = ?", key
            ).fetchone()
        return Project(self, self._db, row[0], organisation, name)

    def set_monthly_cap(self, organisation: str, usd: float | None) -> None:
        row = (usd, self._organisation_id(organisation))
        self._db.execute("UPDATE organisations SET monthly_cap_usd = ? WHERE id = ?", row)

    def delete_organisation(self, name: str) -> None:
        """With its projects, issues and usage records."""
        self._db.execute("DELETE FROM organisations WHERE name = ?", (name,))

    def close_issue(self, issue_id: int) -> None:
        if not self._db.execute("UPDATE issues SET status = 'closed' WHERE id = ?", (issue_id,)).rowcount:
            raise UsageError(f"there is no issue {issue_id}. `daytwo rca issues` lists them.")

    def organisations(self) -> list[Organisation]:
        found = []
        for name, cap in self._db.execute(
            "SELECT name, monthly_cap_usd FROM organisations ORDER BY id"
        ).fetchall():
            spent = sum(each.cost_usd or 0.0 for each in self.usage(name) if each.at[:7] == _now()[:7])
            rows = self._db.execute(
                "SELECT project FROM project_names WHERE organisation = ? ORDER BY 1", (name,)
            )
            found.append(Organisation(name, cap, spent, [project for (project,) in rows]))
        return found

    def issues(
        self, organisation: str | None = None, project: str | None = None, status: str | None = None
    ) -> list[StoredIssue]:
        """Oldest first. A filter that is None matches everything."""
        rows = self._db.execute(
            "SELECT id, organisation, project, status, times_seen, first_seen, last_seen, body "
            "FROM issues JOIN project_names USING (project_id) "
            "WHERE organisation = coalesce(?, organisation) "
            "AND project = coalesce(?, project) AND status = coalesce(?, status) ORDER BY id",
            (organisation, project, status),
        )
        return [StoredIssue(*row[:7], Issue.model_validate_json(row[7])) for row in rows]  # type: ignore[call-arg]

    def usage(self, organisation: str | None = None) -> list[UsageRecord]:
        rows = self._db.execute(
            "SELECT organisation, project, at, provider, model, input_tokens, output_tokens, cost_usd "
            "FROM usage_records JOIN project_names USING (project_id) "
            "WHERE organisation = coalesce(?, organisation) ORDER BY id",
            (organisation,),
        )
        return [UsageRecord(*row) for row in rows]


@dataclass(frozen=True)
class Project:
    _store: Store
    _db: sqlite3.Connection
    _id: int
    organisation: str
    name: str

    def require_budget(self) -> None:
        [own] = [each for each in self._store.organisations() if each.name == self.organisation]
        if own.monthly_cap_usd is not None and own.spent_this_month_usd >= own.monthly_cap_usd:
            raise BudgetReached(
                f"{own.name} has spent ${own.spent_this_month_usd:.4f} "
                f"of its monthly cap of ${own.monthly_cap_usd:g}"
            )

    def record_usage(
        self, provider: str, model: str, input_tokens: int, output_tokens: int, cost_usd: float | None
    ) -> None:
        row = (self._id, _now(), provider, model, input_tokens, output_tokens, cost_usd)
        self._db.execute("INSERT INTO usage_records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)

    def file_issues(self, issues: Sequence[Issue]) -> list[StoredIssue]:
        """Open each issue, or update the open one that it repeats."""
        ids = []
        with _transaction(self._db):
            earlier = self._store.issues(self.organisation, self.name, "open")
            for issue in issues:
                body, now = issue.model_dump_json(), _now()
                if same := next((each for each in earlier if _repeats(issue, each.issue)), None):
                    earlier.remove(same)
                    update = (
                        "UPDATE issues SET times_seen = times_seen + 1, last_seen = ?, body = ? WHERE id = ?"
                    )
                    self._db.execute(update, (now, body, same.id))
                    ids.append(same.id)
                else:
                    insert = "INSERT INTO issues VALUES (NULL, ?, 'open', 1, ?, ?, ?)"
                    ids.append(self._db.execute(insert, (self._id, now, now, body)).lastrowid or 0)
            stored = {each.id: each for each in self._store.issues(self.organisation, self.name, "open")}
        return [stored[issue_id] for issue_id in ids]


def _repeats(new: Issue, old: Issue) -> bool:
    """The same component, and the same lines or commit or words: a model's wording varies."""
    if new.component.lower() != old.component.lower():
        return False
    new_patterns, old_patterns = ([each.pattern for each in issue.evidence] for issue in (new, old))
    if new_patterns and old_patterns:
        return new_patterns[0] in old_patterns or old_patterns[0] in new_patterns
    new_words, old_words = (set(issue.root_cause.lower().split()) for issue in (new, old))
    alike = len(new_words & old_words) >= 0.5 * len(new_words | old_words)
    return alike or bool(set(new.linked_commits) & set(old.linked_commits))
