"""Reads and checks a preset file."""

import codecs
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path, PurePosixPath
from typing import Literal

from daytwo.errors import UsageError, near_matches

FORMAT_VERSION = 1
MAX_BYTES = 64 * 1024
BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


@dataclass(frozen=True)
class Preset:
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    """Written under the state folder before the command starts."""
    protocol: Literal["full", "open"] | None = None
    write_back: bool = False
    speaks: list[str] = field(default_factory=list)
    """The model protocols that the program can use. If it names any, --model is required."""
    install: str = ""
    """Shown when the program is missing."""
    format_version: int = FORMAT_VERSION


def read_preset(path: Path) -> Preset:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
        if len(raw) > MAX_BYTES:
            raise ValueError(f"a preset is at most {MAX_BYTES // 1024} KiB")
        return _checked(tomllib.loads(_decoded(raw)))
    except OSError as error:
        raise UsageError(f"cannot read the preset {path}: {error.strerror}.") from error
    except ValueError as error:
        example = BUILT_IN.get("claude-code")
        raise UsageError(f"{path} is not a preset: {str(error).rstrip('.')}. Compare {example}.") from error


def _decoded(raw: bytes) -> str:
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = raw.decode("utf-16")
    else:
        try:
            text = raw.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = raw.decode("cp1252")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _checked(data: dict[str, object]) -> Preset:
    if data.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise ValueError(f"this daytwo reads format_version {FORMAT_VERSION}; a later one needs an upgrade")
    keys = [key.name for key in fields(Preset)]
    for key in data:
        if key not in keys:
            raise ValueError(f"there is no key {key!r}. {near_matches(key, keys)}")
    preset = Preset(**{"command": [], **data})  # type: ignore[arg-type]
    if not (preset.command and _strings(preset.command)):
        raise ValueError('`command` must be a list of strings, such as ["my-agent", "--quiet"]')
    for key, table in (("environment", preset.environment), ("files", preset.files)):
        if not (isinstance(table, dict) and _strings([*table, *table.values()])):
            raise ValueError(f"`{key}` must be a table of strings; put names with dots and numbers in quotes")
    for name in preset.environment:
        if not name or "=" in name:
            raise ValueError(f"{name!r} cannot be the name of a variable")
    for name in preset.files:
        place = PurePosixPath(name)
        if place.is_absolute() or ".." in place.parts or not place.parts:
            raise ValueError(f"the file {name!r} must be a path inside the state folder")
    if preset.protocol not in (None, "full", "open"):
        raise ValueError('`protocol` must be "full" or "open"')
    if not isinstance(preset.write_back, bool):
        raise ValueError("`write_back` must be true or false")
    if not (_strings(preset.speaks) and set(preset.speaks) <= {"anthropic", "openai", "gemini"}):
        raise ValueError('`speaks` must be a list of "anthropic", "openai" or "gemini"')
    return preset


def _strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and "\0" not in item for item in value)
