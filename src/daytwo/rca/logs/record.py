"""One log record, and what is known about the file that it came from."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

UNKNOWN = "unknown"
NOT_UNDERSTOOD = (
    "its format was not understood: most lines show no time and no level, so only their words were searched. "
    "Export it as JSON lines, CSV or plain log lines"
)
NO_LEVELS = "no line states a level, so trouble was told by its words alone"
_SPELLINGS = {
    "trace": "trace trc verbose vrb finest finer silly v",
    "debug": "debug dbg debg dbug debu fine d debug1 debug2",
    "info": "info inf information informational log i",
    "notice": "notice note",
    "warning": "warning warn wrn w",
    "error": "error err erro eror severe fail failure e",
    "fatal": "fatal ftl fata critical crit panic dpanic alert emerg emergency f",
}
LEVELS = {word: level for level, words in _SPELLINGS.items() for word in words.split()}
LEVELS |= {spell(word): level for word, level in LEVELS.items() for spell in (str.upper, str.title)}
SYSLOG_LEVELS = ("fatal", "fatal", "fatal", "error", "warning", "notice", "info", "debug")
QUIET_LEVELS = frozenset({"trace", "debug", "info", "notice", UNKNOWN})
ERROR_LEVELS = frozenset({"error", "fatal"})


@dataclass(slots=True)
class Record:
    line: int
    time: float | None
    level: str
    service: str
    instance: str
    message: str
    status: int = 0
    """An HTTP status that a field or an access log states."""
    fields: dict[str, Any] | None = None
    """Every field of a structured record, flattened."""
    detail: list[str] | None = None
    """The lines that continue it, such as a stack trace."""
    cause: str = ""
    """The deepest exception in that trace."""


@dataclass
class FileSummary:
    name: str
    records: int = 0
    first: float | None = None
    last: float | None = None
    assumed_zone: str | None = None
    notes: Counter[str] = field(default_factory=Counter)
    """Whatever was assumed, cut or left out, and how often."""

    def cover(self, time: float) -> None:
        if self.last is None or time > self.last:
            self.last = time
        if self.first is None or time < self.first:
            self.first = time
