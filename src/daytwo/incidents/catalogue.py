"""Finds incidents: ours, those of installed packages, and those in files that the user names.

A class is registered by being defined in one of those modules. Importing any takes a second, so the
variants of ours are also kept in an index. `python -m daytwo.incidents.catalogue` writes it.
"""

import dataclasses
import functools
import importlib
import json
import os
import pkgutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, get_args

from daytwo.errors import UsageError
from daytwo.incidents import declarations
from daytwo.incidents.generator import ids
from daytwo.incidents.own_modules import own_files, own_modules

if TYPE_CHECKING:
    from daytwo.incidents.incident import Incident

ENTRY_POINT_GROUP = "daytwo.incidents"
FILES_VARIABLE = "DAYTWO_INCIDENTS"
LONGEST_ID = 240
CURATED = "daytwo.incidents.curated"
INDEX = Path(__file__).parent / "curated" / "index.json"


@dataclass(frozen=True)
class Listed:
    incident: str
    variant: str
    set: str
    title: str
    disposition: str
    means: tuple[str, ...]
    traits: frozenset[str]
    path: Path
    module: str
    class_name: str
    solution: tuple[str, ...] = ()
    """For an incident of the user's own: the command that `selfcheck` expects to solve it."""

    @property
    def id(self) -> str:
        return f"{self.incident}/{self.variant}"


def _problems(incident: "type[Incident]") -> Iterator[str]:
    """Each check leans on those before it, so only the first problem may be asked for."""
    from daytwo.incidents.variant import Variant
    from daytwo.protocol.claims import Disposition
    from daytwo.record.truth import Means

    declared = getattr(incident, "variants", ())
    if not (
        declared and isinstance(declared, tuple | list) and all(isinstance(v, Variant) for v in declared)
    ):
        yield "`variants` must be a tuple of Variant(name, title, disposition), with a comma after a lone one"
    names = [variant.name for variant in declared]
    for name in (getattr(incident, "id", None), *names):
        if not (isinstance(name, str) and name.replace("-", "").isalnum()):
            yield f"`id` and the variants' names may hold only letters, digits and hyphens, unlike {name!r}"
    if any(len(f"{incident.id}{name}".encode()) > LONGEST_ID for name in names):
        yield f"`id` and a variant's name make a folder's name, so together they may have {LONGEST_ID} bytes"
    if ids.is_generated(incident.id) or incident.set == ids.SET:
        yield f"the set `{ids.SET}`, and ids that look like its own, are taken. Choose another"
    if not (incident.set and isinstance(incident.set, str)):
        yield "`set` must be a name, such as 'custom'"
    if repeated := [name for name in names if names.count(name) > 1]:
        yield f"the variant {repeated[0]} is there twice. Rename one"
    for variant in declared:
        if variant.disposition not in get_args(Disposition):
            yield f"{variant.disposition!r} is no disposition. Choose from {', '.join(get_args(Disposition))}"
        if not isinstance(variant.title, str):
            yield f"the title of {variant.name} must be a string"
        yield from declarations.words("means", variant.means)
        if odd := [each for each in variant.means if each not in get_args(Means)]:
            yield f"{odd[0]!r} is no means. Choose from {', '.join(get_args(Means))}"
        yield from declarations.traits(variant.traits)
    yield from declarations.words("solution", incident.solution)
    yield from declarations.never_awaited(incident, "prepare")
    if not isinstance(incident.runs_on, type):
        yield "`runs_on` must be the class of an App"


def _is_declared(incident: "type[Incident]") -> bool:
    """A class that has only half of `id` and `variants` may leave the other half to its subclasses."""
    is_whole = hasattr(incident, "id") and hasattr(incident, "variants")
    return bool({"id", "variants"} & vars(incident).keys()) and (
        is_whole or not declarations.is_a_base(incident)
    )


def registered_in(module: ModuleType) -> Iterator[Listed]:
    from daytwo.incidents.incident import Incident

    path = Path(module.__file__ or "").resolve()
    for value in filter(_is_declared, declarations.defined_in(module, Incident)):
        if problem := next(_problems(value), None):
            raise UsageError(f"{path}: {value.__name__}: {problem}.")
        for variant in value.variants:
            traits = frozenset(variant.traits)
            yield Listed(
                incident=value.id,
                variant=variant.name,
                set=value.set,
                title=variant.title,
                disposition=variant.disposition,
                means=tuple(variant.means),
                traits=traits if "unpaged" in traits else traits | {"paged"},
                path=Path(sys.modules[value.__module__].__file__ or "").resolve(),
                module=value.__module__,
                class_name=value.__name__,
                solution=tuple(value.solution),
            )


def index_text() -> str:
    """What the index must hold."""
    modules = sorted(each.name for each in pkgutil.iter_modules([str(INDEX.parent)]))
    rows = [
        {**dataclasses.asdict(listed), "traits": sorted(listed.traits), "path": listed.path.name}
        for name in modules
        for listed in registered_in(importlib.import_module(f"{CURATED}.{name}"))
    ]
    return "[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n"


def _curated() -> Iterator[Listed]:
    for row in json.loads(INDEX.read_text("utf-8")):
        kept = {"means": tuple(row["means"]), "traits": frozenset(row["traits"]), "solution": ()}
        yield Listed(**row | kept | {"path": INDEX.with_name(row["path"])})


@functools.cache
def _variants(files: str) -> list[Listed]:
    found = list(_curated())
    for module in own_modules(files, FILES_VARIABLE, ENTRY_POINT_GROUP, "incidents"):
        if not (own := list(registered_in(module))):
            raise UsageError(
                f"{module.__file__} holds no incident: no subclass of Incident in it has `variants`"
            )
        for variant in own:
            namesake = next((each for each in found if each.incident == variant.incident), variant)
            if (namesake.module, namesake.class_name) != (variant.module, variant.class_name):
                raise UsageError(
                    f"{variant.incident} is in both {namesake.path} and {variant.path}. Rename one."
                )
            found += [] if variant in found else [variant]
    return sorted(found, key=lambda variant: variant.set != "core")


def variants() -> list[Listed]:
    return list(_variants(os.environ.get(FILES_VARIABLE, "")))


@functools.cache
def _mechanism_files(files: str) -> list[Path]:
    return list(own_files(files, ids.ENTRY_POINT_GROUP))


def answer_files() -> set[Path]:
    """The files that hold incidents, and those that hold the user's own mechanisms."""
    return {*(each.path for each in variants()), *_mechanism_files(os.environ.get(ids.FILES_VARIABLE, ""))}


def listed(episode: str) -> Listed:
    """Of a whole id, with any faults."""
    base = episode.partition("+")[0]
    if not ids.is_generated(base):
        return next(each for each in variants() if each.id == base)
    from daytwo.incidents.generator import shelf

    kind = shelf.named(ids.parse(base).cause)
    incident, variant = base.split("/")
    return Listed(
        incident=incident,
        variant=variant,
        set=ids.SET,
        title=kind.title,
        disposition=kind.disposition,
        means=(),
        traits=frozenset(("containers", "paged", *kind.traits)),
        path=Path(sys.modules[kind.__module__].__file__ or "").resolve(),
        module=kind.__module__,
        class_name=kind.__name__,
    )


def load(incident: str, variant: str = "") -> "type[Incident]":
    if ids.is_generated(incident):
        from daytwo.incidents.generator.staging import Generated

        return Generated.of(ids.parse(f"{incident}/{variant}"))
    found = next(each for each in variants() if each.incident == incident)
    loaded: type[Incident] = getattr(importlib.import_module(found.module), found.class_name)
    return loaded


if __name__ == "__main__":
    INDEX.write_text(index_text(), "utf-8")
