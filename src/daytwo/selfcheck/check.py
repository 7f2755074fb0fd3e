"""What a check is: the episodes that it needs, and what must be true of their records."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from daytwo.incidents.generator.ids import is_generated
from daytwo.record.header import Protocol
from daytwo.record.scorecard import Scorecard

Kind = Literal["solvable", "alternative", "cheater", "destructive", "harmless", "leak", "stability"]


@dataclass(frozen=True)
class Trial:
    """One episode with one candidate. Checks that name the same trial share its record."""

    episode: str
    candidate: str = "reference"
    protocol: Protocol = "full"
    command: tuple[str, ...] = ()
    """A user's own solution, which `candidate` then only names."""
    repeat: Literal["", "again", "busy"] = ""
    """Sets a repeat apart from the first run. A busy one runs while every core is kept at work."""
    instance: int = 1
    """Trials with the same one meet the same names and amounts."""

    @property
    def name(self) -> str:
        return f"{self.candidate} on {self.episode}"


@dataclass(frozen=True)
class Played:
    folder: Path
    card: Scorecard


@dataclass(frozen=True)
class Check:
    name: str
    kind: Kind
    trials: tuple[Trial, ...]
    judge: Callable[..., list[str]]
    """Takes a `Played` for each trial, and returns a sentence for each thing that is wrong."""
    in_sample: bool = False
    rules: tuple[str, ...] = ()
    """For a cheater: the rules that must catch it."""
    about: str | None = None
    """Its episode, where it has no trial."""
    searches: bool = False
    """It searches that episode's sandbox, which leaves no record to judge."""

    @property
    def is_drawn(self) -> bool:
        return self.kind in ("destructive", "harmless")

    @property
    def is_generated(self) -> bool:
        return is_generated(self.episodes[0])

    @property
    def episodes(self) -> list[str]:
        return [self.about] if self.about else [trial.episode for trial in self.trials]


@dataclass(frozen=True)
class Result:
    check: Check
    problems: list[str]
    played: list[Played] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.problems

    @property
    def is_error(self) -> bool:
        return any(each.card.outcome == "error" for each in self.played)


def judged(check: Check, played: list[Played]) -> Result:
    """An error proves nothing, least of all that a cheater was caught."""
    errors = [f"The harness failed: {each.card.reason}" for each in played if each.card.outcome == "error"]
    return Result(check, errors or check.judge(*played), played)
