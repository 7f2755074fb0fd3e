"""The stages that rewrite a line or a label."""

import re

from daytwo.platform.telemetry.logql.entry import Entry, Stage
from daytwo.platform.telemetry.logql.templates import Term, Value

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def _rendered(template: Term, entry: Entry) -> Value | None:
    try:
        return template(entry)
    except (TypeError, ValueError, AttributeError, OverflowError, IndexError):  # An argument's type is wrong.
        entry.fail("TemplateFormatErr")
        return None


def of_line(template: Term) -> Stage:
    def stage(entry: Entry) -> bool:
        if value := _rendered(template, entry):
            entry.line, entry.line_pieces = value
        return True

    return stage


def of_label(label: str, template: Term) -> Stage:
    def stage(entry: Entry) -> bool:
        if value := _rendered(template, entry):
            entry.write(label, *value)
        return True

    return stage


def rename(label: str, source: str) -> Stage:
    def stage(entry: Entry) -> bool:
        if source in entry.labels:
            pieces = entry.pieces_of(source)
            entry.write(label, entry.labels.pop(source), pieces)
        return True

    return stage


def decolorize(entry: Entry) -> bool:
    if "\x1b" in entry.line:
        entry.line_pieces = frozenset(text for each in entry.pieces_of_line() for text in _COLOUR.split(each))
        entry.line = _COLOUR.sub("", entry.line)
    return True
