"""The part of LogQL that is supported: a stream selector, then line filters."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from daytwo.candidates.adapters.telemetry import QueryError

_STRING = r'"(?:[^"\\]|\\.)*"|`[^`]*`'
_MATCHER = re.compile(rf"\s*(\w+)\s*(=~|!~|!=|=)\s*({_STRING})\s*(?:,|(?=\}}))")
_FILTER = re.compile(rf"\s*(\|=|\|~|!=|!~)\s*((?:{_STRING})(?:\s*or\s*(?:{_STRING}))*)")
SUPPORTED = 'Use a stream selector and line filters, as {app="api"} |= "error" != "probe" |~ "(?i)timeout".'


@dataclass(frozen=True)
class Condition:
    pattern: re.Pattern[str]
    wanted: bool
    literal: str | None
    """The one text that must be there, if the condition is that plain."""


@dataclass(frozen=True)
class Query:
    labels: list[tuple[str, Condition]]
    filters: list[Condition]

    def selects(self, labels: Mapping[str, str]) -> bool:
        return all(
            bool(test.pattern.fullmatch(labels.get(name, ""))) == test.wanted for name, test in self.labels
        )

    def keeps(self, line: str) -> bool:
        return all(bool(test.pattern.search(line)) == test.wanted for test in self.filters)


def parse(text: str) -> Query:
    text = text.strip()
    query, at = Query([], []), 1
    while text.startswith("{") and (match := _MATCHER.match(text, at)):
        query.labels.append((match[1], _condition(match[2], match[3])))
        at = match.end()
    if not (query.labels and text[at:].lstrip().startswith("}")):
        raise QueryError(
            f"the query must start with a stream selector; metric queries are not supported. {SUPPORTED}"
        )
    at = text.index("}", at) + 1
    while match := _FILTER.match(text, at):
        query.filters.append(_condition(match[1], match[2]))
        at = match.end()
    if rest := text[at:].strip():
        raise QueryError(f"{rest[:80]!r} is not supported. {SUPPORTED}")
    return query


def _condition(operator: str, strings: str) -> Condition:
    try:
        values = [one[1:-1] if one[0] == "`" else json.loads(one) for one in re.findall(_STRING, strings)]
        pattern = re.compile("|".join(values if "~" in operator else map(re.escape, values)))
    except (ValueError, re.error) as error:
        raise QueryError(f"cannot read {strings}: {error}. Backticks take a pattern as it is.") from error
    plain = operator in ("=", "|=") and len(values) == 1
    return Condition(pattern, not operator.startswith("!"), values[0] if plain else None)
