"""The text of `kubectl describe` as an outline: each line holds the lines indented below it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from daytwo.rca.cluster.notation import stated

_ENTRY = re.compile(r"([^:]{1,200}):(?:\s+(.*))?$")


@dataclass
class Outline:
    line: int = 0
    text: str = ""
    key: str = ""
    value: str = ""
    below: list["Outline"] = field(default_factory=list)

    def __getitem__(self, key: str) -> "Outline":
        return next((each for each in self.below if each.key == key), Outline())

    def __contains__(self, key: str) -> bool:
        return bool(self[key].line)

    def every(self, key: str) -> list["Outline"]:
        return [each for each in self.below if each.key == key]

    @property
    def lines(self) -> list["Outline"]:
        """All below it, at any depth."""
        return [line for each in self.below for line in (each, *each.lines)]

    @property
    def whole(self) -> str:
        """Its value, with the lines that continue it."""
        return " ".join([self.value, *(each.text for each in self.lines)]).strip()

    def rows(self) -> list[tuple[int, dict[str, str]]]:
        """The table below it, such as Conditions or Events, with the line of each row."""
        lines = [each for each in self.lines if each.text.strip("- \t")]
        header = re.split(r"\s+", lines[0].text) if lines else []
        return [
            (
                each.line,
                dict(zip(header, re.split(r"\s{2,}|\t", each.text, maxsplit=len(header) - 1), strict=False)),
            )
            for each in lines[1:]
        ]


def outline_of(lines: Iterable[tuple[int, str]]) -> Outline:
    root = Outline()
    open_lines = [(-1, root)]
    for number, line in lines:
        if not (text := line.strip()):
            continue
        indent = len(line.expandtabs()) - len(line.expandtabs().lstrip())
        entry = _ENTRY.match(text)
        item = Outline(number, text, *((entry[1], stated(entry[2] or "")) if entry else ()))
        while open_lines[-1][0] >= indent:
            open_lines.pop()
        open_lines[-1][1].below.append(item)
        if len(open_lines) < 20:
            open_lines.append((indent, item))
    return root
