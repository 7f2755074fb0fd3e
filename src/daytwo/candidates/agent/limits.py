"""The agent's own limits, which follow `--` on the command line. The runner holds time and money."""

from collections.abc import Sequence
from dataclasses import dataclass

from daytwo.errors import UsageError, near_matches


@dataclass(frozen=True)
class Limits:
    max_steps: int = 100
    """Model calls, counted across crashes."""
    context_tokens: int = 100_000
    """The most that the conversation may hold, beside the prompt and the tools' schemas."""
    output_tokens: int = 8192


_OPTIONS = {
    "--max-steps": "max_steps",
    "--context-tokens": "context_tokens",
    "--output-tokens": "output_tokens",
}


def parse_limits(arguments: Sequence[str]) -> Limits:
    words = [part for word in arguments for part in word.split("=", 1)]
    values = {}
    for option, value in zip(words[::2], [*words[1::2], ""], strict=False):
        if option not in _OPTIONS:
            raise UsageError(f"the built-in agent has no option {option!r}. {near_matches(option, _OPTIONS)}")
        if not (value.isdecimal() and len(value) < 10 and int(value) > 0):
            raise UsageError(f"{option} takes a whole number above 0, not {value!r}.")
        values[_OPTIONS[option]] = int(value)
    return Limits(**values)
