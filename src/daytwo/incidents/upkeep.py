"""Innocent commits under `apps/`, so that a commit's place in the history does not give it away."""

import random

from daytwo.incidents.incident import FILES
from daytwo.world.desired import documents

Commit = tuple[str, str, tuple[str, str, str]]
"""A message, an author, and the edit."""


def innocent_commits(draw: random.Random) -> tuple[list[Commit], list[Commit]]:
    """Some for before the incident's own commits, and some for after. None restarts a pod."""
    known = documents("upkeep", (FILES / "upkeep.yaml").read_text())
    commits = [(each["message"], each["author"], (each["path"], each["old"], each["new"])) for each in known]
    draw.shuffle(commits)
    return commits[: draw.randint(1, 2)], commits[-draw.randint(1, 3) :]
