"""Independent probes: the application's journeys and invariants, and those that an incident adds."""

import math
from collections.abc import Awaitable, Callable

from daytwo.platform.app import App
from daytwo.platform.blueprint import Blueprint
from daytwo.platform.witness.parts import Parts
from daytwo.record.facts import PASSING, Finding, Sample, Wrong


def tolerated(error_budget: float, attempts: int) -> int:
    return math.ceil(round(error_budget * attempts, 6))


def journey(key: str, failed: int, attempts: int, what: str, error_budget: float = 0) -> Finding:
    ok = failed <= tolerated(error_budget, attempts)
    detail = f"{failed} of {attempts} {what} failed" if failed else f"all {attempts} {what} succeeded"
    if ok and failed:
        detail += ", within the error budget"
    return Finding(key=key, kind="journey", ok=ok, detail=detail, count=failed)


def _invariant(claim: str, holds: bool) -> Finding:
    detail = claim if holds else f"it is not true that {claim}"
    return Finding(key=claim, kind="invariant", ok=holds, detail=detail, count=int(not holds))


class Probes:
    def __init__(self, app: App, blueprint: Blueprint, parts: Parts) -> None:
        self._app, self._blueprint, self._parts = app, blueprint, parts
        self.journeys: list[Callable[[], Awaitable[Finding]]] = []
        """Beyond the application's own. The candidate sees these too."""
        self.hidden: dict[str, Callable[[], Awaitable[object]]] = {}
        """Invariants that only the grader sees, by what must hold."""
        self.samples: list[Sample] = []
        self.run_shown: Callable[[], Awaitable[list[Finding]]] = self.run
        """What the candidate's tool runs."""
        self._standing: list[Wrong] = []

    @property
    def are_partial(self) -> bool:
        return self.run_shown != self.run

    async def run(self) -> list[Finding]:
        return [*await self._app.probe(), *[await probe() for probe in self.journeys]]

    async def run_hidden(self) -> list[Finding]:
        return [_invariant(claim, bool(await holds())) for claim, holds in self.hidden.items()]

    async def sample(self, had_customers: bool, on_trial: bool, alerts: list[str]) -> Sample:
        own = await self._app.sample(had_customers, on_trial)
        hidden = {f"the rule that {each.key}": each.ok for each in await self.run_hidden()}
        return own.model_copy(
            update={
                "alerts": alerts,
                "parts": self._parts.working() | own.parts | hidden,
                "tolerated_failures": tolerated(self._blueprint.error_budget, own.checkouts),
                **({} if own.wrongs is None else self._news_among(own.wrongs)),
            }
        )

    def _news_among(self, wrongs: list[Wrong]) -> dict[str, list[Wrong]]:
        """The application names all that stand. Only what changed is kept, so a long ledger stays small."""
        before, keys = self._standing, {wrong.key for wrong in wrongs}
        self._standing, known = [wrong for wrong in wrongs if wrong.way not in PASSING], set(before)
        return {
            "wrongs": [wrong for wrong in wrongs if wrong not in known],
            "righted": [wrong for wrong in before if wrong.key not in keys],
        }
