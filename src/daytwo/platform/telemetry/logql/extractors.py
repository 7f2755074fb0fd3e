"""The stages that take labels out of a line: json, logfmt, regexp and pattern."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from daytwo.platform.telemetry.logql.entry import Entry, Stage
from daytwo.platform.telemetry.matchers import compiled

_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_]")
_PAIR = re.compile(r'([^\s="]++)(?:=(?:"((?>(?:[^"\\]|\\.)*))"|([^\s"]*+)))?(?!\S)|\S++')
_STEP = re.compile(r'(?:^|\.)([A-Za-z_][\w-]*)|\[([0-9]+)\]|\["([^"]*)"\]')
_CAPTURE = re.compile(r"<([A-Za-z_][A-Za-z0-9_]*)>")


class _Number(str):
    """As the line spelt it."""


_JSON = json.JSONDecoder(parse_int=_Number, parse_float=_Number, parse_constant=_Number)


def _label(key: str) -> str:
    name = key if key.isascii() and key.isidentifier() else _NOT_IN_A_NAME.sub("_", key.strip())
    return f"_{name}" if name[:1].isdigit() else name


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(key)}:{_nested(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(_nested, value))}]"
    # JSON can spell half a character, which nothing can encode.
    return value.encode(errors="replace").decode() if isinstance(value, str) else json.dumps(value)


def _nested(value: Any) -> str:
    return json.dumps(value) if type(value) is str else _text(value)


def _flattened(document: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in document.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}_")
        elif value is not None and not isinstance(value, list) and prefix + key:
            yield _label(prefix + key), _text(value)


def _steps(path: str) -> list[str | int]:
    if not path or _STEP.sub("", path):
        raise ValueError(
            f'cannot parse expression [{path}]. Write it like request.headers["host"] or items[0]'
        )
    return [int(index) if index else name or quoted for name, index, quoted in _STEP.findall(path)]


def _at(value: Any, steps: list[Any]) -> str:
    for step in steps:
        if not isinstance(value, list if isinstance(step, int) else dict):
            return ""
        try:
            value = value[step]
        except LookupError:
            return ""
    return "" if value is None else _text(value)


def from_json(wanted: Mapping[str, str]) -> Stage:
    """`wanted` gives a path for each label. With none, every field is taken."""
    paths = {label: _steps(path) for label, path in wanted.items()}

    def stage(entry: Entry) -> bool:
        try:
            if not entry.line.lstrip().startswith("{"):
                raise ValueError
            document = _JSON.raw_decode(entry.line.lstrip())[0]
            for label, steps in paths.items():
                entry.extract(label, _at(document, steps), named_by_query=label != wanted[label])
            for label, value in () if paths else _flattened(document):
                entry.extract(label, value)
        except (ValueError, RecursionError):
            entry.fail("JSONParserErr")
        return True

    return stage


def _unquoted(text: str) -> str:
    if "\\" in text:
        with contextlib.suppress(ValueError):
            return _text(json.loads(f'"{text}"'))
    return text


def from_logfmt(wanted: Mapping[str, str], is_strict: bool, keeps_empty: bool) -> Stage:
    def stage(entry: Entry) -> bool:
        found: dict[str, str] = {}
        for key, quoted, bare in _PAIR.findall(entry.line):
            if not key and is_strict:
                entry.fail("LogfmtParserErr")
                break
            if key and (quoted or bare or keeps_empty):
                found.setdefault(key, bare or _unquoted(quoted))
        for label, key in wanted.items():
            entry.extract(label, found.get(key, ""), named_by_query=label != key)
        for key, value in () if wanted else found.items():
            entry.extract(_label(key), value)
        return True

    return stage


def from_regexp(expression: str) -> Stage:
    pattern = compiled(expression)
    if not pattern.groupindex:
        raise ValueError("at least one named capture must be supplied, as (?P<name>...)")

    def stage(entry: Entry) -> bool:
        if found := pattern.search(entry.line):
            for label, value in found.groupdict().items():
                entry.extract(_label(label), value or "", named_by_query=True)
        return True

    return stage


def _parts(pattern: str) -> tuple[str, list[tuple[str, str]]]:
    """The text before the first capture, and each capture with the text that ends it."""
    opening, *rest = _CAPTURE.split(pattern)
    if not all(rest[1:-1:2]):
        raise ValueError("found consecutive captures. Put text between them")
    return opening, list(zip(rest[::2], rest[1::2], strict=True))


def from_pattern(pattern: str) -> Stage:
    opening, captures = _parts(pattern)
    if all(label == "_" for label, _ in captures):
        raise ValueError("at least one capture is required, as <name>")

    def stage(entry: Entry) -> bool:
        rest = entry.line.removeprefix(opening)
        for label, ending in captures if entry.line.startswith(opening) else ():
            value, found, rest = rest.partition(ending) if ending else (rest, "", "")
            if label != "_":
                entry.extract(label, value, named_by_query=True)
            if not found:
                break
        return True

    return stage


def as_regexp(pattern: str) -> str:
    """For the filters `|>` and `!>`."""
    opening, captures = _parts(pattern)
    if any(label != "_" for label, _ in captures):
        raise ValueError("named captures are not allowed in a line filter. Use <_>")
    return f"(?s)^{'.*'.join(map(re.escape, [opening, *(ending for _, ending in captures)]))}$"
