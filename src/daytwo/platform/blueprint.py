"""What a world is built from: the repository's files and history, images, nodes, secrets and data."""

import random
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from daytwo.platform.delivery.repository import Draft, Repository
from daytwo.platform.node.images import Images
from daytwo.platform.profile import Profile

DAY_S = 86_400
FOUNDING_DAYS = 20
"""How long before the oldest other commit the repository was begun."""
TextEdit = tuple[str, str, str]
"""A path, the text to replace and its replacement. Replacing "" appends."""


@dataclass(frozen=True)
class Commit:
    message: str
    author: str
    edits: tuple[TextEdit, ...]


@dataclass(frozen=True)
class Pipeline:
    """How images are built from the repository."""

    folder: str
    """It holds a folder for each service."""
    entry: str
    modules: frozenset[str]
    """All that the code may import."""
    runner: str
    """The module that runs the code in a pod. It is given `command`."""
    command: tuple[str, ...]


@dataclass(frozen=True)
class Past:
    """A commit of the history, as it was made."""

    commit: str
    files: dict[str, str]
    changed: dict[str, str]
    when: float


class Blueprint:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.images = Images(profile.registry)
        self.pipeline: Pipeline | None = None
        self.versions: dict[str, str] = {}
        """Of the images that the application starts with."""
        self.files: dict[str, str] = {}
        self.founding = [("", "Begin", "platform-team")]
        """The first commits: each adds the files whose paths start so, with its message and author."""
        self.history: list[tuple[float, Commit]] = []
        """Later ones, each with its age in days."""
        self.chores: list[Commit] = []
        """Spare commits that change nothing that runs."""
        self.nodes = {f"node-{letter}": 0 for letter in "abc"}
        """By name: how many GPUs it has."""
        self.pools: dict[str, str] = {}
        """By node: the pool that it is kept for. It has that as a label, and as a taint."""
        self.secrets: dict[str, dict[str, str]] = {}
        """By NAMESPACE/NAME, or by name alone in the main namespace."""
        self.data: list[str] = []
        """SQL that makes and fills the tables."""
        self.dashboards: dict[str, Any] = {}
        self.error_budget = 0.0
        """The share of a journey's attempts that may fail on a tick while all is well."""

    def render(self, template: Path, **values: object) -> str:
        return render(template, registry=self.profile.registry, **values)

    def add_folder(self, folder: Path) -> None:
        """Its files are templates, which know `registry` and `versions`."""
        for path in sorted(each for each in folder.rglob("*") if each.is_file()):
            self.files[str(path.relative_to(folder))] = self.render(path, versions=self.versions)

    def edit(self, path: str, old: str, new: str) -> None:
        self.files |= edited(self.files, [(path, old, new)])

    def write_history(self, repository: Repository, now: float, draw: random.Random) -> list[Past]:
        repository.create()
        days_ago = FOUNDING_DAYS + max((age for age, _ in self.history), default=0)
        drafts, states, files = list[Draft](), list[tuple[dict[str, str], dict[str, str]]](), dict[str, str]()

        def add(changed: dict[str, str], message: str, author: str, days_ago: float) -> None:
            changed = {path: text for path, text in changed.items() if files.get(path) != text}
            files.update(changed)
            drafts.append(Draft(changed, message, author, now - days_ago * DAY_S))
            states.append((dict(files), changed))

        for prefix, message, author in self.founding:
            days_ago -= draw.uniform(0.2, 0.8) * FOUNDING_DAYS / len(self.founding)
            add(
                {p: text for p, text in self.files.items() if p.startswith(prefix)}, message, author, days_ago
            )
        for days_ago, commit in sorted(self.history, key=lambda each: -each[0]):
            add(edited(self.files | files, commit.edits), commit.message, commit.author, days_ago)
        made = zip(repository.commit_all(drafts), states, drafts, strict=True)
        return [Past(commit, *state, draft.when) for commit, state, draft in made]


def render(template: Path, **values: object) -> str:
    environment = jinja2.Environment(
        undefined=jinja2.StrictUndefined, keep_trailing_newline=True, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(template.read_text()).render(**values)


def edited(files: Mapping[str, str], edits: Iterable[TextEdit]) -> dict[str, str]:
    """The files that these edits change, as they leave them."""
    changed: dict[str, str] = {}
    for path, old, new in edits:
        text = changed.get(path, files.get(path, ""))
        if old and text.count(old) != 1:
            raise ValueError(f"{old!r} occurs {text.count(old)} times in {path}, not once")
        changed[path] = text.replace(old, new) if old else text + new
    return changed
