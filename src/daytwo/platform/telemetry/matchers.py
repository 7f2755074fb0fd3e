"""Label matchers, as Loki and Alertmanager read them."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any


class PatternError(Exception):
    pass


def compiled(pattern: str) -> Any:
    """By RE2, which has Go's syntax, and takes linear time whatever a candidate writes."""
    import re2  # Here, so that a world starts without it.

    options = re2.Options()
    options.log_errors, options.max_mem = False, 1 << 20
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        raise PatternError(f"error parsing regexp: {error.args[0].decode(errors='replace')}") from None


@dataclass(frozen=True)
class Matcher:
    name: str
    operator: str
    """=, !=, =~ or !~."""
    value: str
    _pattern: Any = field(default=None, init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.is_regex:
            object.__setattr__(self, "_pattern", compiled(self.value))

    def __str__(self) -> str:
        return f"{self.name}{self.operator}{json.dumps(self.value, ensure_ascii=False)}"

    @property
    def is_regex(self) -> bool:
        return self.operator.endswith("~")

    @property
    def is_equal(self) -> bool:
        return self.operator.startswith("=")

    def holds(self, labels: Mapping[str, str]) -> bool:
        value = labels.get(self.name, "")
        found = self._pattern.fullmatch(value) is not None if self.is_regex else value == self.value
        return found == self.is_equal


def all_hold(matchers: Iterable[Matcher], labels: Mapping[str, str]) -> bool:
    return all(matcher.holds(labels) for matcher in matchers)
