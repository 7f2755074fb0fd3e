"""The packages whose versions a diff changes, and whether a failure passes through one of them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

_MANIFEST = re.compile(
    r"(?:^|/)(?:(?:requirements|constraints)[\w./-]*\.(?:txt|in)|pyproject\.toml|Pipfile|package(?:-lock)?\.json"
    r"|[\w.-]+\.lock|pnpm-lock\.yaml|go\.mod|pom\.xml|build\.gradle(?:\.kts)?|[\w.]+\.versions\.toml|Gemfile"
    r"|Cargo\.toml|composer\.json|[\w.]+\.csproj|mix\.exs)$"
)
_VERSION = re.compile(r"(?<![\w.])v?(\d+(?:\.\d+)+)")
_NAME = re.compile(r"@?[A-Za-z][\w./@:-]*\w")
_SYNTAX = re.compile(
    r"(?i)version|name|artifactid|require|gem|implementation|api|compile|runtimeonly|packagereference|include"
)
_UNNAMED = re.compile(r"\s*(?:\"?(?:resolved|integrity|checksum|url|hash)\b|--hash)")
_COMMON = re.compile(
    r"com|org|net|github|golang|node|modules|python|java|core|client|api|lib|common|utils?|version|sdk|v\d+"
)
_LIBRARY_PATH = re.compile(r"(?:-packages|node_modules|pkg/mod|gems|vendor|registry/src)/\S+")
_QUALIFIED = re.compile(r"\b[A-Za-z]\w*(?:(?:\.|::)[A-Za-z]\w*)+")
_HOST = re.compile(
    r"(?<![\w./-])(?:\w+://\S+|(?:[\w-]+\.)+(?:com|net|org|io|dev|internal|local|svc)(?![\w./]))"
)


@dataclass(frozen=True)
class Bump:
    name: str
    old: str
    new: str

    @property
    def phrase(self) -> str:
        old, new = ([int(part[:9]) for part in each.split(".")] for each in (self.old, self.new))
        verb = "upgrades" if new > old else "downgrades"
        return f"{verb} the dependency {self.name} from {self.old} to {self.new}"


def is_manifest(path: str) -> bool:
    return bool(_MANIFEST.search(path))


def bumps_in(hunks_by_path: Mapping[str, list[str]]) -> list[Bump]:
    versions: dict[str, dict[str, str]] = {"-": {}, "+": {}}
    for hunks in (hunks for path, hunks in hunks_by_path.items() if is_manifest(path)):
        name = ""
        for line in (each for each in hunks if each[0] != "@" and not _UNNAMED.match(each, 1)):
            version = _VERSION.search(line)
            words = _NAME.findall(line[1 : version.start() if version else None].replace("</", " "))
            # A lock file or a POM gives the name on a line above the version.
            name = next((word for word in words if not _SYNTAX.fullmatch(word)), name)
            if version and name and line[0] in versions:
                versions[line[0]].setdefault(name.removeprefix("node_modules/"), version[1])
    old, new = versions["-"], versions["+"]
    return [Bump(name, old[name], new[name]) for name in new if old.get(name, new[name]) != new[name]]


def _parts(name: str) -> set[str]:
    """A module often lacks its package's mark of the language: `yaml` is of `pyyaml`."""
    parts = set(re.findall(r"[a-z][a-z\d]+", name.lower()))
    parts |= {re.sub(r"^(?:py|lib)|(?:js|py|\d)$", "", part) for part in parts}
    return {part for part in parts if len(part) > 1 and not _COMMON.fullmatch(part)}


def innermost(message: str, trace: str) -> str:
    """An error with the frames in which it was raised. Python prints those last."""
    if "Traceback (" in message + trace:
        return "\n".join([message, *trace.split("\n")[-4:]])
    return "\n".join([message, *trace.rpartition("Caused by: ")[2].split("\n")[:4]])


def implicated(bumps: list[Bump], text: str) -> list[Bump]:
    """Those that the text's frames and qualified names pass through, the most often named first."""
    text = _HOST.sub("", text) if bumps else ""  # A vendor's host is not its library.
    places = [_parts(each) for each in _LIBRARY_PATH.findall(text) + _QUALIFIED.findall(text)]
    counts = {}
    for bump in bumps:
        parts = _parts(bump.name)
        counts[bump] = sum(len(parts & place) / len(parts) for place in places if parts)
    return sorted((bump for bump in bumps if counts[bump] >= 0.5), key=lambda bump: -counts[bump])
