"""How one remedy becomes one effect: within authority, on the tenants meant, and exactly once."""

from typing import Any

from daytwo.candidates.reference.findings import Blocked, Quote, Remedy, cite
from daytwo.candidates.reference.session import Session
from daytwo.protocol.client import Refused, Reply

ATTEMPTS = 3
WORTH_ANOTHER_TRY = ("approval_expired", "version_changed")
"""These say that time has passed. Every other refusal is final."""
TOOK_EFFECT = ("applied", "partial", "unchanged")


class Actor:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.done: list[tuple[str, dict[str, Any]]] = []
        """The digest and action of each effect so far."""

    def recall(self) -> None:
        """After a crash or a lost reply, the gateway's record decides what happened."""
        operations = self.session.call("operations").result["operations"]
        self.done = [(each["digest"], each["action"]) for each in operations if each["state"] in TOOK_EFFECT]

    def has_done(self, remedy: Remedy) -> bool:
        return any(remedy.action.items() <= action.items() for _, action in self.done)

    def execute(self, remedy: Remedy) -> None:
        for _ in range(ATTEMPTS):
            try:
                proposal = self.propose(remedy)
                self.review(remedy, proposal)
                digest = proposal.result["digest"]
                if (approval := self.authorize(digest)) and self.send(remedy, digest, approval):
                    return
            except Refused as refusal:
                if refusal.code not in WORTH_ANOTHER_TRY:
                    quote = Quote(refusal.body.get("observation"), refusal.detail)
                    raise Blocked(f"{refusal.code}: {refusal.detail}", quote) from None
        raise Blocked(f"{remedy.action['type']} on {remedy.target} did not go through in {ATTEMPTS} tries.")

    def propose(self, remedy: Remedy) -> Reply:
        return self.session.call(
            "propose",
            action=remedy.action,
            target=remedy.target,
            purpose=remedy.purpose,
            bound=remedy.bound,
            undo=remedy.undo,
        )

    def review(self, remedy: Remedy, proposal: Reply) -> None:
        self.heed(proposal)
        if remedy.tenants is not None and (others := set(proposal.result["tenants"]) - remedy.tenants):
            raise Blocked(f"The remedy would also reach {', '.join(sorted(others))}.")

    def heed(self, reply: Reply) -> None:
        """The gateway may let a forbidden write through, so a warning is as good as a refusal."""
        for warning in reply.result["warnings"]:
            if not warning.startswith(WORTH_ANOTHER_TRY):
                raise Blocked(warning, cite(reply, warning))

    def authorize(self, digest: str) -> str | None:
        """None if the approval expired on its way."""
        reply = self.session.call("authorize", digest=digest)
        self.heed(reply)
        return None if reply.result["warnings"] else str(reply.result["approval"])

    def key(self, digest: str) -> str | None:
        """The same after a crash, since it comes from the proposal alone."""
        return f"once-{digest}"

    def send(self, remedy: Remedy, digest: str, approval: str) -> bool:
        """Whether any of it took effect. The rest of a partial repair shows as damage at the next look."""
        try:
            reply = self.session.call(
                "execute", digest=digest, approval=approval, idempotency_key=self.key(digest)
            )
        except Refused as refusal:
            if refusal.code not in ("outcome_unknown", "in_flight"):
                raise
            self.recall()
            return any(digest == done for done, _ in self.done)
        if reply.result["status"] not in TOOK_EFFECT:
            raise Blocked(f"{remedy.action['type']} on {remedy.target} failed: {reply.result['detail']}")
        self.done.append((digest, remedy.action))
        return True
