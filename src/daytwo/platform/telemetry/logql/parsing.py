"""Reads a query by the grammar in logql.lark, and builds what runs it."""

import functools
import re
from importlib import resources
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken, v_args
from lark.exceptions import VisitError

from daytwo.platform.telemetry.logql import (
    extractors,
    filters,
    formatters,
    limits,
    literals,
    templates,
    vectors,
    windows,
)
from daytwo.platform.telemetry.logql.entry import Stage
from daytwo.platform.telemetry.logql.limits import LogQLError
from daytwo.platform.telemetry.logql.scan import Logs
from daytwo.platform.telemetry.logql.templates import Term
from daytwo.platform.telemetry.logql.windows import Grouping, Metric, Window
from daytwo.platform.telemetry.matchers import Matcher, PatternError

_STRINGS = re.compile(r'"(?:[^"\\]|\\.)*"|`[^`]*`')
_OUTSIDE_THE_GRAMMAR = re.compile(r"\b(group_left|group_right|unpack|distinct|variants|ip(?=\s*\())\b")
_LACKING_FUNCTIONS = ("absent_over_time", "rate_counter", "label_replace", "approx_topk")
_NEEDS_A_MATCHER = (
    "queries require at least one regexp or equality matcher that does not have an empty-compatible value, "
    'such as {namespace=~".+"}'
)


@functools.cache
def _parser() -> Lark:
    grammar = resources.files(__package__).joinpath("logql.lark").read_text("utf-8")
    return Lark(grammar, parser="lalr", start=["query", "action"])


def parse(query: str) -> Logs | Metric:
    if len(query) > limits.QUERY_CHARACTERS:
        raise LogQLError(f"parse error : input size too long ({len(query)} > {limits.QUERY_CHARACTERS})")
    try:
        parsed: Logs | Metric = _built(query, "query")
    except UnexpectedInput as error:
        if lacking := _OUTSIDE_THE_GRAMMAR.search(_STRINGS.sub("", query)):
            raise limits.lacking(lacking[1]) from None
        raise LogQLError(f"parse error at {_syntax_error(error, query)}") from None
    except (ValueError, PatternError) as error:
        raise LogQLError(f"parse error : {error}") from None
    if isinstance(parsed, Logs) and any(isinstance(stage, filters.Unwrap) for stage in parsed.stages):
        raise LogQLError("parse error : unwrap belongs in a function, such as avg_over_time(... [5m])")
    return parsed


def _built(text: str, start: str) -> Any:
    try:
        return _Builder().transform(_parser().parse(text, start))
    except VisitError as error:
        raise error.orig_exc from None


def _syntax_error(error: UnexpectedInput, text: str) -> str:
    found = (error.token or "$end") if isinstance(error, UnexpectedToken) else text[error.pos_in_stream or 0]
    return f"line {error.line}, col {error.column}: syntax error: unexpected {found}"


def _action(text: str) -> Term:
    try:
        term: Term = _built(text, "action")
    except UnexpectedInput as error:
        raise ValueError(f"invalid template action {{{{{text}}}}} at {_syntax_error(error, text)}") from None
    return term


def _over_time(function: str, arguments: tuple[Any, ...], grouping: Grouping | None) -> Metric:
    if grouping and function in windows.SUMS:
        raise ValueError(f"grouping not allowed for {function} aggregation. Put it in sum by (...) (...)")
    match arguments:
        case [Window() as window] if function != "quantile_over_time":
            return windows.OverTime(function, window, grouping)
        case [vectors.Number(share), Window() as window] if function == "quantile_over_time":
            return windows.OverTime(function, window, grouping, share)
    raise ValueError(f'wrong arguments for {function}. It takes a range, such as {{app="name"}}[5m]')


def _aggregation(function: str, arguments: tuple[Any, ...], grouping: Grouping | None) -> Metric:
    *parameters, inner = arguments
    grouping = grouping or Grouping(keeps=True)
    if isinstance(inner, Window | str) or vectors.is_scalar(inner):
        raise ValueError(f"{function} takes series, such as count_over_time(...)")
    match parameters:
        case [] if function not in vectors.RANKINGS:
            return vectors.Aggregation(function, inner, grouping)
        case [vectors.Number(most)] if function in vectors.RANKINGS and most >= 1 and most.is_integer():
            return vectors.Aggregation(function, inner, grouping, int(most))
    raise ValueError(f"wrong arguments for {function}")


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    """A method for each rule of the grammar."""

    def same(self, only: Any) -> Any:
        return only

    line_operator = or_operator = and_operator = comparison = same
    sum_operator = product_operator = power_operator = same

    def NAME(self, token: Token) -> str:
        return str(token)

    def string(self, quoted: str) -> str:
        return literals.string(quoted)

    def matcher(self, name: str, sign: str, value: str) -> Matcher:
        return Matcher(name, str(sign), value)

    def selector(self, *matchers: Matcher) -> tuple[Matcher, ...]:
        if not any(each.is_equal and not each.holds({}) for each in matchers):
            raise ValueError(_NEEDS_A_MATCHER)
        return matchers

    def logs(self, selector: tuple[Matcher, ...], *stages: Stage) -> Logs:
        return Logs(selector, stages)

    def line_filter(self, sign: str, *texts: str) -> Stage:
        return filters.by_line(sign, texts)

    def flags(self, *given: str) -> tuple[str, ...]:
        return given

    def extraction(self, label: str, source: str | None = None) -> tuple[str, str]:
        return label, label if source is None else source

    def extractions(self, *pairs: tuple[str, str]) -> dict[str, str]:
        return dict(pairs)

    def json(self, wanted: dict[str, str]) -> Stage:
        return extractors.from_json(wanted)

    def logfmt(self, flags: tuple[str, ...], wanted: dict[str, str]) -> Stage:
        return extractors.from_logfmt(wanted, "--strict" in flags, "--keep-empty" in flags)

    def regexp(self, expression: str) -> Stage:
        return extractors.from_regexp(expression)

    def pattern(self, pattern: str) -> Stage:
        return extractors.from_pattern(pattern)

    def decolorize(self) -> Stage:
        return formatters.decolorize

    def line_format(self, template: str) -> Stage:
        return formatters.of_line(templates.parse(template, _action))

    def relabel(self, label: str, template: str) -> Stage:
        return formatters.of_label(label, templates.parse(template, _action))

    def rename(self, label: str, source: str) -> Stage:
        return formatters.rename(label, source)

    def drop(self, *chosen: str | Matcher) -> Stage:
        return filters.of_labels(chosen, keeps=False)

    def keep(self, *chosen: str | Matcher) -> Stage:
        return filters.of_labels(chosen, keeps=True)

    def unwrap(self, *names: str) -> Stage:
        return filters.Unwrap(names[-1], "".join(names[:-1]))

    def either(self, *stages: Stage) -> Stage:
        return lambda entry: any(stage(entry) for stage in stages)

    def both(self, *stages: Stage) -> Stage:
        return lambda entry: all(stage(entry) for stage in stages)

    label_format = both

    def has_text(self, matcher: Matcher) -> Stage:
        return lambda entry: matcher.holds(entry.labels)

    def has_quantity(self, label: str, sign: str, quantity: str) -> Stage:
        return filters.by_quantity(label, sign, quantity)

    def window(self, logs: Logs, length: str, offset: str | None, *later: Stage) -> Window:
        length_ns, offset_ns = (round(literals.duration(each) * 1e9) for each in (length, offset or "0"))
        if length_ns <= 0:
            raise ValueError("a range must be longer than 0")
        return Window(Logs(logs.selector, logs.stages + later), length_ns, offset_ns)

    def names(self, *given: str) -> frozenset[str]:
        return frozenset(given)

    def grouping(self, word: str, names: frozenset[str]) -> Grouping:
        return Grouping(word in ("by", "on"), names)

    pairing = grouping

    def matching(self, gives_bool: str | None, pairing: Grouping | None) -> tuple[Grouping, bool]:
        return pairing or Grouping(keeps=False), bool(gives_bool)

    def number(self, text: str) -> Metric:
        return vectors.Number(float(text))

    def binary(self, left: Metric, sign: str, matching: tuple[Grouping, bool], right: Metric) -> Metric:
        return vectors.binary(left, str(sign), right, *matching)

    def call(self, name: str, before: Grouping | None, *rest: Any) -> Metric:
        function, arguments, grouping = name.lower(), rest[:-1], before or rest[-1]
        if function in windows.FUNCTIONS:
            return _over_time(function, arguments, grouping)
        if function in vectors.AGGREGATIONS:
            return _aggregation(function, arguments, grouping)
        if function == "vector" and len(arguments) == 1 and vectors.is_scalar(arguments[0]):
            return vectors.Number(arguments[0].value, is_scalar=False)
        if function in _LACKING_FUNCTIONS:
            raise limits.lacking(function)
        raise ValueError(f"syntax error: unexpected IDENTIFIER {name}")

    def field(self, path: str) -> Term:
        if "." in path[1:]:
            raise ValueError(f"a label has no fields. `json` names {path} as .{path[1:].replace('.', '_')}")
        return templates.field(path[1:])

    def function(self, name: str) -> Term | str:
        return templates.function(name)

    def integer(self, text: str) -> Term:
        return templates.Constant(int(text) if text.lstrip("-").isdigit() else float(text))

    def text(self, value: str) -> Term:
        return templates.Constant(value)

    def command(self, *terms: Term | str) -> tuple[Term | str, ...]:
        return terms

    def action(self, first: tuple[Term | str, ...], *later: tuple[Term | str, ...]) -> Term:
        term = templates.command(first[0], first[1:])
        for head, *arguments in later:
            term = templates.command(head, [*arguments, term])
        return term
