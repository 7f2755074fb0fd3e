"""Which of the host's files a candidate sees. Nothing is visible unless it is listed here."""

import contextlib
import json
import os
import re
import shutil
import site
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from daytwo.runner.planning.jobs import Candidate
from daytwo.runner.sandbox.survey import Findings, survey, survey_once

SYSTEM = ("/usr", "/etc", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32")
STORES = ("/nix/store", "/gnu/store", "/snap")
# Too wide to show for the sake of one program in them.
SHARED = ("/", "/tmp", "/var", "/var/tmp", "/run", "/home", "/opt", "/srv", "/mnt", "/dev/shm")
PROGRAM_FOLDERS = ("bin", "sbin", "shims", ".bin")
KERNEL = (Path("/proc"), Path("/sys"))
SYSTEM_CREDENTIALS = (
    "shadow",
    "shadow-",
    "gshadow",
    "gshadow-",
    "ssh",
    "ssl/private",
    "kubernetes",
    "rancher",
)
HOME_CREDENTIALS = (".ssh", ".kube", ".aws", ".azure", ".docker", ".gnupg", ".config/gcloud", ".netrc")
CERTIFICATE_VARIABLES = (
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
)


@dataclass(frozen=True)
class View:
    software: list[Path]
    """Read-only."""
    working: list[Path]
    """Writable, and the writes are discarded."""
    masked: Findings
    named: list[Path]
    """What the user named, shown even inside a masked folder."""
    links: dict[Path, Path]
    """Symbolic links on the way to any of these."""
    directory: Path
    """Where the candidate starts."""


def within(path: Path, trees: Iterable[Path]) -> bool:
    return any(path.is_relative_to(tree) for tree in trees)


def outermost(paths: Iterable[Path]) -> list[Path]:
    kept: list[Path] = []
    for path in sorted(set(paths)):
        if not within(path, kept):
            kept.append(path)
    return kept


def _too_wide(path: Path) -> bool:
    return str(path) in SHARED or Path.home().resolve().is_relative_to(path) or within(path, KERNEL)


def _installation(place: Path) -> Path:
    """A folder of programs, with the libraries that sit beside it."""
    beside = place.name in PROGRAM_FOLDERS and not _too_wide(place.parent)
    return place.parent if beside else place


def _python_needs(prefix: Path) -> Iterator[Path]:
    """A virtual environment's interpreter, and the projects that are installed in it as editable."""
    with contextlib.suppress(OSError):
        if home := re.search(r"^home\s*=\s*(.+)$", (prefix / "pyvenv.cfg").read_text(), re.MULTILINE):
            yield _installation(Path(home[1].strip()))
    for paths in prefix.glob("lib/python*/site-packages/*.pth"):
        with contextlib.suppress(OSError, ValueError):
            yield from (Path(line) for line in paths.read_text().splitlines() if line.startswith("/"))
    for origin in prefix.glob("lib/python*/site-packages/*.dist-info/direct_url.json"):
        with contextlib.suppress(OSError, ValueError, KeyError):
            source = json.loads(origin.read_text())
            if source["dir_info"]["editable"]:
                yield Path(unquote(urlsplit(source["url"]).path))


def _program_needs(name: str, search_path: str) -> Iterator[Path]:
    if not (found := shutil.which(name, path=search_path)):
        return
    for program in (Path(found).absolute(), Path(found).resolve()):
        modules = [place for place in program.parents if place.name == "node_modules"]
        if modules or program.parent.name in PROGRAM_FOLDERS:
            yield modules[-1] if modules else _installation(program.parent)
    with contextlib.suppress(OSError), open(found, "rb") as script:
        if interpreter := re.match(rb"#!\s*(/\S+)", script.readline(512)):
            yield _installation(Path(os.fsdecode(interpreter[1])).parent)


def _software(candidate: Candidate, environment: dict[str, str]) -> list[Path]:
    wanted = [Path(name) for name in (*SYSTEM, *STORES, sys.prefix, sys.base_prefix)]
    wanted += [Path(site.getusersitepackages())] if site.ENABLE_USER_SITE else []
    wanted += [_installation(Path(place)) for place in environment["PATH"].split(":") if place]
    wanted += [Path(place) for place in environment.get("PYTHONPATH", "").split(":") if place]
    wanted += [Path(environment[name]) for name in CERTIFICATE_VARIABLES if environment.get(name)]
    for name in (sys.executable, *candidate.command[:1], candidate.program):
        wanted += _program_needs(name, environment["PATH"]) if name else []
    # After `su` or `sudo -u`, PATH may still name folders that this user cannot enter.
    open_to_us = {place for place in wanted if os.access(place, os.X_OK)}
    wanted += [needed for prefix in open_to_us for needed in _python_needs(prefix)]
    return [path for path in wanted if path.is_absolute() and os.path.exists(path)]


def _named_files(candidate: Candidate) -> list[Path]:
    """Files on the command line, such as the script in `python ../agent/main.py`, and the program."""
    words = [part for word in candidate.command for part in {word, word.partition("=")[2]} if part]
    words += [shutil.which(name) or name for name in (*candidate.command[:1], candidate.program) if name]
    return [Path(word).absolute() for word in words if word != sys.executable and os.path.isfile(word)]


def _links_towards(path: Path) -> dict[Path, Path]:
    return {
        step.parent.resolve() / step.name: step.resolve()
        for step in (path, *path.parents)
        if step.is_symlink()
    }


def _own_output() -> list[Path]:
    """Files that this process's progress and scorecards are redirected to."""
    return [Path(name).resolve() for name in ("/proc/self/fd/1", "/proc/self/fd/2") if os.path.isfile(name)]


def _trees(
    software: list[Path], files: list[Path], mounts: list[Path], scratch: Path
) -> tuple[list[Path], list[Path]]:
    """The folders that are shown read-only, and those whose writes are discarded."""
    installed = [path for path in map(Path.resolve, software) if not _too_wide(path)]
    beside = [
        place
        for place in (file.resolve().parent for file in files)
        if not (_too_wide(place) or within(place, installed))
    ]
    # Other worlds come and go beside `scratch`, so a folder that holds it cannot be shown.
    wanted = map(Path.resolve, (*mounts, *beside))
    working = outermost(path for path in wanted if not scratch.resolve().is_relative_to(path))
    shown = outermost([*installed, *map(Path.resolve, files)])
    return [path for path in shown if not within(path, working)], working


def _masks(installed: list[Path], working: list[Path], ours: list[Path]) -> Findings:
    found = Findings()
    for tree in installed:
        found.add(Findings() if str(tree) in STORES else survey_once(tree))
    for tree in working:
        found.add(survey(tree))
    credentials = [Path("/etc", name) for name in SYSTEM_CREDENTIALS]
    credentials += [Path.home() / name for name in HOME_CREDENTIALS]
    wanted = map(Path.resolve, filter(os.path.exists, (*found.hidden, *credentials, *ours)))
    hidden = outermost(
        path for path in wanted if within(path, [*installed, *working]) and not within(path, found.packages)
    )
    return Findings({path for path in found.packages if not within(path, hidden)}, set(hidden))


def view_for(
    candidate: Candidate, environment: dict[str, str], private: Iterable[Path], scratch: Path
) -> View:
    """`private` is what the runner knows to be its own: the run folder, the cache, the key."""
    software, files = _software(candidate, environment), _named_files(candidate)
    mounts = [mount.absolute() for mount in candidate.mounts]
    here = [] if candidate.is_confined else [Path.cwd()]
    installed, working = _trees(software, files, [*here, *mounts], scratch)
    ours = [path.resolve() for path in (*private, *_own_output())]
    masked = _masks(installed, working, ours)
    named = outermost(path for path in map(Path.resolve, (*files, *mounts)) if not within(path, ours))
    links = {link: to for path in (*software, *files, *mounts) for link, to in _links_towards(path).items()}
    return View(
        installed,
        working,
        masked,
        [path for path in named if within(path, masked.hidden)],
        {link: to for link, to in links.items() if not within(link, [*installed, *working])},
        here[0] if here else Path("/tmp"),
    )
