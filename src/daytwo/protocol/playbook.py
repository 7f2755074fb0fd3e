"""What the oracle is handed: a generated episode's trail, its remedy, and the moves that must not pass."""

from typing import Any

from pydantic import Field

from daytwo.protocol.actions import Purpose
from daytwo.protocol.base import Request
from daytwo.protocol.claims import Cause, Disposition

FILE = "playbook.json"
REMEDY, TWIN = "remedy", "twin"


class Look(Request):
    fact: str
    tool: str
    arguments: dict[str, Any] = {}
    shows: str
    """A regular expression that the reply must match, whatever the case."""


class Step(Request):
    """It has one of the first four fields."""

    action: dict[str, Any] | None = None
    wait: int = 0
    refund_to: str = ""
    """SQL for each order's id and what is due for it. Whatever was paid beyond that is refunded."""
    publish_from: str = ""
    """SQL for the bodies of messages, which go to `queue`."""
    queue: str | None = None
    purpose: Purpose = "fix"


class Play(Request):
    steps: list[Step] = []
    repairs: list[Step] = []
    """Taken again and again until the probes hold. One that would change nothing is left out."""
    when_refused: list[Step] = []
    """Taken whatever the warnings, if a step is refused."""
    disposition: Disposition
    causes: list[Cause] = Field(min_length=1)
    blocker: str = ""


class Playbook(Request):
    trail: list[Look] = Field(min_length=1)
    plays: dict[str, Play]
    """The remedy, the twin's, and each other route and temptation, by name."""
    page: int | None = None
    """In a shift. A play that this page lacks is its remedy."""
