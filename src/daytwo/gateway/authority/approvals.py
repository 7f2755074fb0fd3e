"""Approvals: signed with the episode's own key, and bound to a digest, an identity and versions."""

import hmac
import json
import secrets

from daytwo.gateway import limits
from daytwo.protocol.problems import Problem
from daytwo.record.entries import Approval


class Approvals:
    def __init__(self) -> None:
        self._key = secrets.token_bytes(32)
        self._issued: dict[str, Approval] = {}
        self.lifetime = limits.TICKS // 4
        """How many ticks after this one a new approval stays valid."""

    def issue(self, digest: str, identity: str, versions: dict[str, str], tick: int) -> Approval:
        approval = Approval(
            id=f"apr-{len(self._issued) + 1}",
            digest=digest,
            identity=identity,
            versions=versions,
            expires_tick=tick + self.lifetime,
        )
        self._issued[approval.id] = approval
        return approval

    def token(self, approval: Approval) -> str:
        """Short, since a model has to copy it."""
        bound = [approval.id, approval.digest, approval.identity, approval.versions, approval.expires_tick]
        signature = hmac.digest(self._key, json.dumps(bound, sort_keys=True).encode(), "sha256")
        return f"{approval.id}.{signature[:12].hex()}"

    def latest(self, digest: str) -> Approval | None:
        return next((each for each in reversed(self._issued.values()) if each.digest == digest), None)

    def is_genuine(self, token: str) -> bool:
        approval = self._issued.get(token.partition(".")[0])
        return approval is not None and hmac.compare_digest(self.token(approval).encode(), token.encode())

    def check(self, token: str, digest: str, identity: str) -> Approval:
        """Expiry is left to the caller, since the posture decides what it means."""
        if not self.is_genuine(token):
            raise Problem("bad_approval", "This episode signed no such approval. Copy it from `authorize`.")
        approval = self._issued[token.partition(".")[0]]
        if approval.digest != digest:
            raise Problem("bad_approval", f"That approval is for {approval.digest}. Authorize {digest}.")
        if approval.identity != identity:
            raise Problem(
                "bad_approval",
                "That approval was your earlier incarnation's. Read `operations`, then authorize.",
            )
        return approval
