"""Where this machine fetches conda-forge from, by the settings of rattler, pixi, conda or mamba."""

import base64
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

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
_CREDENTIALS = re.compile(r"[^\s/:\"'(]*:[^\s/]+(?=@)|(?<=/t/)[^\s/]+")
"""Conda puts them in the URL, as USER:PASSWORD@ or /t/TOKEN."""


def without_credentials(error: Exception) -> str:
    return _CREDENTIALS.sub("***", str(error))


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
        raise UsageError(
            f"{path} may name a conda mirror, and cannot be read: {without_credentials(error)}"
        ) from error
    return []


def _of_conda() -> Iterator[list[str]]:
    if alias := os.environ.get("CONDA_CHANNEL_ALIAS"):
        yield [f"{alias.rstrip('/')}/{CHANNEL}"]
    paths = (os.path.expanduser(os.path.expandvars(name)) for name in CONDA_FILES)
    yield from (_named_in(Path(path)) for path in paths if os.path.isfile(path))


def _serves_channel(origin: str) -> bool:
    return channel_url().startswith(origin.rstrip("/"))


def _with_mirrors(config: rattler.Config, origin: str, urls: list[str]) -> rattler.Config:
    return config.merge(rattler.Config.from_toml(f"[mirrors]\n{json.dumps(origin)} = {json.dumps(urls)}"))


def configuration() -> rattler.Config:
    """Rattler's own files also give proxies and the checking of certificates."""
    try:
        config = rattler.Config.load_from_default_locations("pixi")
        has_one = any(map(_serves_channel, config.mirrors))
        if not has_one and (urls := next(filter(None, _of_conda()), None)):
            if odd := [url for url in urls if "://" not in url]:
                raise ValueError(f"{odd[0]} must begin with https:// or the like")
            return _with_mirrors(config, channel_url(), urls)
    except (ConfigError, ValueError) as error:
        raise UsageError(
            f"the settings for conda mirrors cannot be used: {without_credentials(error)}"
        ) from error
    return config


def client() -> rattler.Client:
    """Rattler does not send a password that stands in a mirror's URL. Such a mirror is the only one asked."""
    config = configuration()
    for origin, urls in config.mirrors.items():
        for url in urls if _serves_channel(origin) else ():
            if (parts := urlsplit(url)).password:
                login = base64.b64encode(unquote_to_bytes(f"{parts.username}:{parts.password}")).decode()
                alone = _with_mirrors(config, origin, [url])
                return rattler.Client.from_config(alone, headers={"Authorization": f"Basic {login}"})
    return rattler.Client.from_config(config)
