"""Finds mechanisms: ours, those of installed packages, and those in files that the user names."""

import functools
import importlib
import inspect
import os
import pkgutil
import re
from collections.abc import Iterator
from itertools import chain
from types import ModuleType
from typing import get_args

from daytwo.apps.company.founding import found
from daytwo.apps.company.model import Service
from daytwo.errors import UsageError, near_matches
from daytwo.incidents import declarations, mechanisms
from daytwo.incidents.generator.ids import ENTRY_POINT_GROUP, FILES_VARIABLE
from daytwo.incidents.generator.mechanism import Mechanism
from daytwo.incidents.own_modules import line_of, own_modules
from daytwo.protocol.claims import Disposition
from daytwo.record.scenario import Family, Symptom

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
    for member in ("sites", "symptom", "claims"):
        if not isinstance(inspect.getattr_static(mechanism, member), classmethod | staticmethod):
            return f"`{member}` is asked of the class, so it needs @classmethod"
    if not isinstance(mechanism.is_held_out, bool):
        return "`is_held_out` must be True or False"
    unawaited = declarations.never_awaited(mechanism, "sites", "prepare", "answer", "trail", "remedy")
    return next(chain(declarations.traits(mechanism.traits), unawaited), None)


def _misplacing(mechanism: type[Mechanism]) -> str | None:
    """Tries what listing will ask of it, on a few companies."""
    for company in (found(seed, 15, 25) for seed in range(3)):
        try:
            for site in mechanism.sites(company):
                if not isinstance(site, Service):
                    return f"`sites` must give the company's services, not {site!r}"
                if mechanism.symptom(site) not in get_args(Symptom):
                    return f"`symptom` must give one of {', '.join(get_args(Symptom))}"
                if not isinstance(mechanism.claims(site), set | frozenset):
                    return "`claims` must give a set"
        except Exception as error:
            where = line_of(error, inspect.getfile(mechanism))
            return f"`sites`, `symptom` or `claims` fails: {error!r}{where}"
    return None


def _defined_in(module: ModuleType) -> Iterator[type[Mechanism]]:
    for value in declarations.defined_in(module, Mechanism):
        if "name" in vars(value):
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
    known = dict(ours())
    for module in own_modules(files, FILES_VARIABLE, ENTRY_POINT_GROUP, "mechanisms"):
        if not (own := list(_defined_in(module))):
            raise UsageError(
                f"{module.__file__} holds no mechanism: no subclass of Mechanism in it has a `name`"
            )
        for each in own:
            if known.setdefault(each.name, each) is not each:
                raise UsageError(f"{module.__file__}: another mechanism is called {each.name}. Rename one.")
            if problem := _misplacing(each):
                raise UsageError(f"{module.__file__}: {each.__name__}: {problem}.")
        for each in declarations.defined_in(module, Mechanism):
            if each not in own and not declarations.is_a_base(each):
                raise UsageError(f"{module.__file__}: {each.__name__}: it needs a `name` of its own.")
    return known


def every() -> Shelf:
    return _with_own(os.environ.get(FILES_VARIABLE, ""))


def named(name: str) -> type[Mechanism]:
    if name not in (known := every()):
        raise UsageError(
            f"there is no mechanism {name!r}. {near_matches(name, known)} "
            f"One of your own must be installed, or named in {FILES_VARIABLE}."
        )
    return known[name]
