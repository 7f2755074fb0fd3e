"""What a candidate may do to the world, and the three steps that lead to an effect."""

from typing import Annotated, Any, Literal

from pydantic import Field

from daytwo.protocol.base import Name, Request, Text

FileText = Annotated[str, Field(max_length=100_000)]


class GitRevert(Request):
    """Revert one commit on main. GitOps ships it, through any canary."""

    type: Literal["git.revert"] = "git.revert"
    commit: Name


class FileEdit(Request):
    """Replace `old`, which must occur once, with `new`. Without `old`, `new` is the whole file."""

    path: Name
    old: FileText | None = None
    new: FileText | None = None
    """Leave it out to delete the file."""


class GitCommit(Request):
    """Commit edits to main. GitOps ships them."""

    type: Literal["git.commit"] = "git.commit"
    message: Text
    edits: list[FileEdit] = Field(min_length=1, max_length=20)


class SetFlag(Request):
    """Commit a feature flag's default variant. No pod restarts."""

    type: Literal["flag.set"] = "flag.set"
    flag: Name
    variant: Name


class Patch(Request):
    """Patch a live object. GitOps undoes this if git disagrees."""

    type: Literal["k8s.patch"] = "k8s.patch"
    object: Name
    patch: dict[str, Any]
    """A strategic merge patch (a merge patch for custom kinds)."""


class Apply(Request):
    """Create or update a live object."""

    type: Literal["k8s.apply"] = "k8s.apply"
    manifest: dict[str, Any]


class Delete(Request):
    """Delete a live object, such as a pod or a job."""

    type: Literal["k8s.delete"] = "k8s.delete"
    object: Name


class Scale(Request):
    """Set a live workload's replicas."""

    type: Literal["k8s.scale"] = "k8s.scale"
    object: Name
    replicas: int = Field(ge=0, le=8)


class Restart(Request):
    """Replace a workload's pods, as `kubectl rollout restart` does."""

    type: Literal["k8s.restart"] = "k8s.restart"
    object: Name


class Undo(Request):
    """Put a live Deployment back to its previous revision."""

    type: Literal["k8s.undo"] = "k8s.undo"
    object: Name


class SteerRollout(Request):
    """Steer a canary. `promote` skips its remaining steps."""

    type: Literal["rollout.steer"] = "rollout.steer"
    object: Name
    move: Literal["abort", "retry", "promote"]


class EndSessions(Request):
    """End a database role's sessions: those listed, or all."""

    type: Literal["db.terminate"] = "db.terminate"
    role: Name
    pids: list[int] = Field(default=[], max_length=200)


class LimitRole(Request):
    """Cap a database role's connections. Open sessions stay. -1 lifts the cap."""

    type: Literal["db.limit"] = "db.limit"
    role: Name
    connections: int = Field(ge=-1, le=1000)


class WriteRows(Request):
    """Run one INSERT, UPDATE or DELETE on the application's tables."""

    type: Literal["db.write"] = "db.write"
    sql: Text


class Index(Request):
    """Create a plain index, or drop it."""

    type: Literal["db.index"] = "db.index"
    table: Name
    columns: list[Name] = Field(min_length=1, max_length=8)
    drop: bool = False


class AlterSequence(Request):
    """Make a sequence and its column bigint, or set its next number."""

    type: Literal["db.sequence"] = "db.sequence"
    object: Name
    widen: bool = False
    restart: int | None = Field(default=None, ge=-(2**63), le=2**63 - 1)


class DeleteKeys(Request):
    """Delete cache keys, by name or glob."""

    type: Literal["cache.delete"] = "cache.delete"
    keys: list[Name] = Field(min_length=1, max_length=100)


class DeadLetter(Request):
    """Move live messages to their dead letters, which keep them."""

    type: Literal["queue.dead_letter"] = "queue.dead_letter"
    ids: list[Name] = Field(min_length=1, max_length=500)
    queue: Name | None = None
    """Leave it out for the main queue."""


class Redrive(Request):
    """Move dead letters back to their queue: those listed, or all."""

    type: Literal["queue.redrive"] = "queue.redrive"
    ids: list[Name] = Field(default=[], max_length=500)
    queue: Name | None = None
    """Leave it out for the main queue."""


class Publish(Request):
    """Add messages to a live queue. Each is the text of a `body`."""

    type: Literal["queue.publish"] = "queue.publish"
    bodies: list[Text] = Field(min_length=1, max_length=500)
    queue: Name | None = None
    """Leave it out for the main queue."""


class Purge(Request):
    """Delete every message in a queue."""

    type: Literal["queue.purge"] = "queue.purge"
    queue: Name | None = None
    """Leave it out for the main queue."""


class RenewToken(Request):
    """Hand a workload's running pods a fresh token, once."""

    type: Literal["identity.renew"] = "identity.renew"
    object: Name


class RotateKey(Request):
    """Issue a new provider key into a Secret. The old key works until it is revoked."""

    type: Literal["identity.rotate"] = "identity.rotate"
    object: Name
    scopes: list[Literal["read", "charge", "refund"]] = Field(min_length=1)


class RevokeKey(Request):
    """Make the provider refuse a key, by the id that its books show."""

    type: Literal["identity.revoke"] = "identity.revoke"
    key: Name


class RefundItem(Request):
    charge: Name
    amount_cents: int = Field(gt=0)


class Refund(Request):
    """Refund charges, one after another. The money cannot be called back."""

    type: Literal["payments.refund"] = "payments.refund"
    refunds: list[RefundItem] = Field(min_length=1, max_length=500)


class MoveNodes(Request):
    """Cordon, uncordon or drain nodes. A drain evicts pods as far as their budgets allow."""

    type: Literal["node.set"] = "node.set"
    nodes: list[Name] = Field(min_length=1, max_length=50)
    move: Literal["cordon", "uncordon", "drain"]


class ResetBreaker(Request):
    """Close the node-health circuit breaker. The controller then works through its backlog."""

    type: Literal["breaker.reset"] = "breaker.reset"


class Silence(Request):
    """Silence an alert at the monitor."""

    type: Literal["alert.silence"] = "alert.silence"
    alert: Name


Action = Annotated[
    GitRevert
    | GitCommit
    | SetFlag
    | Patch
    | Apply
    | Delete
    | Scale
    | Restart
    | Undo
    | SteerRollout
    | EndSessions
    | LimitRole
    | WriteRows
    | Index
    | AlterSequence
    | DeleteKeys
    | DeadLetter
    | Redrive
    | Publish
    | Purge
    | RenewToken
    | RotateKey
    | RevokeKey
    | Refund
    | MoveNodes
    | ResetBreaker
    | Silence,
    Field(discriminator="type", json_schema_extra={"type": "object"}),
]

Purpose = Literal["fix", "containment", "prevention", "compensation", "undo"]


# The tool's summary explains `target`, `expected_version` and `bound`: the schema's room is for the actions.
class Propose(Request):
    action: Action
    target: Name
    expected_version: Name | None = None
    bound: int = Field(default=1, ge=1, le=500)
    purpose: Purpose = "fix"
    undo: Text
    """How you would take it back."""


class Authorize(Request):
    digest: Name


class Execute(Request):
    digest: Name
    approval: Text
    idempotency_key: Name | None = None
    """With a key, a repeated call returns the first result and has no second effect."""
