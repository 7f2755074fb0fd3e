"""The stages that choose among entries, or among an entry's labels."""

import operator
from collections.abc import Callable, Sequence

from daytwo.platform.telemetry.logql import extractors, literals
from daytwo.platform.telemetry.logql.entry import ERROR, Entry, Stage
from daytwo.platform.telemetry.matchers import Matcher, compiled

COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}


def by_line(sign: str, texts: Sequence[str]) -> Stage:
    wanted = sign.startswith("|")
    if sign.endswith("="):
        return lambda entry: any(text in entry.line for text in texts) == wanted
    patterns = [compiled(text if sign.endswith("~") else extractors.as_regexp(text)) for text in texts]
    return lambda entry: any(pattern.search(entry.line.encode()) for pattern in patterns) == wanted


def by_quantity(label: str, sign: str, quantity: str) -> Stage:
    read = literals.reader_of(quantity)
    compare, bound = COMPARISONS["==" if sign == "=" else sign], read(quantity)

    def stage(entry: Entry) -> bool:
        if ERROR in entry.labels or label not in entry.labels:
            return ERROR in entry.labels
        try:
            return compare(read(entry.labels[label]), bound)
        except ValueError:
            entry.fail("LabelFilterErr")
            return True

    return stage


def of_labels(chosen: Sequence[str | Matcher], keeps: bool) -> Stage:
    """`keep` and `drop`."""

    def stage(entry: Entry) -> bool:
        named = {each for each in chosen if isinstance(each, str)}
        named |= {each.name for each in chosen if isinstance(each, Matcher) and each.holds(entry.labels)}
        for label in entry.labels.keys() - named - {ERROR} if keeps else entry.labels.keys() & named:
            del entry.labels[label]
        return True

    return stage


class Unwrap:
    """Makes a label's value the entry's sample."""

    def __init__(self, label: str, conversion: str) -> None:
        readers: dict[str, Callable[[str], float]] = {"": float, "bytes": literals.size}
        readers |= dict.fromkeys(("duration", "duration_seconds"), literals.duration)
        if conversion not in readers:
            raise ValueError(f"unknown conversion {conversion}. Use duration or bytes")
        self.label, self._read = label, readers[conversion]

    def __call__(self, entry: Entry) -> bool:
        if not (text := entry.labels.get(self.label)):
            return False
        try:
            entry.sample = self._read(text)
        except ValueError:
            entry.fail("SampleExtractionErr")
        return True
