"""Label matchers, as Loki and Alertmanager read them."""

import functools
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any


class PatternError(Exception):
    pass


@functools.lru_cache(maxsize=64)
def compiled(pattern: str) -> Any:
    """By RE2, which has Go's syntax, and takes linear time whatever a candidate writes."""
    import re2  # Here, so that a world starts without it.

    options = re2.Options()
    options.log_errors = False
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

    def __post_init__(self) -> None:
        if self.is_regex:
            compiled(self.value)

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
        found = compiled(self.value).fullmatch(value) is not None if self.is_regex else value == self.value
        return found == self.is_equal


def all_hold(matchers: Iterable[Matcher], labels: Mapping[str, str]) -> bool:
    return all(matcher.holds(labels) for matcher in matchers)
