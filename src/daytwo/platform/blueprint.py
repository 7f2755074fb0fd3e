"""What a world is built from: the repository's files and history, images, nodes, secrets and data."""

import random
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from daytwo.platform.delivery.repository import Repository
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


class Blueprint:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.images = Images(profile.registry)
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
        self.secrets: dict[str, dict[str, str]] = {}
        """Those of the main namespace, by name."""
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

    def write_history(self, repository: Repository, now: float, draw: random.Random) -> None:
        repository.create()
        days_ago = FOUNDING_DAYS + max((age for age, _ in self.history), default=0)
        for prefix, message, author in self.founding:
            days_ago -= draw.uniform(0.2, 0.8) * FOUNDING_DAYS / len(self.founding)
            added = {path: text for path, text in self.files.items() if path.startswith(prefix)}
            repository.commit(added, message, author, now - days_ago * DAY_S)
        files = dict(self.files)
        for days_ago, commit in sorted(self.history, key=lambda each: -each[0]):
            files |= (changed := edited(files, commit.edits))
            repository.commit(changed, commit.message, commit.author, now - days_ago * DAY_S)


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
