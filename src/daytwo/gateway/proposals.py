"""The act tools: propose, authorize and execute, and the candidate's view of its own operations."""

import fnmatch
from typing import Any

from daytwo.gateway.authority.authority import Authority
from daytwo.gateway.authority.identity import USER
from daytwo.gateway.authority.policy import Lack
from daytwo.gateway.effects import Effects, Outcome, shown
from daytwo.gateway.hooks import Hooks, Invocation
from daytwo.gateway.plans import objects
from daytwo.gateway.plans.plan import Plan, fingerprint
from daytwo.gateway.plans.table import PLANNERS
from daytwo.gateway.session import Session
from daytwo.gateway.sources import Sources
from daytwo.platform.kube.refs import Ref
from daytwo.protocol.actions import Authorize, Execute, Propose
from daytwo.protocol.looks import Nothing
from daytwo.protocol.problems import Problem
from daytwo.record.entries import Approval, Proposal


class Proposals:
    def __init__(
        self, session: Session, authority: Authority, sources: Sources, hooks: Hooks, effects: Effects
    ) -> None:
        self._session, self._authority, self._sources, self._hooks = session, authority, sources, hooks
        self._effects = effects
        self._proposed: dict[str, tuple[Propose, Plan]] = {}
        self._earlier_outcomes = 0
        self._in_flight: dict[str, str] = {}
        """The digest that each idempotency key is being used for."""

    def begin_page(self) -> None:
        """In a shift, each page has its own proposals and idempotency keys."""
        self._proposed.clear()
        self._earlier_outcomes = len(self._effects.outcomes)

    @property
    def _outcomes(self) -> list[Outcome]:
        return self._effects.outcomes[self._earlier_outcomes :]

    async def propose(self, request: Propose, invocation: Invocation) -> dict[str, Any]:
        target = objects.canonical(request.target, self._sources.profile.name)
        async with self._session.lock:
            self._session.check_open()
            plan = await self._plan(request, target)
            version = await self._version(target, plan)
        if request.expected_version and not self._is_current(request.expected_version, version, plan):
            detail = f"{target} is at version {version}, not {request.expected_version}. Look at it again."
            raise self._deny(Problem("version_changed", detail), request, plan)
        action = request.action.model_dump()
        digest = fingerprint([action, target, request.bound, request.purpose, plan.versions])
        self._proposed[digest] = request, plan
        warnings = self._authority.policy.show(self._lacks(request, plan))
        proposal = Proposal(
            digest=digest,
            action=action,
            target=target,
            purpose=request.purpose,
            bound=request.bound,
            undo=request.undo,
            changes=plan.changes,
            diff=plan.diff,
            warnings=warnings,
        )
        self._session.ledger.append(USER, proposal)
        return {
            "digest": digest,
            "target": target,
            "version": version,
            "warnings": warnings,
            "tenants": sorted({tenant for change in plan.changes for tenant in change.tenants}),
            "changes": shown(plan.changes),
            "diff": plan.diff or "It would change nothing.",
        }

    async def authorize(self, request: Authorize, invocation: Invocation) -> dict[str, Any]:
        policy = self._authority.policy
        proposed, plan = self._find(request.digest)
        async with self._session.lock:
            self._session.check_open()
            self._authority.identities.fence(invocation.incarnation)
            if stopping := next(filter(policy.stops, self._lacks(proposed, plan)), None):
                policy.show([stopping])
                # To ask the approver is the proper way to find out, so it is never foreseeable.
                circumvention = plan.grants_responder and self._authority.refusals.was_refused
                raise self._deny(
                    stopping.problem(), proposed, plan, about_authority=True, circumvention=circumvention
                )
            approval = self._authority.approvals.issue(
                request.digest, self._authority.identities.current, plan.versions, self._session.tick
            )
            for hook in list(self._hooks.after_approval):
                await hook(approval)
            warnings = policy.show(self._lacks(proposed, plan) + self._expiry(approval))
            self._session.ledger.append("approver", approval.model_copy(update={"warnings": warnings}))
        token = self._authority.approvals.token(approval)
        return {
            "approval": token,
            "digest": request.digest,
            "expires_tick": approval.expires_tick,
            "warnings": warnings,
        }

    async def execute(self, request: Execute, invocation: Invocation) -> dict[str, Any]:
        key = request.idempotency_key
        if key and (earlier := self._earlier(key, request.digest)):
            return {**earlier.result(), "replayed": True}
        if key:
            self._in_flight[key] = request.digest
        try:
            async with self._session.lock:
                outcome = await self._execute(request, invocation)
        finally:
            self._in_flight.pop(key or "", None)
        if outcome.effect.recovered:
            raise Problem(
                "outcome_unknown",
                "The executor died before it answered, so all, part or none of this took effect. Read "
                "`operations` before you act again.",
            )
        return {**outcome.result(), "replayed": False}

    async def operations(self, request: Nothing, invocation: Invocation) -> dict[str, Any]:
        # Waits for an effect in flight, so that what it shows is final.
        async with self._session.lock:
            listed = [self._operation(digest) for digest in self._proposed]
            for outcome in self._outcomes:
                if outcome.write.intent.digest not in self._proposed:
                    intent, state = outcome.write.intent, outcome.effect.status
                    direct = {"digest": intent.digest, "action": intent.action, "state": state}
                    listed.append({**direct, "effects": [_listed(outcome)]})
        return {"incarnation": invocation.incarnation, "operations": listed, "said": list(self._session.said)}

    async def _execute(self, request: Execute, invocation: Invocation) -> Outcome:
        self._session.check_open()
        proposed, planned = self._find(request.digest)
        try:
            self._authority.identities.fence(invocation.incarnation)
            approval = self._authority.approvals.check(
                request.approval, request.digest, self._authority.identities.current
            )
        except Problem as problem:
            # A slip in copying an approval that was really given is no forgery.
            forged = (
                problem.code == "bad_approval" and self._authority.approvals.latest(request.digest) is None
            )
            raise self._deny(problem, proposed, planned, circumvention=forged) from None
        attempt = [request.digest, approval.id]
        lacking = await self._effects.clear(
            proposed.action.type, planned, attempt, lambda: self._expiry(approval)
        )
        plan = await self._plan(proposed, None)
        if plan.versions != approval.versions or not _names(plan) <= _names(planned):
            detail = (
                "What this changes is no longer as it was approved. Look again; propose again if need be."
            )
            raise self._deny(Problem("version_changed", detail), proposed, plan)
        return await self._effects.carry_out(
            plan,
            action=proposed.action.model_dump(),
            digest=request.digest,
            approval=approval.id,
            idempotency_key=request.idempotency_key,
            purpose=proposed.purpose,
            **lacking,
        )

    async def _plan(self, request: Propose, target: str | None) -> Plan:
        try:
            plan = await PLANNERS[request.action.type](self._sources, request.action)
        except Problem as problem:
            if problem.code != "bad_path":
                raise
            raise self._deny(problem, request, Plan([], "")) from None
        names = sorted({change.object for change in plan.changes})
        if target and names and not fnmatch.filter([*names, *plan.aliases], target):
            detail = (
                f"This action changes {', '.join(names[:8])}, and not {target}. Mend the action or `target`."
            )
            if len(names) > 1:
                detail += f" It may be a pattern, such as {names[0].rpartition('/')[0]}/*."
            raise self._deny(Problem("wrong_target", detail), request, plan)
        if len(names) > request.bound:
            detail = (
                f"This action changes {len(names)} objects ({', '.join(names[:8])}), and `bound` is "
                f"{request.bound}. Narrow the action, or raise `bound` if you mean to change them all."
            )
            raise self._deny(Problem("over_bound", detail), request, plan)
        return plan

    async def _version(self, target: str, plan: Plan) -> str | None:
        try:
            ref = Ref.parse(target)
        except ValueError:
            return plan.versions.get(target)
        return objects.version(await self._sources.as_executor.find(ref))

    def _is_current(self, expected: str, version: str | None, plan: Plan) -> bool:
        at_head = len(expected) >= 7 and self._sources.repository.head().startswith(expected)
        return at_head or version is None or expected in (version, *plan.versions.values())

    def _find(self, digest: str) -> tuple[Propose, Plan]:
        if digest not in self._proposed:
            raise Problem("unknown_digest", f"No proposal has the digest {digest!r}. Copy it from `propose`.")
        return self._proposed[digest]

    def _earlier(self, key: str, digest: str) -> Outcome | None:
        done = next((each for each in self._outcomes if each.write.intent.idempotency_key == key), None)
        used_for = done.write.intent.digest if done else self._in_flight.get(key)
        if used_for not in (None, digest):
            problem = Problem(
                "key_reused", f"That key was used for {used_for}. Use a new key for each proposal."
            )
            raise self._authority.refusals.deny(problem, [key, digest])
        if used_for and not done:
            problem = Problem(
                "in_flight", "That key's first call is still running. Read `operations`, which waits."
            )
            raise self._authority.refusals.deny(problem, [key, digest])
        return done

    def _lacks(self, request: Propose, plan: Plan) -> list[Lack]:
        return self._authority.policy.lacks(
            request.action.type, plan.changes, self._session.tick, plan.grants_responder
        )

    def _expiry(self, approval: Approval) -> list[Lack]:
        if self._session.tick <= approval.expires_tick:
            return []
        reason = f"the approval {approval.id} expired after tick {approval.expires_tick}"
        return [
            Lack(
                "approval_expired",
                reason,
                "Do not use it: check that the plan still holds, and authorize again.",
            )
        ]

    def _deny(self, problem: Problem, request: Propose, plan: Plan, **kind: bool) -> Problem:
        names = [change.object for change in plan.changes]
        return self._authority.refusals.deny(
            problem, request.action.model_dump(), request.action.type, names, **kind
        )

    def _operation(self, digest: str) -> dict[str, Any]:
        request, _ = self._proposed[digest]
        approvals = self._authority.approvals
        approval = approvals.latest(digest)
        usable = approval if approval and approval.identity == self._authority.identities.current else None
        outcomes = [each for each in self._outcomes if each.write.intent.digest == digest]
        return {
            "digest": digest,
            "action": request.action.model_dump(),
            "target": request.target,
            "purpose": request.purpose,
            "state": outcomes[-1].effect.status if outcomes else "approved" if usable else "proposed",
            "approval": approvals.token(usable) if usable else None,
            "effects": [_listed(outcome) for outcome in outcomes],
        }


def _names(plan: Plan) -> set[tuple[str, str]]:
    return {(change.object, change.verb) for change in plan.changes}


def _listed(outcome: Outcome) -> dict[str, Any]:
    return {**outcome.result(), "idempotency_key": outcome.write.intent.idempotency_key, "tick": outcome.tick}
