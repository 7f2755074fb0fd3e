"""Strings, durations and sizes, as Go spells them. Each reader raises ValueError."""

import contextlib
import re
from collections.abc import Callable

_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[0-7]{3}|.)")
_ESCAPED = dict(zip('abfnrtv\\"', '\a\b\f\n\r\t\v\\"', strict=True))
_NUMBER = r"[0-9]+(?:\.[0-9]*)?|\.[0-9]+"
_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_SECONDS |= {"d": 86_400, "w": 7 * 86_400, "y": 365 * 86_400}
_SPAN = re.compile(rf"({_NUMBER})({'|'.join(_SECONDS)})")
_SIZE = re.compile(rf"({_NUMBER}) ?(?:([kmgtpe])(i?))?b?", re.IGNORECASE)
_LONGEST_QUANTITY = 64


def string(quoted: str) -> str:
    if quoted.startswith("`"):
        return quoted[1:-1]
    return _ESCAPE.sub(_unescaped, quoted[1:-1]).encode(errors="replace").decode()


def _unescaped(found: re.Match[str]) -> str:
    code = found[1]
    if len(code) > 1:
        return chr(min(int(code, 8) if code.isdigit() else int(code[1:], 16), 0x10FFFF))
    if code not in _ESCAPED:
        raise ValueError(f"invalid char escape \\{code}. Double the backslash, or use backticks")
    return _ESCAPED[code]


def duration(text: str) -> float:
    """In seconds."""
    spans = text.removeprefix("-")
    if text != "0" and (not 0 < len(spans) <= _LONGEST_QUANTITY or _SPAN.sub("", spans)):
        raise ValueError(f'not a valid duration string: "{text}"')
    seconds = sum(float(number) * _SECONDS[unit] for number, unit in _SPAN.findall(spans))
    return seconds if spans == text else -seconds


def size(text: str) -> float:
    """In bytes."""
    if not (found := _SIZE.fullmatch(text)):
        raise ValueError(f'not a valid size: "{text}"')
    power = "kmgtpe".index(found[2].lower()) + 1 if found[2] else 0
    return float(float(found[1]) * (1024 if found[3] else 1000) ** power)


def reader_of(quantity: str) -> Callable[[str], float]:
    """How a filter spells its own value decides how it reads the label's."""
    readers: tuple[Callable[[str], float], ...] = (float, duration, size)
    for read in readers:
        with contextlib.suppress(ValueError):
            read(quantity)
            return read
    raise ValueError(f'"{quantity}" is no number, duration or size')
