"""Levels that are numbers, and which level holds when a wrapper and its message each state one."""

import re
from bisect import bisect_right

from daytwo.rca.logs.record import LEVELS, SYSLOG_LEVELS, UNKNOWN

_RISING = ("trace", "debug", "info", "notice", "warning", "error", "fatal")
# The lowest number of each level after trace. A scale with no notice gives it the number of warning.
_SCALES = {
    "opentelemetry": (5, 9, 13, 13, 17, 21),
    "python": (10, 20, 30, 30, 40, 50),
    "pino": (20, 30, 40, 40, 50, 60),
    "monolog": (100, 200, 250, 300, 400, 500),
    "google": (100, 200, 300, 400, 500, 600),
    "log4j": (10_000, 20_000, 30_000, 30_000, 40_000, 50_000),
    "application insights": (0, 1, 2, 2, 3, 4),
    ".net": (1, 2, 3, 3, 4, 5),
}
_SCALE_OF_FIELD = {"severitynumber": "opentelemetry", "levelno": "python", "loglevel": ".net"}
_SCALE_OF_FIELD |= {"severitylevel": "application insights"}

_WORDS = "|".join(word for word in LEVELS if word.islower() and len(word) > 2)
_STATED = re.compile(
    rf"\s*+(?:\[[^\]]{{1,60}}\] *){{0,3}}?(?:[\[<(]?(?:(?:{_WORDS.upper()})\b|(?i:{_WORDS}) *[\]>):|])"
    r"|\w+\.[A-Z]+: |PHP )|.{0,160}\b(?:level|severity)="
)
_WHOLE_LINE = re.compile(
    r"\{|\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\S++(?: \S++){0,3}? \[?(?:[A-Z]{4,8}\b|[a-z]{4,7}\])"
    r"|[IWEF]\d{4} \d\d:|(?:time|ts|level)=\S+ \w+="
)
_FORWARDED_FAILURE = re.compile(
    r"(?:\[[\w .:-]{1,40}\]:? |\([\w .:-]{1,40}\) |std(?:out|err): )?"
    r"(?P<failure>\[(?i:error|fatal|critical|warn(?:ing)?)\]|(?:ERROR|FATAL|CRITICAL|WARN(?:ING)?):)"
)


def numbered(field: str, value: object) -> str:
    """The level that a number stands for. `field` is the field's name, in lower case and plain."""
    if field == "status" or not re.fullmatch(r"\d{1,5}", str(value)):
        return UNKNOWN
    number = int(str(value))
    scale = _SCALE_OF_FIELD.get(field)
    if scale == "opentelemetry" and not number:
        return UNKNOWN
    if scale is None or (scale == ".net" and number > 5):
        if number < 8:
            return SYSLOG_LEVELS[number]
        hundreds = "google" if field == "severity" else "monolog"
        scale = "pino" if number < 100 else hundreds if number < 1000 else "log4j"
    return _RISING[bisect_right(_SCALES[scale], number)]


def is_stated(line: str) -> bool:
    """Whether a line gives its level as a header does, and not as a word of a sentence."""
    return bool(_STATED.match(line))


def worse(one: str, other: str) -> str:
    return max(one, other, key=lambda level: _RISING.index(level) if level != UNKNOWN else -1)


def forwarded(level: str, message: str) -> str:
    """The line of another program that this message passes on, with a level of its own. Else empty.

    A program chose its level, so it takes more to overrule it than to overrule a collector's default.
    """
    if _WHOLE_LINE.match(message):
        return message
    found = level in ("info", "notice") and _FORWARDED_FAILURE.match(message)
    return message[found.start("failure") :] if found else ""
