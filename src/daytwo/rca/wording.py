"""Other people's text, made safe to print and short enough to read."""

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_TOKEN = re.compile(r"[A-Za-z][a-z]{0,4}|[^ ]")
_LAST_WORD = re.compile(r"(?:\s[\d+(][\d ().-]{0,30})?\s?\S*$")


def one_line(text: str) -> str:
    """No line breaks, and nothing that a terminal would obey."""
    return " ".join((text if text.isprintable() else _CONTROL.sub(" ", text)).split())


def shortened(text: str, length: int) -> str:
    """Cut between words and never inside a number, since half a secret is not recognised as one."""
    if len(text) <= length:
        return text
    head = text[:length]
    start = max(head.rfind(" "), head.rfind("\n"), 0)
    cut = _LAST_WORD.search(head, max(start - 32, 0))
    return f"{head[: cut.start() if cut else start]} ...".lstrip()


def estimate_tokens(text: str) -> int:
    """On the high side: small models spend a token on each digit and mark."""
    return len(_TOKEN.findall(text))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def lasting(seconds: float) -> str:
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * size:
            return counted(round(seconds / size), unit)
    return counted(round(max(seconds, 0)), "second")
