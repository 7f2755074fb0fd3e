"""The small files that say what an episode and a run were."""

from typing import Any, Literal

from pydantic import Field

from daytwo.record.base import FORMAT_VERSION, Stored

Protocol = Literal["full", "open"]

BENCHMARK_VERSION = 3
"""Raised when incidents or rules change so that scores are no longer comparable."""


class Timings(Stored):
    ready_s: float | None = None
    total_s: float | None = None


class EpisodeHeader(Stored):
    format_version: int = FORMAT_VERSION
    id: str
    """`incident/variant`, then `+fault` for each injection."""
    incident: str
    variant: str
    faults: list[str] = []
    seed: int
    round: int = 1
    protocol: Protocol = "full"
    write_back: bool = False
    sealed: bool = False
    candidate: str
    model: str | None = None
    daytwo_version: str
    benchmark_version: int = BENCHMARK_VERSION
    programs: dict[str, str] = {}
    timings: Timings = Timings()


class Search(Stored):
    """A run that chooses each episode's level from the verdicts before it."""

    episodes: int
    start: int
    highest: int


class RunHeader(Stored):
    format_version: int = FORMAT_VERSION
    started: float
    daytwo_version: str
    benchmark_version: int = BENCHMARK_VERSION
    candidate: str
    model: str | None = None
    protocol: Protocol = "full"
    write_back: bool = False
    seed: int
    repeat: int = 1
    planned: list[str]
    """The episode ids of one round. A search has none."""
    settings: dict[str, Any] = {}
    """All else that defines the work; a resumed run must match it."""
    search: Search | None = Field(default=None, exclude_if=lambda search: search is None)
