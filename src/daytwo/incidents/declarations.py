"""Finds mistakes in a user's class that would be misread in silence, or fail far from their cause."""

import difflib
import inspect
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import TypeVar

T = TypeVar("T")
TRAITS = ("rollback", "release", "refund", "queue", "flag", "nodes", "identity", "unpaged", "containers")


def defined_in(module: ModuleType, base: type[T]) -> list[type[T]]:
    """The subclasses that the module, or its package, defines. Each once, under its own name."""
    return [
        value
        for name, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, base) and value is not base
        if name == value.__name__ and f"{value.__module__}.".startswith(f"{module.__name__}.")
    ]


def is_a_base(kind: type) -> bool:
    return bool(kind.__subclasses__())


def words(member: str, value: object) -> Iterator[str]:
    """`("git")` is a string, which would be read letter by letter."""
    if isinstance(value, str) and value:
        yield f"`{member}` must be a tuple of strings. Write {tuple(value.split())!r}, with its comma"
    elif not isinstance(value, Iterable):
        yield f"`{member}` must be a tuple of strings"


def traits(value: Iterable[str]) -> Iterator[str]:
    """A word of the user's own is left alone."""
    yield from words("traits", value)
    for trait in value:
        if trait not in TRAITS and (meant := difflib.get_close_matches(str(trait).lower(), TRAITS, 1, 0.8)):
            yield f"{trait!r} is no trait. Write {meant[0]!r}"


def never_awaited(kind: type, *members: str) -> Iterator[str]:
    for member in members:
        if inspect.iscoroutinefunction(getattr(kind, member)):
            yield f"`{member}` is never awaited, so it would not run. Drop its `async`"
