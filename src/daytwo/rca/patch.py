"""The part of a commit that can affect production."""

import re
from functools import cached_property

from daytwo.rca import edits
from daytwo.rca.history import Commit
from daytwo.rca.packages import bumps_in, is_manifest
from daytwo.rca.terms import terms
from daytwo.rca.topics import Topic, topics_of

_NOT_RUN = re.compile(
    r"(?i)\.(?:md|rst)$|(?:^|/)(?:docs?|tests?|__tests__|\.github)/|(?:^|/)test_|[._](?:test|spec)\."
)
_CODE = re.compile(r"[-+]\s*+(?!#|//|/?\*|--).*\w")
_CALL = re.compile(r"\b([A-Za-z_]\w{5,})\(")
_LOG_CALL = re.compile(
    r"(?i).\s*(?:\w+\.)?_?(?:s?log|logger|logging|console)\.(?:info|warn|error|print|log)\w*\("
)
_VARIABLE_NAME = re.compile(r".\s*- name: [\"']?([\w.-]+)")
_VARIABLE_VALUE = re.compile(r"(?<=^[-+])(\s*)value(?=:)")
_MOST_LINES = 600


def _named(hunks: list[str]) -> list[str]:
    """A manifest gives a variable's name on one line and its value on the next."""
    lines, name = [], "value"
    for line in hunks:
        if found := _VARIABLE_NAME.match(line):
            name = found[1]
        elif line[0] == "@":
            name = "value"
        lines.append(_VARIABLE_VALUE.sub(rf"\g<1>{name}", line[:300]))
    return lines


def _only_rewords_logs(hunks: list[str]) -> bool:
    """Whether every changed line is part of a call that writes to the log."""
    depth, count = 0, 0
    for line in hunks:
        is_logging = line[0] != "@" and (depth > 0 or bool(_LOG_CALL.match(line)))
        if _CODE.match(line):
            if not is_logging:
                return False
            count += 1
        depth = depth + line.count("(") - line.count(")") if is_logging else 0
    return count > 0


class Patch:
    def __init__(self, commit: Commit) -> None:
        self._hunks = changes = {
            path: _named(hunks[:_MOST_LINES])
            for path, hunks in commit.changes_by_path().items()
            if not _NOT_RUN.search(path)
        }
        lines = [line for hunks in changes.values() for line in hunks if line[0] in "+-@"][:_MOST_LINES]
        self.time = commit.time
        self.paths = list(changes)
        self.text = "\n".join([commit.subject, *changes, *lines]) if changes else ""
        # A line that only moved, or that a comment holds, changes nothing.
        moved = {line[1:].strip() for line in lines if line[0] == "-"}
        moved &= {line[1:].strip() for line in lines if line[0] == "+"}
        self.lines = [line for line in lines if _CODE.match(line) and line[1:].strip() not in moved][:200]
        removed, added = ("\n".join(line for line in self.lines if line[0] == sign) for sign in "-+")
        self.retuned = edits.retuned(self.lines)
        self.dropped_calls = set(_CALL.findall(removed)) - set(_CALL.findall(added))
        # A word that is there before and after says where the change is, but not that anything differs.
        self.kept = (terms(removed).keys() & terms(added).keys()) - terms("\n".join(self.retuned)).keys()
        self.bumps = bumps_in(changes)
        self.only_rewords_logs = bool(changes) and all(map(_only_rewords_logs, changes.values()))

    @cached_property
    def topics(self) -> dict[str, Topic]:
        from_code = {path: hunks for path, hunks in self._hunks.items() if not is_manifest(path)}
        return topics_of(from_code, self.lines)
