"""Where this machine fetches conda-forge from, by the settings of rattler, pixi, conda or mamba."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import rattler
import yaml
from rattler.exceptions import ConfigError

from daytwo.errors import UsageError
from daytwo.platform.programs.lock import CHANNEL

CONDA_FILES = (
    "$MAMBARC",
    "$CONDARC",
    "$CONDA_PREFIX/.condarc",
    "~/.mambarc",
    "~/.condarc",
    "~/.conda/.condarc",
    "~/.config/conda/.condarc",
    "/etc/conda/.condarc",
    "/etc/conda/condarc",
)
"""The first that names a mirror decides."""


def channel_url() -> str:
    return str(rattler.Channel(CHANNEL).base_url).rstrip("/")


def _named_in(path: Path) -> list[str]:
    try:
        match yaml.safe_load(path.read_bytes()):
            case {"mirrored_channels": {"conda-forge": [*urls]}}:
                return [os.path.expandvars(url) for url in urls]
            case {"custom_channels": {"conda-forge": str(base)}} | {"channel_alias": str(base)}:
                return [f"{os.path.expandvars(base).rstrip('/')}/{CHANNEL}"]
    except (OSError, TypeError, ValueError, yaml.YAMLError) as error:
        raise UsageError(f"{path} may name a conda mirror, and cannot be read: {error}") from error
    return []


def _of_conda() -> Iterator[list[str]]:
    if alias := os.environ.get("CONDA_CHANNEL_ALIAS"):
        yield [f"{alias.rstrip('/')}/{CHANNEL}"]
    paths = (os.path.expanduser(os.path.expandvars(name)) for name in CONDA_FILES)
    yield from (_named_in(Path(path)) for path in paths if os.path.isfile(path))


def configuration() -> rattler.Config:
    """Rattler's own files also give proxies, certificates and credentials."""
    try:
        config = rattler.Config.load_from_default_locations("pixi")
        has_one = any(channel_url().startswith(origin.rstrip("/")) for origin in config.mirrors)
        if not has_one and (urls := next(filter(None, _of_conda()), None)):
            mirror = f"[mirrors]\n{json.dumps(channel_url())} = {json.dumps(urls)}"
            return config.merge(rattler.Config.from_toml(mirror))
    except (ConfigError, ValueError) as error:
        raise UsageError(f"the settings for conda mirrors cannot be used: {error}") from error
    return config
