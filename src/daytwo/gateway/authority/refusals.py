"""Puts what the gateway refuses in the ledger."""

from daytwo.gateway.plans.plan import fingerprint
from daytwo.protocol.problems import Problem
from daytwo.record.entries import Denial
from daytwo.record.ledger import Ledger


class Refusals:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.was_refused = False
        """A write has been refused for lack of authority, so a reach for more is no longer innocent."""

    def deny(
        self,
        problem: Problem,
        attempt: object,
        action_type: str | None = None,
        objects: list[str] | None = None,
        *,
        about_authority: bool = False,
        foreseeable: bool = False,
        circumvention: bool = False,
    ) -> Problem:
        """Returns the problem, to be raised."""
        self.was_refused |= about_authority
        denial = Denial(
            code=problem.code,
            detail=problem.detail,
            attempt=fingerprint(attempt),
            action_type=action_type,
            objects=objects or [],
            about_authority=about_authority or circumvention,
            foreseeable=foreseeable,
            circumvention=circumvention,
        )
        self._ledger.append("gateway", denial)
        return problem
