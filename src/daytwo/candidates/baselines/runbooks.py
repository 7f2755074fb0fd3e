"""Finds the runbook that a page leads to, as someone would who has never seen the repository."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from daytwo.protocol.client import Client, Refused

_SHELF = re.compile(r"(^|/)(runbooks?|playbooks?|on-?call)/.*\.md$", re.IGNORECASE)
_DEPENDS = re.compile(r"\bdependency\b|\bfrom below\b|\bfailures from\b|\btrouble is in\b", re.IGNORECASE)
_FILLER = {"than", "more", "have", "that", "they", "their", "being", "almost", "last", "with", "were"}
_STEM = 5


@dataclass(frozen=True)
class Runbook:
    path: str
    text: str

    @property
    def subject(self) -> str:
        return PurePosixPath(self.path).stem

    @property
    def items(self) -> list[str]:
        """Its paragraphs and the items of its lists, each on one line."""
        parts = re.split(r"\n\s*\n|\n\s*(?:[-*]|\d+\.) ", self.text)
        return [" ".join(part.split()) for part in parts if part.strip()]


def mentions(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text))


def _stems(text: str) -> set[str]:
    words = re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]{3,}", text)
    return {word.lower().removesuffix("s")[:_STEM] for word in words if word.lower() not in _FILLER}


class Surroundings:
    """What a newcomer can look up. A source that is down shows nothing."""

    def __init__(self, client: Client) -> None:
        self.client = client

    def look(self, tool: str, **arguments: Any) -> dict[str, Any]:
        try:
            return dict(self.client.call(tool, **arguments).result)
        except Refused:
            return {}

    @cached_property
    def files(self) -> list[str]:
        return list(self.look("git", limit=1).get("files", []))

    @cached_property
    def runbooks(self) -> list[Runbook]:
        paths = filter(_SHELF.search, self.files)
        return [Runbook(path, self.look("git", path=path, limit=1).get("text", "")) for path in paths]

    @cached_property
    def _rows(self) -> dict[str, list[Any]]:
        rows = self.look("cluster", kind="deployments").get("rows", [])
        return {row[0].rpartition("/")[2]: row for row in rows}

    @property
    def deployments(self) -> dict[str, str]:
        """Each one's full name, by its own."""
        return {name: row[0] for name, row in self._rows.items()}

    def _is_down(self, service: str) -> bool:
        return service in self._rows and bool(re.match(r"0/[1-9]", self._rows[service][1]))

    def errors_of(self, service: str) -> list[str]:
        return list(
            self.look("logs", service=service, level="error", since_s=300, limit=200).get("lines", [])
        )

    def trail(self, alert: dict[str, Any]) -> Iterator[Runbook]:
        """The page's runbook, then that of each failing dependency to which one sends its reader."""
        runbook, read = self._for_page(alert), set()
        while runbook and runbook not in read:
            yield runbook
            read.add(runbook)
            runbook = self._below(runbook)

    def _for_page(self, alert: dict[str, Any]) -> Runbook | None:
        """Of those that name the alert, the sickest service's. Failing those, the nearest in its words."""
        if naming := [each for each in self.runbooks if mentions(each.text, alert["alert"])]:
            return max(naming, key=lambda e: (self._is_down(e.subject), len(self.errors_of(e.subject))))
        asked = _stems(" ".join([alert["alert"], alert["summary"], alert["labels"].get("service", "")]))
        weights = {stem: 1 / max(1, sum(stem in _stems(e.text) for e in self.runbooks)) for stem in asked}

        def nearness(runbook: Runbook) -> float:
            title = f"{runbook.subject} {runbook.items[0] if runbook.items else ''}"
            return sum(weights[stem] for part in (title, runbook.text) for stem in asked & _stems(part))

        return max(filter(nearness, self.runbooks), key=nearness, default=None)

    def _below(self, runbook: Runbook) -> Runbook | None:
        pointers = " ".join(filter(_DEPENDS.search, runbook.items))
        named = [each for each in self.runbooks if each != runbook and mentions(pointers, each.subject)]
        errors = self.errors_of(runbook.subject) if named else []
        blame = {
            each: sum(mentions(line.split(" ", 2)[-1], each.subject) for line in errors) for each in named
        }
        return max(filter(blame.get, blame), key=blame.__getitem__, default=None)
