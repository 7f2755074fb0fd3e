"""Imports what users have written: an entry point group's modules, and the files in a variable."""

import contextlib
import hashlib
import importlib
import importlib.util
import os
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from daytwo.errors import UsageError


def _import_file(path: Path) -> ModuleType:
    name = f"incident_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    spec = importlib.util.spec_from_file_location(name, path)
    if not (spec and spec.loader):
        raise ImportError("its name does not end in .py")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def line_of(error: BaseException, file: str) -> str:
    """Where it last passed through the user's file, as the end of a sentence."""
    lines = [step.lineno for step in traceback.extract_tb(error.__traceback__) if step.filename == file]
    return f", at line {lines[-1]}" if lines else ""


def own_files(files: str, group: str) -> Iterator[Path]:
    """Where they are, found with no import of them. All the modules of a package count."""
    from importlib.metadata import entry_points

    yield from (Path(name).resolve() for name in files.split(os.pathsep) if name)
    for point in entry_points(group=group):
        with contextlib.suppress(ImportError, ValueError):
            if spec := importlib.util.find_spec(point.module):
                yield from map(Path, spec.submodule_search_locations or filter(None, [spec.origin]))


def own_modules(files: str, variable: str, group: str, what: str) -> Iterator[ModuleType]:
    from importlib.metadata import entry_points

    paths = [Path(name) for name in files.split(os.pathsep) if name]
    if missing := [path for path in paths if not path.is_file()]:
        raise UsageError(f"{variable} names {missing[0]}, which is no file. Give the path of a .py file.")
    packaged = [point.module for point in entry_points(group=group)]
    sources: list[str | Path] = [*packaged, *(path.resolve() for path in paths)]
    for source in dict.fromkeys(sources):
        try:
            # What it prints would land in the middle of `--json`.
            with contextlib.redirect_stdout(sys.stderr):
                module = _import_file(source) if isinstance(source, Path) else importlib.import_module(source)
        except (Exception, SystemExit) as error:
            where = line_of(error, str(source))
            raise UsageError(
                f"the {what} in {source} cannot be listed: {error!r}{where}. Mend it."
            ) from error
        yield module
