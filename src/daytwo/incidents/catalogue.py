"""Finds incidents: ours, those of installed packages, and those in files that the user names.

Listing reads each file's literals without importing it, since a world takes a second to import.
"""

import ast
import functools
import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from daytwo.errors import UsageError

if TYPE_CHECKING:
    from daytwo.incidents.incident import Incident

ENTRY_POINT_GROUP = "daytwo.incidents"
FILES_VARIABLE = "DAYTWO_INCIDENTS"
_VARIANT_FIELDS = ("name", "title", "disposition", "means", "traits")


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
    module: str | None
    """None for a file that is in no package."""
    class_name: str
    solution: tuple[str, ...] = ()
    """For an incident of the user's own: the command that `selfcheck` expects to solve it."""

    @property
    def id(self) -> str:
        return f"{self.incident}/{self.variant}"


def _sources() -> Iterator[tuple[Path, str | None]]:
    from importlib.metadata import entry_points

    for path in sorted(Path(__file__).parent.glob("*.py")):
        yield path, f"{__package__}.{path.stem}"
    for point in entry_points(group=ENTRY_POINT_GROUP):
        try:
            spec = importlib.util.find_spec(point.module)
        except ImportError:
            spec = None
        if spec is None or spec.origin is None:
            raise UsageError(f"the entry point {point.name} names {point.module}, which is not installed")
        yield Path(spec.origin), point.module
    for name in filter(None, os.environ.get(FILES_VARIABLE, "").split(os.pathsep)):
        if not Path(name).is_file():
            raise UsageError(f"{FILES_VARIABLE} names {name}, which is no file. Give the path of a .py file.")
        yield Path(name).resolve(), None


def _variant_fields(call: ast.expr) -> dict[str, Any]:
    if not isinstance(call, ast.Call):
        raise ValueError("an item of `variants` is not Variant(...)")
    fields = dict(zip(_VARIANT_FIELDS, map(ast.literal_eval, call.args), strict=False))
    return fields | {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}


def _listed_in(path: Path, module: str | None) -> Iterator[Listed]:
    for definition in ast.parse(path.read_bytes(), str(path)).body:
        if not isinstance(definition, ast.ClassDef):
            continue
        values = {ast.unparse(s.targets[0]): s.value for s in definition.body if isinstance(s, ast.Assign)}
        if not isinstance(declared := values.get("variants"), ast.Tuple | ast.List):
            continue
        for fields in map(_variant_fields, declared.elts):
            traits = frozenset(fields.get("traits", ()))
            yield Listed(
                incident=ast.literal_eval(values["id"]),
                variant=fields["name"],
                set=ast.literal_eval(values["set"]) if "set" in values else "custom",
                title=fields["title"],
                disposition=fields["disposition"],
                means=tuple(fields.get("means", ())),
                traits=traits if "unpaged" in traits else traits | {"paged"},
                path=path,
                module=module,
                class_name=definition.name,
                solution=tuple(ast.literal_eval(values["solution"])) if "solution" in values else (),
            )


@functools.cache
def _variants(files: str) -> list[Listed]:
    found: dict[str, Listed] = {}
    for path, module in _sources():
        try:
            listed = list(_listed_in(path, module))
        except (SyntaxError, ValueError, KeyError, TypeError) as error:
            raise UsageError(
                f"{path} cannot be listed: {error!r}. An incident's `id`, `set` and `variants` must be "
                "written as literals, each variant as Variant(name, title, disposition)."
            ) from error
        if not listed and not (module or "").startswith(f"{__package__}."):
            raise UsageError(f"{path} holds no incident: no class in it has `id` and `variants`")
        for variant in listed:
            if not all(part.replace("-", "").isalnum() for part in (variant.incident, variant.variant)):
                raise UsageError(f"{path}: {variant.id!r} may hold only letters, digits and hyphens")
            if (other := found.setdefault(variant.id, variant)).path != path:
                raise UsageError(f"{variant.id} is in both {other.path} and {path}. Rename one.")
    return sorted(found.values(), key=lambda variant: variant.set != "core")


def variants() -> list[Listed]:
    return list(_variants(os.environ.get(FILES_VARIABLE, "")))


def load(incident: str) -> "type[Incident]":
    listed = next(variant for variant in variants() if variant.incident == incident)
    if listed.module:
        module = importlib.import_module(listed.module)
    else:
        spec = importlib.util.spec_from_file_location(f"incident_{listed.path.stem}", listed.path)
        assert spec and spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    loaded: type[Incident] = getattr(module, listed.class_name)
    return loaded
