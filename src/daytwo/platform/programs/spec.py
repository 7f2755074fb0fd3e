"""All that daytwo knows of one real program. `specs/` has a file for each, and `catalogue` lists them."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from daytwo.platform.programs.server import Server

if TYPE_CHECKING:
    import aiohttp

    from daytwo.platform.profile import Profile
    from daytwo.platform.programs.layout import Layout

    Answers = Callable[[Layout, aiohttp.ClientSession], Awaitable[bool]]


@dataclass(frozen=True, kw_only=True)
class Spec:
    name: str
    """Of its executable."""
    pin: str
    """Its package on conda-forge."""
    asks_version: tuple[str, ...] = ("--version",)
    """Arguments with which it exits at once. `daytwo doctor` tries them."""
    ports: tuple[int, ...] = ()
    """Below the ephemeral range, and away from the defaults that a developer's own servers may hold."""
    answers: Answers | None = None
    """Whether it is ready. It may raise OSError or aiohttp.ClientError for no."""


@dataclass(frozen=True, kw_only=True)
class Daemon(Spec):
    """It runs in every world, from start to end."""

    command: Callable[[Layout], Server]
    needs_api: bool = False
    """It backs off for a second if the API server is not healthy when it starts."""


@dataclass(frozen=True, kw_only=True)
class Store(Spec):
    """It runs where the application needs it, and stops and starts with the pod that has its image."""

    command: Callable[[Layout, Profile], Server]
    is_needed: Callable[[Profile], object]
    image: str
    app: str
    """The label by which a Service selects it. Its port is the first."""
    port_in_pod: int
    """The usual one, at which its pod and its Service offer it."""
    settings: Callable[[Mapping[str, str]], list[str]] = lambda environment: []
    """More arguments, from its pod's environment."""
    room_bytes: int
    """How much commands may add to its folder in one episode."""
    log_time: tuple[str, str] | None = None
    """A pattern for the time in its log lines, and the format of that time up to its milliseconds."""


@dataclass(frozen=True, kw_only=True)
class Packaged(Spec):
    """It is a container's own process, in every pod that has its image."""

    image: str
    arguments: tuple[str, ...]
    says_it_is_up: str
    says_it_reloaded: str = ""
    says_it_refused: str = ""
    """Patterns for its log. When a mounted file changes it gets SIGUSR1, or without them a fresh start."""
    folder: str = "bin"
    log_time: tuple[str, str] | None = None
    """A pattern for the time in its log lines, and the format of that time."""


def go_server(site: Layout, program: str, folder: str, *arguments: str, **environment: str) -> Server:
    # With more threads than it has work for, a Go program spins.
    settings = {"GOMAXPROCS": "1", **environment}
    return Server([site.programs.path(program), *arguments], site.folder(folder), settings)
