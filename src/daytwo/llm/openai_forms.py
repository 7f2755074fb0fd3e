"""The three forms of a request that servers of OpenAI's protocol take. None is taken by all of them."""

import re
from typing import Literal

Form = Literal["max_tokens", "max_completion_tokens", "responses"]
"""Chat Completions, by the name of its limit on the reply; or the Responses API."""

_UNKNOWN_FIELD = re.compile(
    r"unsupported|not supported|not permitted|extra_forbidden|unrecognized|unknown", re.I
)


def first_form(provider: str) -> Form:
    """Mistral refuses the newer name, and Ollama and DeepSeek ignore it."""
    return "max_completion_tokens" if provider == "openai" else "max_tokens"


def form_asked_for(refused: Form, status: int, reply: str) -> Form | None:
    """The form to which this refusal points, if it points to one."""
    if status not in (400, 404, 405, 422):
        return None
    if refused == "responses":
        return "max_tokens" if status in (404, 405) else None
    if re.search(r"v1/responses|responses ?(api|model)", reply, re.I):
        return "responses"
    if refused in reply and _UNKNOWN_FIELD.search(reply):
        return "max_tokens" if refused == "max_completion_tokens" else "max_completion_tokens"
    return None
