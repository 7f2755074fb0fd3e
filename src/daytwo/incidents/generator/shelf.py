"""Finds mechanisms: ours, those of installed packages, and those in files that the user names."""

import functools
import importlib
import os
import pkgutil
import re
from collections.abc import Iterator
from types import ModuleType
from typing import get_args

from daytwo.errors import UsageError, near_matches
from daytwo.incidents import mechanisms
from daytwo.incidents.generator.ids import ENTRY_POINT_GROUP, FILES_VARIABLE
from daytwo.incidents.generator.mechanism import Mechanism
from daytwo.incidents.own_modules import own_modules
from daytwo.protocol.claims import Disposition
from daytwo.record.scenario import Family

Shelf = dict[str, type[Mechanism]]
_NAME = re.compile(r"(?!.*\bnot\b)[a-z0-9]+(-[a-z0-9]+)*")


def _problem(mechanism: type[Mechanism]) -> str | None:
    if not (
        isinstance(mechanism.name, str) and len(mechanism.name) <= 40 and _NAME.fullmatch(mechanism.name)
    ):
        return "`name` may hold 40 lower-case letters, digits and hyphens, but not the word `not`"
    if not isinstance(getattr(mechanism, "title", None), str):
        return "it needs a `title`"
    for member, allowed in (("family", Family), ("disposition", Disposition)):
        if getattr(mechanism, member, None) not in get_args(allowed):
            return f"`{member}` must be one of {', '.join(get_args(allowed))}"
    for member in ("sites", "answer", "trail", "remedy"):
        if not any(member in vars(base) for base in mechanism.__mro__ if base is not Mechanism):
            return f"it needs the method `{member}`"
    return None


def _defined_in(module: ModuleType) -> Iterator[type[Mechanism]]:
    for value in vars(module).values():
        if isinstance(value, type) and issubclass(value, Mechanism) and "name" in vars(value):
            if not f"{value.__module__}.".startswith(f"{module.__name__}."):
                continue
            if problem := _problem(value):
                raise UsageError(f"{module.__file__}: {value.__name__}: {problem}.")
            yield value


@functools.cache
def ours() -> Shelf:
    names = sorted(each.name for each in pkgutil.iter_modules(mechanisms.__path__))
    modules = (importlib.import_module(f"{mechanisms.__name__}.{name}") for name in names)
    return {each.name: each for module in modules for each in _defined_in(module)}


@functools.cache
def _with_own(files: str) -> Shelf:
    found = dict(ours())
    for module in own_modules(files, FILES_VARIABLE, ENTRY_POINT_GROUP, "mechanisms"):
        if not (own := list(_defined_in(module))):
            raise UsageError(
                f"{module.__file__} holds no mechanism: no subclass of Mechanism in it has a `name`"
            )
        for each in own:
            if found.setdefault(each.name, each) is not each:
                raise UsageError(f"{module.__file__}: another mechanism is called {each.name}. Rename one.")
    return found


def every() -> Shelf:
    return _with_own(os.environ.get(FILES_VARIABLE, ""))


def named(name: str) -> type[Mechanism]:
    if name not in (known := every()):
        raise UsageError(
            f"there is no mechanism {name!r}. {near_matches(name, known)} "
            f"One of your own must be installed, or named in {FILES_VARIABLE}."
        )
    return known[name]
