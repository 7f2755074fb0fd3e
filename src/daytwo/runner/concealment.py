"""Keeps keys and tokens out of the files that the host side writes."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence

MARK = "[secret]"
SHORTEST_SECRET = 8
_WORDS = r"key|token|secret|passw(?:or)?d|credentials?"
_SECRET_NAME = re.compile(rf"(?:^|_)(?:api)?(?:{_WORDS})(?:_|$)", re.IGNORECASE)
_SECRET_ARGUMENT = re.compile(
    rf"(--[\w-]*(?:{_WORDS})[ =\0]|(?:{_WORDS})=|Bearer )(?![$/])[^\s'\"\0]{{8,}}", re.IGNORECASE
)
_URL_PASSWORD = re.compile(r"(://[^/\s:@\0]*:)[^/\s@\0]+(?=@)")


def is_secret_name(variable: str) -> bool:
    return bool(_SECRET_NAME.search(variable))


def secrets_in(environment: Mapping[str, str]) -> set[str]:
    """The values of variables that are named like credentials. A path to one is not one."""
    return {
        value
        for name, value in environment.items()
        if is_secret_name(name) and len(value) >= SHORTEST_SECRET and not value.startswith("/")
    }


def conceal(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, MARK)
    return text


def without_credentials(command_line: str) -> str:
    """A command line or URL as it may be stored."""
    hidden = _URL_PASSWORD.sub(rf"\1{MARK}", _SECRET_ARGUMENT.sub(rf"\1{MARK}", command_line))
    return conceal(hidden, secrets_in(os.environ))


def concealed_command(words: Sequence[str]) -> list[str]:
    return without_credentials("\0".join(words)).split("\0") if words else []
