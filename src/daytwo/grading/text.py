"""Text as quotes and replies are compared: by words, and through JSON."""

import json
import re
from collections.abc import Iterable, Iterator

_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|[nrt])")
_WORD = re.compile(r"[^\W_]+")


def words(text: str) -> list[str]:
    """Lower-case runs of letters and digits, so that escaping, spacing and punctuation never matter."""
    return _WORD.findall(_ESCAPE.sub(lambda hit: chr(int(hit[1], 16)) if hit[1] else " ", text).lower())


def leaves(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    """Each scalar of a JSON value, with the key that it stands under."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from leaves(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from leaves(inner, key)
    else:
        yield key, value if isinstance(value, str) else json.dumps(value)


def parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def without(reply: str, sent: Iterable[str], times: int = -1) -> str:
    is_json = reply.startswith(("{", "[")) and reply.rstrip().endswith(("}", "]"))
    for text in sent:
        escaped = (json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1])
        for form in dict.fromkeys(escaped if is_json else (*escaped, text)):
            reply = reply.replace(form, "", times)
    return reply
