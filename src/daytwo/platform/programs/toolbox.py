"""Lays out, once, the programs and libraries that pods see as /usr/bin and /usr/lib."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from daytwo.platform.programs.catalogue import PACKAGED
from daytwo.platform.programs.specs import shell_tools

Shelf = Literal["application", "store", "system", "lib"]
FOLDER = "toolbox"
LAYOUT = 1
"""Raise it with any change here, so that caches are made afresh."""
_SCRIPTS = Path(__file__).parent / "specs" / "files" / "scripts"
_NEEDED = re.compile(r"^\s*(?:(\S+) => )?(/.*) \(0x", re.MULTILINE)
_LOADED_LATER = ("libnss_dns.so.2", "libnss_files.so.2", "libresolv.so.2")
"""By C libraries before 2.34, for a name's address."""


def shelf(prefix: Path, name: Shelf) -> Path:
    return prefix / FOLDER / name


def assemble(prefix: Path) -> None:
    tools = [path for spec in shell_tools.SPECS for path in _programs_of(prefix, spec.pin.split()[0])]
    common = {path.name: path for path in (*tools, *_SCRIPTS.iterdir())}
    common |= {name: common[real] for name, real in shell_tools.OTHER_NAMES.items()}
    shelves: dict[Shelf, dict[str, Path]] = {
        "application": common,
        "store": common | {name: prefix / "bin" / name for name in shell_tools.STORE_CLIENTS},
        "system": {spec.name: prefix / spec.folder / spec.name for spec in PACKAGED},
    }
    shelves["lib"] = _libraries({path for held in shelves.values() for path in held.values()})
    for name, held in shelves.items():
        shelf(prefix, name).mkdir(parents=True)
        for file, source in held.items():
            _place(prefix, source.resolve(), shelf(prefix, name) / file)


def _programs_of(prefix: Path, package: str) -> list[Path]:
    records = (json.loads(path.read_text()) for path in (prefix / "conda-meta").glob(f"{package}-*.json"))
    files = next(record["files"] for record in records if record["name"] == package)
    return [prefix / name for name in files if os.path.dirname(name) == "bin"]


def _is_script(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"#!"


def _libraries(programs: Iterable[Path]) -> dict[str, Path]:
    """By the name that is asked for. The C library and its loader are this machine's."""
    binaries = [str(path) for path in programs if not _is_script(path)]
    listed = subprocess.run(["ldd", *binaries], capture_output=True, text=True, check=False).stdout
    found = {Path(name or path).name: Path(path) for name, path in _NEEDED.findall(listed)}
    beside = (found["libc.so.6"].with_name(name) for name in _LOADED_LATER)
    return found | {path.name: path for path in beside if path.exists()}


def _place(prefix: Path, source: Path, target: Path) -> None:
    if _is_script(source):
        target.write_bytes(source.read_bytes().replace(bytes(prefix), b"/usr"))
        target.chmod(0o755)
    elif source.is_relative_to(prefix.resolve()):
        try:
            os.link(source, target)
        except OSError:  # Some file systems have no hard links.
            shutil.copy(source, target)
    else:
        shutil.copy(source, target)
