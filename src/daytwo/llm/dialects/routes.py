"""The calls that the proxy passes on. Any other could spend the host's key unmetered, so it is refused."""

import re

from daytwo.llm.dialects import anthropic, gemini, openai
from daytwo.llm.dialects.reading import Dialect

_MODEL = r"\w[\w.-]*"
_GEMINI = r"v1(?:beta|alpha)?/models"

# protocol, method, path, dialect (None for calls that cost nothing)
_ROUTES: list[tuple[str, str, str, Dialect | None]] = [
    ("anthropic", "POST", r"v1/messages", anthropic.MESSAGES),
    ("anthropic", "POST", r"v1/messages/count_tokens", None),
    ("anthropic", "GET", rf"v1/models(/{_MODEL})?", None),
    ("openai", "POST", r"chat/completions", openai.CHAT),
    ("openai", "POST", r"responses(/compact)?", openai.RESPONSES),
    ("openai", "POST", r"responses/input_tokens", None),
    ("openai", "POST", r"embeddings", openai.EMBEDDINGS),
    ("openai", "GET", rf"models(/{_MODEL})?", None),
    ("gemini", "POST", rf"{_GEMINI}/(?P<model>{_MODEL}):(streamG|g)enerateContent", gemini.GENERATE),
    ("gemini", "POST", rf"{_GEMINI}/{_MODEL}:countTokens", None),
    ("gemini", "GET", rf"{_GEMINI}(/{_MODEL})?", None),
]


def find_route(protocol: str, method: str, path: str) -> tuple[Dialect | None, str | None] | None:
    """The call's dialect, and the model if its path names one. None if the call is not passed on."""
    for route in _ROUTES:
        if route[:2] == (protocol, method) and (match := re.fullmatch(route[2], path)):
            return route[3], match.groupdict().get("model")
    return None
