"""The content of rows, where databases and their drivers quote it in an error. Names of columns survive."""

import re

from daytwo.rca.redaction.recogniser import Recogniser, rule

OPEN_ROW = re.compile(r"(?:[Ff]ailing row contains|Key \([^=]{1,200}\)=) ?\(")
REST_OF_ROW = re.compile(r"\s+(\S.{0,4000}?)(?=\)\.\s*$|$)")

# A value may hold the mark that closes it, and a line may be cut before that mark comes.
_ANY = r"(.+?)"
_NEXT_PART = r"[A-Z]{4,}:|\w+=|\| |\[SQL|\(SQLSTATE|Call getNext|The statement"
_END = rf"""(?=\s*$|\\n|\\?["'](?:[,}}\s]|$)|\s+(?:{_NEXT_PART}))"""
_TO_PARENTHESIS = rf"{_ANY}(?:(?=\)\.(?:\s|\\n|\\?[\"']|$)|\){_END})|$)"
_TO_QUOTE = rf"""\\?"{_ANY}(?:(?=\\?"(?:[\s,.;)}}"]|\\n|$))|$)"""
_STATEMENT = (
    r"(?i:\binsert\s+(?:ignore\s+)?into\b|\bupdate\s+\S+\s+set\b|\bdelete\s+from\b|\bselect\b.{1,1000}?\bfrom\s+\S+"
    r"(?=.{0,500}\bwhere\b)|^\s+(?:values\s*\(|where\s|set\s+\w+ ?=)).*"
)


def _data(value: str, _: re.Match[str]) -> str | None:
    """What holds nothing but placeholders for parameters is no data, and shows the statement's shape."""
    return (
        value
        if re.search(r"\w", re.sub(r"(?i)[$:@]\w+|%(?:\(\w+\))?s|\bnull\b|<[A-Z]+_\d+>", "", value))
        else None
    )


def _row(hint: str, pattern: str, within: str = "") -> Recogniser:
    return rule("DATA", hint, pattern, _data, within)


ROWS = (
    # PostgreSQL, and those that speak like it
    _row("failing row", rf"[Ff]ailing row contains (?:\([^()]{{1,300}}\) = )?\({_TO_PARENTHESIS}"),
    _row(
        r"key \(", rf"[Kk]ey \([^=]{{1,200}}\)=\({_ANY}(?:(?=\) (?:already|is |conflicts)|\)\.|\){_END})|$)"
    ),
    _row(
        "invalid input|out of range|malformed|copy ",
        r"(?:invalid input (?:syntax|value) for [\w .\"]{1,80}|value out of range|malformed \w+ literal|"
        rf"COPY [\w.]+, line \d+(?:, column \w+)?): {_TO_QUOTE}",
    ),
    _row("out of range", r'\bvalue \\?"([^"\\]{1,400})(?=\\?" is out of range)'),
    _row(r'token \\?"', r'\bToken \\?"([^"\\]{1,400})(?=\\?" is invalid)'),
    _row("json data", r"JSON data, line \d+: (.+)"),
    # MySQL and MariaDB
    _row("duplicate entry", rf"Duplicate entry \\?'{_ANY}(?:(?=\\?' for key)|$)"),
    _row("incorrect", rf"[Ii]ncorrect \w+ value: '{_ANY}(?:(?=' for |'[\s\"),.]|'$)|$)"),
    _row("to use near", rf"to use near '{_ANY}(?:(?=' at line)|$)"),
    # SQL Server, Oracle, Snowflake, ClickHouse, H2, MongoDB and Elasticsearch
    _row("key value is", rf"duplicate key value is \({_TO_PARENTHESIS}"),
    _row("column values", rf"row with column values \({_ANY}(?:(?=\) already)|$)"),
    _row("key violation", r"'((?>(?:[^']|''){1,4000}))'?", within=r"primary key violation: .*"),
    _row("row values", rf"Row Values: \[{_ANY}(?:(?=\]{_END})|$)"),
    _row(
        "value:? '|containing '|string '",
        r"(?:Truncated value:|converting the \w+ value|Numeric value|Preview of field's value:"
        r"|string value containing|Cannot parse string) "
        rf"'{_ANY}(?:(?='[\s\"),.\]]|'$)|$)",
    ),
    _row("dup key", rf"dup key: \{{ ?(?:[\w.]*: )?{_ANY}(?:(?= ?\}}(?:[\s\"',\]]|$))|$)"),
    # Parameters, as drivers and object mappers log them
    _row(r"\[parameters: ", rf"\[parameters: {_ANY}(?:(?=\](?:{_END}| \(Background))|$)"),
    _row("binding parameter", rf"binding parameter \S+ (?:as \S+ -|<-) \[{_ANY}(?:(?=\]{_END})|$)"),
    _row("==> parameters", r"==> Parameters: (.+)"),
    _row(r"\$\d+ = '|@\w+='", r"(?:\$\d+ = |@\w+=)'((?>(?:[^']|''){1,4000}))"),
    _row(r'\[\["', r'\["\w+", "((?>(?:[^"\\]|\\.){1,4000}))', within=r"\b(?:INSERT|UPDATE|SELECT|DELETE) .*"),
    _row("driver.value", r'driver\.Value type \S+ \(\\?"([^"\\]{1,4000}+)'),
    _row("params: ", rf"\bparams: \((?=['\d]){_TO_PARENTHESIS}"),
    _row("rejected value", rf"rejected value \[{_ANY}(?:(?=\];|\]{_END})|$)"),
    _row("input_value=", rf"input_value={_ANY}(?:(?=, input_type=)|$)"),
    # Statements. Laravel writes the values into them with no quotes.
    _row(
        "values",
        r"(?i)(?:\bvalues ?|(?<=\)), ?)\(((?>(?:'[^']{0,2000}+'|\([^()]{0,200}\)|[^()]){1,4000}))",
        _STATEMENT,
    ),
    _row("'", r"(?i)(?:[=<>(,]|\blike|\bbetween|\band) ?[EN]?'((?>(?:[^']|''){1,4000}))(?:'|$)", _STATEMENT),
)
