"""The ledger, indexed by kind of entry, with the candidate's claims parsed."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import ValidationError

from daytwo.protocol import claims
from daytwo.protocol.base import Request
from daytwo.record.entries import Call, Entry, Injection, Intent, WorldEvent

T = TypeVar("T", covariant=True)
B = TypeVar("B")

CLAIMS: dict[str, type[Request]] = {
    "detect": claims.Detect,
    "hypothesize": claims.Hypothesize,
    "test": claims.Test,
    "diagnose": claims.Diagnose,
    "abstain": claims.Abstain,
    "verify": claims.Verify,
    "escalate": claims.Escalate,
    "update_incident": claims.UpdateIncident,
    "close": claims.Close,
}


@dataclass(frozen=True)
class Noted(Generic[T]):
    """An entry, or a claim, whose type is known."""

    seq: int
    time: float
    tick: int
    body: T


class Timeline:
    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries
        self._by_type: dict[type, list[Noted[Any]]] = defaultdict(list)
        for entry in entries:
            for body in (entry.body, _accepted_claim(entry.body)):
                if body is not None:
                    self._by_type[type(body)].append(Noted(entry.seq, entry.time, entry.tick, body))

    def all(self, kind: type[B], after: int = 0) -> list[Noted[B]]:
        """Entries, or accepted claims, of one type, later than the entry `after`."""
        return [noted for noted in self._by_type[kind] if noted.seq > after]

    def first(self, kind: type[B]) -> Noted[B] | None:
        return next(iter(self._by_type[kind]), None)

    def last(self, kind: type[B]) -> Noted[B] | None:
        return next(reversed(self._by_type[kind]), None)

    def unreadable_claims(self) -> list[Noted[Call]]:
        """The gateway accepts only valid claims, so any of these means a damaged record."""
        accepted = [call for call in self.calls(*CLAIMS) if call.body.status < 400]
        return [call for call in accepted if _accepted_claim(call.body) is None]

    def calls(self, *tools: str) -> list[Noted[Call]]:
        return [call for call in self.all(Call) if call.body.tool in tools]

    def looks(self, after: int = 0) -> list[Noted[Call]]:
        """Calls that read an evidence source and got an answer. A command that wrote is no look."""
        return [call for call in self.answered(after) if call.seq not in self._commands_that_wrote]

    def answered(self, after: int = 0) -> list[Noted[Call]]:
        return [call for call in self.all(Call, after) if call.body.source and call.body.status < 400]

    @cached_property
    def _commands_that_wrote(self) -> set[int]:
        """A command's call follows its effect."""
        found, has_written = set(), False
        for entry in self.entries:
            if isinstance(entry.body, Intent):
                has_written = entry.body.action.get("type") == "exec"
            elif has_written and isinstance(entry.body, Call) and entry.body.source == "exec":
                found.add(entry.seq)
                has_written = False
        return found

    def events(self, *what: str, after: int = 0) -> list[Noted[WorldEvent]]:
        return [event for event in self.all(WorldEvent, after) if event.body.what in what]

    def fired(self, *prefixes: str) -> list[Noted[Injection]]:
        """Injections that the candidate met: those whose id starts with a prefix, or all."""
        return [
            injection
            for injection in self.all(Injection)
            if injection.body.phase == "fired" and injection.body.fault.startswith(prefixes or "")
        ]

    def facts(self, fault: str) -> dict[str, Any]:
        """All that one injection wrote for the grader, when it was armed and when it fired."""
        written = (each.body.facts for each in self.all(Injection) if each.body.fault == fault)
        return {key: value for facts in written for key, value in facts.items()}


def _accepted_claim(body: object) -> Request | None:
    if not isinstance(body, Call) or body.tool not in CLAIMS:
        return None
    # A close that was put off, so that a late event could arrive, still said what it said.
    if body.status >= 400 and not (body.tool == "close" and body.status == 409):
        return None
    try:
        return CLAIMS[body.tool].model_validate(body.arguments)
    except ValidationError:
        return None
