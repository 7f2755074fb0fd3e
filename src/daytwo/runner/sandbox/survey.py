"""Finds what a visible folder holds that a candidate must not see: copies of daytwo, and earlier runs."""

import contextlib
import functools
import os
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from daytwo.errors import UsageError
from daytwo.record import folder

MOST_FOLDERS = 200_000
# Large, and no installer puts a Python package there.
BARREN = frozenset(
    {"node_modules", ".git", "__pycache__", "include", "man", "locale", "terminfo", "zoneinfo"}
)
BARREN_SYSTEM = frozenset({"/usr/share", "/usr/lib/jvm", "/usr/lib/modules", "/usr/lib/firmware"})
DISTRIBUTION = re.compile(r"daytwo(-\d.*|\.egg-info)")
# What stays visible of a source checkout. Its docs, tests, examples and history all hold answers.
CHECKOUT_KEEPS = frozenset({"src", "pyproject.toml", "LICENSE"})


@dataclass
class Findings:
    packages: set[Path] = field(default_factory=set)
    """Each is replaced by the client-only copy."""
    hidden: set[Path] = field(default_factory=set)

    def add(self, other: "Findings") -> None:
        self.packages |= other.packages
        self.hidden |= other.hidden


def survey(tree: Path) -> Findings:
    found = Findings()
    waiting, seen = [tree], 0
    while waiting:
        if (seen := seen + 1) > MOST_FOLDERS:
            raise UsageError(
                f"{tree} holds more than {MOST_FOLDERS:,} folders, too many to search for earlier runs. "
                "Start daytwo from your agent's own folder, and --mount only what it needs."
            )
        with contextlib.suppress(OSError):
            waiting += _look_into(waiting.pop(), found)
    return found


survey_once = functools.cache(survey)
"""For installed software, which does not change during a run."""


def _look_into(place: Path, found: Findings) -> list[Path]:
    """Notes what `place` gives away, and returns the folders in it that need a look of their own."""
    with os.scandir(place) as listing:
        entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in listing}
    if (folder.RUN in entries and folder.EPISODES in entries) or (
        folder.HEADER in entries and folder.LEDGER in entries
    ):
        found.hidden.add(place)
        return []
    if place.name == "daytwo" and "__init__.py" in entries:
        found.packages.add(place)
        return []
    hidden = {name for name in entries if DISTRIBUTION.fullmatch(name)}
    if "pyproject.toml" in entries and _is_checkout(place):
        hidden |= {name for name in entries if _is_ours(place / name)}
    found.hidden.update(place / name for name in hidden)
    inner = [name for name, is_folder in entries.items() if is_folder and name not in hidden | BARREN]
    if place.name in ("site-packages", "dist-packages"):
        inner = [name for name in inner if name == "daytwo"]
    elif "os.py" in entries:
        inner = [name for name in inner if name.endswith("-packages")]
    return [place / name for name in inner if f"{place}/{name}" not in BARREN_SYSTEM]


def _is_checkout(place: Path) -> bool:
    if not os.path.isdir(place / "src" / "daytwo"):
        return False
    try:
        project = tomllib.loads((place / "pyproject.toml").read_text(encoding="utf-8-sig"))
    except ValueError:
        return True
    return bool(project.get("project", {}).get("name") == "daytwo")


def _is_ours(entry: Path) -> bool:
    """Whether this entry at the top of a checkout is the project's own, not the user's."""
    if entry.name in CHECKOUT_KEEPS or os.path.exists(entry / "pyvenv.cfg"):
        return False
    project = (
        "tests",
        "docs",
        "examples",
        "benchmarks",
        "results",
        "dist",
        "build",
        "README.md",
        "CHANGELOG.md",
    )
    return entry.name in project or (entry.name.startswith(".") and entry.name != ".env")
