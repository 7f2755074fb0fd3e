"""Logs that give each record several lines of fields: journalctl's export and verbose, and gcloud's YAML."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import yaml

from daytwo.rca.logs.lines import LineReader

_MOST_LINES = 2000


@dataclass(frozen=True)
class Paragraphs:
    opening: re.Pattern[str]
    boundary: re.Pattern[str]
    """Matches between two records. What follows it on its line belongs to the second."""
    fields: Callable[[list[str]], Any]


def _journal_fields(lines: list[str]) -> dict[str, str]:
    return {name: value for name, _, value in (line.partition("=") for line in lines)}


def _verbose_fields(lines: list[str]) -> dict[str, str]:
    fields, name = {"time": lines[0]}, "time"
    for line in lines[1:]:
        if named := re.match(r"    (\w+)=", line):
            name = named[1]
            fields[name] = line[named.end() :]
        else:
            fields[name] += "\n" + line[len(name) + 5 :]
    return fields


def _yaml_fields(lines: list[str]) -> Any:
    text = "\n".join(lines)
    try:
        # gcloud writes no aliases, and a few of them can stand for gigabytes.
        if not any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text, yaml.BaseLoader)):
            return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        pass
    return None


_KINDS = (
    Paragraphs(re.compile(r"__CURSOR=|__REALTIME_TIMESTAMP=\d+\n"), re.compile("$"), _journal_fields),
    Paragraphs(re.compile(r"(?:-- .*\n)?.{20,50} \[s=\w+;i="), re.compile(r"(?=\w)"), _verbose_fields),
    Paragraphs(re.compile(r"(?:---\n)?(?:[\w ].*\n){0,60}?logName: "), re.compile("---$"), _yaml_fields),
)


def find_paragraphs(head: str) -> Paragraphs | None:
    return next((kind for kind in _KINDS if kind.opening.match(head)), None)


def read_paragraphs(kind: Paragraphs, text: Iterable[str], lines: LineReader) -> None:
    held: list[str] = []
    start = 1

    def read_held() -> None:
        if held and isinstance(fields := kind.fields(held), dict):
            lines.fields(start, fields)
        else:
            for number, line in enumerate(held, start):
                lines.text(number, line)

    for number, line in enumerate(text, 1):
        if boundary := kind.boundary.match(line):
            read_held()
            held, start = ([line], number) if line[boundary.end() :] else ([], number + 1)
        elif len(held) >= _MOST_LINES:
            read_held()
            held, start = [line], number
        else:
            held.append(line)
    read_held()
