"""What kind of change a diff is, told from its own content and said in plain words."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import yaml


@dataclass(frozen=True)
class Topic:
    noun: str
    lines: str
    explains: list[str]
    within: str = ""
    unless: str = ""
    only: str = ""
    verb: str = ""
    guess: bool = False


@cache
def _topics() -> list[Topic]:
    entries = yaml.safe_load(files("daytwo.rca").joinpath("topics.yaml").read_text("utf-8"))
    return [Topic(**entry) for entry in entries]


def topics_of(hunks_by_path: Mapping[str, list[str]], changed: list[str]) -> dict[str, Topic]:
    """Each topic under its phrase. `changed` is the lines of the hunks that make a difference."""
    found: dict[str, Topic] = {}
    telling = set(changed)
    for path, hunks in hunks_by_path.items():
        lines = [line.lower() for line in hunks if line in telling]
        whole = "\n".join([path, *hunks]).lower()
        added = "\n".join(line for line in lines if line[0] == "+")
        for topic in _topics() if lines else ():
            signs = {line[0] for line in lines if re.search(topic.lines, line[1:])}
            verb = "changes" if len(signs) == 2 else "adds" if "+" in signs else "removes"
            if not signs or topic.only not in ("", verb) or not re.search(topic.within, whole):
                continue
            if topic.within and not topic.only and any(line[0] == " " for line in hunks):
                verb = "changes"  # The lines are only a part of the thing.
            if not (topic.unless and re.search(topic.unless, added)):
                found.setdefault(f"{topic.verb or verb} {topic.noun}", topic)
    return found
