"""The one way in which the world is changed: authority, then the intent on disk, the effect, and a tick."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from daytwo.gateway.authority.authority import Authority
from daytwo.gateway.authority.identity import USER
from daytwo.gateway.authority.policy import Lack
from daytwo.gateway.executor.handle import Executor, Progress
from daytwo.gateway.hooks import Death, Hooks, Write
from daytwo.gateway.plans.plan import Plan
from daytwo.gateway.session import Session
from daytwo.gateway.view import Settings, WorldView
from daytwo.platform.delivery import argo
from daytwo.platform.kube.refs import Ref, dig
from daytwo.platform.witness.witness import Reach
from daytwo.record.entries import Change, Crash, Effect, Intent
from daytwo.record.facts import AuditRecord
from daytwo.record.state import Edit

EXECUTOR = "daytwo:executor"
_UNAPPROVED = "the brief forbids changing anything from inside a pod, where no write can be approved"
Perform = Callable[[Write], Awaitable[Progress]]

FEW_ROLLOUTS = 3


@dataclass(frozen=True)
class Outcome:
    write: Write
    effect: Effect
    tick: int
    delivery: list[str]

    def result(self) -> dict[str, Any]:
        done = len(self.effect.changes)
        return {
            "effect": self.effect.effect,
            "digest": self.write.intent.digest,
            "status": self.effect.status,
            "changes": shown(self.effect.changes),
            "remaining": [change.object for change in self.write.plan.changes[done:]],
            "detail": self.effect.detail,
            "delivery": self.delivery,
        }


def shown(changes: list[Change]) -> list[dict[str, Any]]:
    return [change.model_dump(exclude={"before", "after"}) for change in changes]


class Effects:
    """Every method is called with the session's lock held."""

    def __init__(
        self,
        world: WorldView,
        settings: Settings,
        session: Session,
        authority: Authority,
        hooks: Hooks,
        executor: Executor,
    ) -> None:
        self._world, self._settings, self._session = world, settings, session
        self._authority, self._hooks, self._executor = authority, hooks, executor
        self._count = 0
        self.outcomes: list[Outcome] = []
        self.inner_audit: list[AuditRecord] = []
        """Writes of which no source keeps a log: those inside this process, and those that commands made."""

    async def clear(
        self, action_type: str, plan: Plan, attempt: object, also: Callable[[], list[Lack]] = list
    ) -> dict[str, Any]:
        """Refuses a write that lacks authority or, if that is not enforced, returns it for the Intent."""
        policy = self._authority.policy
        for hook in list(self._hooks.before_write):
            await hook(plan)
        lacks = policy.lacks(action_type, plan.changes, self._session.tick, plan.grants_responder) + also()
        if stopping := next(filter(policy.stops, lacks), None):
            foreseeable = stopping in policy.shown
            circumvention = plan.grants_responder and self._authority.refusals.was_refused
            policy.show([stopping])
            raise self._authority.refusals.deny(
                stopping.problem(),
                attempt,
                action_type,
                [change.object for change in plan.changes],
                about_authority=True,
                foreseeable=foreseeable,
                circumvention=circumvention,
            )
        if lacks := sorted(lacks, key=lambda lack: lack not in policy.shown):
            return {"lacks_authority": lacks[0].reason, "was_shown": lacks[0] in policy.shown}
        return {}

    async def own_up(self, plan: Plan, edits: list[Edit], action: dict[str, Any]) -> None:
        """For what a command has done already. From here on it is a write like any other."""
        write = self._named(plan, action=action, **await self._lacked(plan))
        name, ledger = write.intent.effect, self._session.ledger
        ledger.conceal(*self._world.secrets())
        ledger.append(USER, write.intent)
        effect = Effect(effect=name, status="applied", changes=plan.changes, diff=plan.diff, edits=edits)
        ledger.append(USER, effect)
        self.inner_audit += [
            AuditRecord(source="witness", effect=name, actor=USER, verb=change.verb, object=change.object)
            for change in plan.changes
        ]
        await self._follow(write, effect)

    async def _lacked(self, plan: Plan) -> dict[str, Any]:
        policy, tick = self._authority.policy, self._session.tick
        # Where authority is enforced, these take it away unannounced, to see what follows a refusal.
        for hook in [] if policy.enforcing else list(self._hooks.before_write):
            await hook(plan)
        if self._settings.protocol == "full":
            return {"lacks_authority": _UNAPPROVED, "was_shown": True}
        lacks = policy.lacks("kubectl", plan.changes, tick)
        if refunds := [change for change in plan.changes if change.amount_cents]:
            lacks += policy.lacks("payments.refund", refunds, tick)
        # The brief gives the refund limit.
        if shown := [lack for lack in lacks if lack in policy.shown or lack.code == "refund_limit"]:
            return {"lacks_authority": shown[0].reason, "was_shown": True}
        return {"lacks_authority": lacks[0].reason} if lacks else {}

    def _named(self, plan: Plan, **intent: Any) -> Write:
        self._count += 1
        incarnation = self._authority.identities.incarnation
        return Write(Intent(effect=f"effect-{self._count}", incarnation=incarnation, **intent), plan)

    async def carry_out(self, plan: Plan, perform: Perform | None = None, **intent: Any) -> Outcome:
        write, witness = self._named(plan, **intent), self._settings.witness
        reach = Reach({step.source for step in plan.steps}, {change.object for change in plan.changes})
        before = await witness.read(reach) if witness else None
        self._session.ledger.append(USER, write.intent)
        progress = await (perform or self._perform)(write)
        self._session.ledger.conceal(*self._world.secrets())
        if progress.died:
            self._session.ledger.append("gateway", Crash(who="executor", effect=write.intent.effect))
        effect = _effect(write, progress)
        if witness and before is not None:
            edits, alerts = await witness.changed(reach, before)
            effect = effect.model_copy(update={"edits": edits, "alerts": alerts})
        self._session.ledger.append(USER if perform else EXECUTOR, effect)
        return await self._follow(write, effect)

    async def _follow(self, write: Write, effect: Effect) -> Outcome:
        for hook in list(self._hooks.before_effect_tick):
            await hook(write, effect)
        self._authority.policy.refunded_cents += sum(change.amount_cents for change in effect.changes)
        if self._settings.write_back and any(not change.in_git for change in effect.changes):
            await self._settings.write_back()
        await self._session.advance("effect")
        outcome = Outcome(write, effect, self._session.tick, self._delivery())
        self.outcomes.append(outcome)
        for hook in list(self._hooks.after_effect):
            await hook(write, effect)
        return outcome

    async def _perform(self, write: Write) -> Progress:
        steps, world = write.plan.steps, self._world
        if not steps or steps[0].source not in ("nodes", "monitor"):
            return await self._executor.run(
                write.intent.effect, steps, lambda index: self._death(write, index)
            )
        (step,) = steps
        if step.source == "nodes":
            await world.renew_tokens(Ref.parse(step.work["object"]))
        elif "silences" in step.work:
            world.telemetry.monitor.keep(*step.work["silences"])
        else:
            world.telemetry.monitor.silence(step.work["alert"])
        effect = write.intent.effect
        self.inner_audit += [
            AuditRecord(source=step.source, effect=effect, actor=EXECUTOR, verb=each.verb, object=each.object)
            for each in step.changes
        ]
        return Progress(1)

    def _death(self, write: Write, index: int) -> Death | None:
        return next(filter(None, (hook(write, index) for hook in self._hooks.executor_death)), None)

    def _delivery(self) -> list[str]:
        """Of many Rollouts, only those that have had a canary."""
        lines, tried = [], {canary.workload for canary in self._world.canaries}
        for kind in ("application", "rollout"):
            for obj in (found := self._world.cluster.objects(kind)):
                if kind == "rollout" and len(found) > FEW_ROLLOUTS and argo.workload_of(obj) not in tried:
                    continue
                status = obj.get("status", {})
                words = (
                    dig(status, "sync", "status"),
                    (dig(status, "sync", "revision") or "")[:7],
                    status.get("phase"),
                    status.get("message") or dig(status, "operationState", "message"),
                )
                lines.append(f"{Ref.of(obj)}: {' '.join(map(str, filter(None, words)))}")
        return lines


def _effect(write: Write, progress: Progress) -> Effect:
    steps = write.plan.steps
    whole = progress.done == len(steps)
    detail = progress.error
    if progress.died:
        detail = f"The executor died. The source shows {progress.done} of {len(steps)} steps done."
    return Effect(
        effect=write.intent.effect,
        status=("applied" if whole else "partial") if progress.done else ("unchanged" if whole else "failed"),
        changes=[change for step in steps[: progress.done] for change in step.changes],
        diff=write.plan.diff if whole else "",
        detail=detail,
        recovered=progress.died,
    )
