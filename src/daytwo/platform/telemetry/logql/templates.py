"""The part of Go's templates that `line_format` and `label_format` can use: fields, functions and `if`."""

import inspect
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from daytwo.platform.telemetry.logql import limits
from daytwo.platform.telemetry.logql.entry import Entry, Pieces, surviving

Value = tuple[Any, Pieces]
Term = Callable[[Entry], Value]
_NONE: Pieces = frozenset()
_ACTION = re.compile(r'\{\{(-\s)?((?:"(?>(?:[^"\\]|\\.)*)"|`[^`]*+`|[^"`])*?)(\s-)?\}\}')
_CONTROL = re.compile(r"(else\s+if|if|else|end|range|with|define|template|block)\b(.*)", re.DOTALL)
_VERB = re.compile(r"%(-?[0-9]{0,3}(?:\.[0-9]{1,3})?)([svdfq%])")


def _text(value: Any) -> str:
    return json.dumps(value) if isinstance(value, bool) else str(value)


def _check_length(characters: int) -> None:
    if characters > limits.FORMATTED_CHARACTERS:
        raise limits.LogQLError(f"a template gives over {limits.FORMATTED_CHARACTERS:,} characters")


def _replace(old: str, new: str, text: str, times: int = -1) -> str:
    _check_length(text.count(old) * len(new))
    return text.replace(old, new, times)


def _printf(form: str, *values: Any) -> str:
    left = iter(values)

    def spelt(verb: re.Match[str]) -> str:
        if verb[2] == "%":
            return "%"
        value = next(left, "")
        if verb[2] in "df":
            return f"%{verb[1]}{verb[2]}" % float(value)
        return f"%{verb[1]}s" % (json.dumps(value, ensure_ascii=False) if verb[2] == "q" else _text(value))

    return _VERB.sub(spelt, form)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("lower", "ToLower"), lambda text: text.lower()),
    **dict.fromkeys(("upper", "ToUpper"), lambda text: text.upper()),
    **dict.fromkeys(("trim", "TrimSpace"), lambda text: text.strip()),
    "title": lambda text: text.title(),
    "trimPrefix": lambda prefix, text: text.removeprefix(prefix),
    "trimSuffix": lambda suffix, text: text.removesuffix(suffix),
    "trunc": lambda length, text: text[:length] if length >= 0 else text[length:],
    "substr": lambda start, end, text: text[max(0, start) : end if end >= 0 else None],
    "replace": lambda old, new, text: _replace(old, new, text),
    "Replace": lambda text, old, new, times: _replace(old, new, text, times),
    "default": lambda otherwise, value: value or otherwise,
    "printf": _printf,
    "contains": lambda part, text: part in text,
    "hasPrefix": lambda prefix, text: text.startswith(prefix),
    "hasSuffix": lambda suffix, text: text.endswith(suffix),
    "eq": lambda value, *others: value in others,
    "ne": lambda value, other: value != other,
    "not": lambda value: not value,
    "and": lambda *values: next((each for each in values if not each), values[-1]),
    "or": lambda *values: next((each for each in values if each), values[-1]),
}
_VARIABLES: dict[str, Term] = {
    "__line__": lambda entry: (entry.line, entry.pieces_of_line()),
    "__timestamp__": lambda entry: (
        f"{datetime.fromtimestamp(entry.at_ns / 1e9, UTC):%Y-%m-%d %H:%M:%S.%f} +0000 UTC",
        _NONE,
    ),
}


@dataclass(frozen=True)
class Constant:
    value: Any

    def __call__(self, entry: Entry) -> Value:
        return self.value, _NONE


def field(label: str) -> Term:
    return lambda entry: (entry.labels.get(label, ""), entry.pieces_of(label))


def function(name: str) -> Term | str:
    """A name stays one until its arguments are known."""
    if name not in _FUNCTIONS and name not in _VARIABLES:
        raise limits.lacking(f'the template function "{name}"')
    return _VARIABLES.get(name, name)


def command(head: Term | str, given: Sequence[Term | str]) -> Term:
    arguments = [command(each, []) for each in given]
    if not isinstance(head, str):
        if arguments:
            raise ValueError("a template gives arguments to what is no function")
        return head
    apply = _FUNCTIONS[head]
    try:
        inspect.signature(apply).bind(*arguments)
    except TypeError:
        raise ValueError(f"wrong number of args for {head}") from None
    adds_text = any(isinstance(each, Constant) and isinstance(each.value, str) for each in arguments)

    def call(entry: Entry) -> Value:
        values = [each(entry) for each in arguments]
        result = apply(*(value for value, _ in values))
        _check_length(len(text := _text(result)))
        return result, surviving(_NONE.union(*(pieces for _, pieces in values)), text, not adds_text)

    return call


def _lexed(template: str) -> Iterator[tuple[str, str]]:
    """Each part's kind (`text`, `action` or a keyword) and its content."""
    at, trims = 0, False
    while (start := template.find("{{", at)) >= 0:
        if not (found := _ACTION.match(template, start)):
            raise ValueError("a template has an unclosed action")
        text = template[at:start].lstrip() if trims else template[at:start]
        yield "text", text.rstrip() if found[1] else text
        control = _CONTROL.match(found[2].strip())
        yield (" ".join(control[1].split()), control[2]) if control else ("action", found[2])
        at, trims = found.end(), bool(found[3])
    yield "text", template[at:].lstrip() if trims else template[at:]


def _joined(terms: list[Term]) -> Term:
    def join(entry: Entry) -> Value:
        values = [term(entry) for term in terms]
        _check_length(len(text := "".join(_text(value) for value, _ in values)))
        return text, _NONE.union(*(pieces for _, pieces in values))

    return join


def _block(parts: Iterator[tuple[str, str]], read: Callable[[str], Term]) -> tuple[Term, str, str]:
    """Up to the keyword that ends it, which is returned too."""
    terms: list[Term] = []
    for kind, content in parts:
        if kind in ("else", "else if", "end"):
            return _joined(terms), kind, content
        if kind not in ("text", "action", "if"):
            raise limits.lacking(f'the template action "{kind}"')
        term = Constant(content) if kind == "text" else read(content)
        terms.append(_choice(term, parts, read) if kind == "if" else term)
    return _joined(terms), "", ""


def _choice(condition: Term, parts: Iterator[tuple[str, str]], read: Callable[[str], Term]) -> Term:
    then, ending, content = _block(parts, read)
    otherwise: Term = Constant("")
    if ending == "else if":
        otherwise, ending = _choice(read(content), parts, read), "end"
    elif ending == "else":
        otherwise, ending, _ = _block(parts, read)
    if ending != "end":
        raise ValueError("a template's {{if}} has no {{end}}")
    return lambda entry: (then if condition(entry)[0] else otherwise)(entry)


def parse(template: str, read: Callable[[str], Term]) -> Term:
    """`read` parses one action."""
    whole, ending, _ = _block(_lexed(template), read)
    if ending:
        raise ValueError(f"a template has an unexpected {{{{{ending}}}}}")
    return whole
