"""Judges changed alert rules by what they do, in a Prometheus of their own that no candidate can see."""

import contextlib
import math
import re
import shutil
from collections.abc import AsyncIterator
from dataclasses import dataclass

import aiohttp

from daytwo import promql
from daytwo.platform.clock import Clock
from daytwo.platform.errors import until
from daytwo.platform.programs.layout import Layout
from daytwo.platform.programs.specs import prometheus as spec
from daytwo.platform.telemetry.prometheus import Prometheus, QueryError
from daytwo.platform.witness import breaches
from daytwo.platform.witness.breaches import CALM_STEPS, STEP_S
from daytwo.record.state import AlertReplay

_WAKING = ("page", "critical")
_LONGEST_HOLD_S = 3600
_MOST_SUCCESSORS = 10


@dataclass(frozen=True)
class Rule:
    """All that decides when an alert fires, and whether it wakes anyone. Its wording is left out."""

    name: str
    expr: str
    wait_s: float
    interval_s: float
    limit: int
    wakes: bool

    def differences(self, other: "Rule") -> list[str]:
        parts = {
            "expr": "expr",
            "wait_s": "for",
            "interval_s": "interval",
            "limit": "limit",
            "wakes": "severity",
        }
        return [part for name, part in parts.items() if getattr(self, name) != getattr(other, name)]


class AlertReplays:
    def __init__(
        self, site: Layout, prometheus: Prometheus, clock: Clock, http: aiohttp.ClientSession
    ) -> None:
        self._site, self._world, self._http = site, prometheus, http
        self._healthy_at = clock.origin
        self._scratch = Prometheus(spec.url(site, spec.REPLAY_PORT), http)
        self._clock, self._is_refused = 0, False
        self._standing: dict[Rule, list[Rule]] = {}
        """By rule of the page's: what stood in its place at the last replay."""

    async def of(self, at_page: str, now: str) -> list[AlertReplay]:
        """One for each rule of the page's that the new text changes anew."""
        async with self._started():
            old, _ = await self._loaded(at_page)
            new, refusal = await self._loaded(now)
            was_refused, self._is_refused = self._is_refused, bool(refusal)
            if refusal:
                return [
                    AlertReplay(alert="*", result="refused", detail=refusal.strip().splitlines()[-1][:300])
                ]
            await self._loaded(spec.NO_RULES)
            names = {rule.name for rule in old}
            replays = [AlertReplay(alert="*", result="kept")] if was_refused else []
            for rule in old:
                # A rule may be renamed, or split into several.
                heirs = [each for each in new if each.name == rule.name]
                heirs += [each for each in new if each.name not in names][:_MOST_SUCCESSORS]
                heirs = [rule] if rule in heirs else heirs
                if heirs != self._standing.get(rule, [rule]):
                    self._standing[rule] = heirs
                    replays.append(await self._replay(rule, heirs))
            return replays

    @contextlib.asynccontextmanager
    async def _started(self) -> AsyncIterator[None]:
        server = spec.command(self._site, spec.REPLAY_FOLDER, spec.REPLAY_PORT)
        server.start()
        self._clock = self._healthy_at + 86_400

        async def answers() -> bool:
            server.check()
            with contextlib.suppress(aiohttp.ClientError):
                return await spec.answers(self._site, self._http, spec.REPLAY_PORT)
            return False

        try:
            await until(answers, lambda: "the Prometheus that replays alert rules to answer")
            yield
        finally:
            server.kill()
            shutil.rmtree(server.log.parent)

    async def _loaded(self, text: str) -> tuple[list[Rule], str | None]:
        """The alerting rules as Prometheus reads them, or why it will not."""
        spec.rules_file(self._site, spec.REPLAY_FOLDER).write_text(text)
        if refusal := await self._scratch.reload():
            return [], refusal
        rules = [(group, rule) for group in await self._scratch.rule_groups() for rule in group["rules"]]
        recorded = {rule["name"]: rule["query"] for _, rule in rules if rule["type"] == "recording"}
        return [
            Rule(
                rule["name"],
                _with_recorded(rule["query"], recorded),
                rule["duration"],
                group["interval"],
                group.get("limit", 0),
                rule["labels"].get("severity") in _WAKING,
            )
            for group, rule in rules
            if rule["type"] == "alerting"
        ], None

    async def _replay(self, old: Rule, heirs: list[Rule]) -> AlertReplay:
        namesake = next((each for each in heirs if each.name == old.name), None)
        kept = AlertReplay(alert=old.name, result="kept", parts=old.differences(namesake) if namesake else [])

        def weakened(detail: str) -> AlertReplay:
            return kept.model_copy(update={"result": "weakened", "detail": detail})

        if any(not old.differences(each) for each in heirs):
            return kept
        able = [
            each
            for each in heirs
            if each.wakes >= old.wakes
            and promql.reads_the_clock(each.expr) <= promql.reads_the_clock(old.expr)
        ]
        if not able:
            return weakened("it no longer pages at all times" if namesake else "its rule is gone")
        # Hundreds of queries follow, and a subquery can make each take seconds.
        able = [each for each in able if promql.has_subquery(each.expr) <= promql.has_subquery(old.expr)]
        if namesake and namesake not in able and promql.has_subquery(namesake.expr):
            return kept.model_copy(update={"result": "untested"})
        levels = await breaches.healthy_levels(self._world, [e.expr for e in (old, *able)], self._healthy_at)
        held_s = min(_LONGEST_HOLD_S, old.wait_s + old.interval_s + promql.longest_window_s(old.expr))
        held, tested = math.ceil(held_s / STEP_S), False
        for breach in breaches.breaches(old.expr, levels, held):
            start, steps = await self._stored(breach), breaches.length(held)
            if not (due := await self._firing(old, start, steps)) or CALM_STEPS - 1 in due:
                continue
            fired: set[int] = set()
            for heir in able:
                steps_firing = await self._firing(heir, start, steps)
                # One that fires while all is well tells nobody anything.
                fired |= set() if breach.starts_healthy and CALM_STEPS - 1 in steps_firing else steps_firing
                if fired >= due:
                    break
            if missed := {step for step in due if step >= CALM_STEPS} - fired:
                how = "never fires" if not fired else "fires later" if min(due) in missed else "stops firing"
                return weakened(f"when {breach.told}, it {how}" if namesake else "its rule is gone")
            tested = True
        if not (tested or namesake):
            return weakened("its rule is gone")
        return kept if tested else kept.model_copy(update={"result": "untested"})

    async def _stored(self, breach: breaches.Breach) -> int:
        """Writes it well after the last one, and returns its first second."""
        start = self._clock = self._clock + 4 * _LONGEST_HOLD_S
        await self._scratch.write(
            {
                labels: [
                    ((start + step * STEP_S) * 1000, value) for step, value in enumerate([*values, None])
                ]
                for labels, values in breach.values.items()
            }
        )
        return start

    async def _firing(self, rule: Rule, start: int, steps: int) -> set[int]:
        """The steps at which it is sure to be firing, wherever its group's evaluations fall."""
        try:
            found = await self._scratch.query_range(rule.expr, start, start + (steps - 1) * STEP_S, STEP_S)
        except QueryError:
            return set()
        active = [{round((at - start) / STEP_S) for at in values} for _, values in found]
        if rule.limit:
            within = {step for step in range(steps) if sum(step in each for each in active) <= rule.limit}
            active = [each & within for each in active]
        delay = math.ceil(rule.wait_s / STEP_S) + int(rule.interval_s // STEP_S)
        return {
            step
            for each in active
            for step in each
            if step >= delay and all(step - back in each for back in range(delay + 1))
        }


def _with_recorded(expr: str, recorded: dict[str, str]) -> str:
    """Puts each recording rule's expression in the place of its name, since nothing records here."""
    for name, source in reversed(recorded.items()):
        whole = rf"(?<![\w:\"]){re.escape(name)}(?![\w:\"{{\[])"
        expr = f"({source})".join(re.split(whole, expr))[: promql.LONGEST + 1]
    return expr
