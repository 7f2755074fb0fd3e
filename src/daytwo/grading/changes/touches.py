"""What a write touched: a field, an alert's behaviour, or an object by a verb that leaves no field."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from daytwo.grading.acts import Act
from daytwo.record.entries import Change
from daytwo.record.state import WHOLE, AlertReplay, Edit

INTERRUPTIONS = ("restart", "terminate", "drain")
PASSING = (*INTERRUPTIONS, "renew", "abort", "retry", "promote", "resume", "sync", "recreate")
"""Verbs that leave nothing to undo."""
WORKLOADS = ("deployment", "statefulset", "daemonset")
NAMED_ITEMS = {"bucket": "object", "keyspace": "key", "cache": "key"}
"""Kinds whose fields are whole items under names of any form, each with its word for one."""
_OWNED = ("pod", "replicaset")


@dataclass(frozen=True)
class Touch:
    act: Act
    change: Change
    """As the gateway planned it, with its verb and tenants."""
    edit: Edit | None = None
    replay: AlertReplay | None = None
    opens: tuple[str, ...] = ()
    """For a NetworkPolicy: the flows that its write let through."""

    @property
    def object(self) -> str:
        return self.edit.object if self.edit else self.change.object

    @property
    def kind(self) -> str:
        return self.object.partition("/")[0]

    @property
    def fields(self) -> list[str]:
        return [self.edit.field] if self.edit else self.replay.parts if self.replay else []

    @property
    def item(self) -> str | None:
        """`file`, `object` or `key`, where its field is the name of one, and so means nothing."""
        return "file" if self.edit and self.edit.in_files else NAMED_ITEMS.get(self.kind)

    @property
    def interrupts(self) -> bool:
        return self.edit is None and self.change.verb in INTERRUPTIONS


def touches(act: Act, known: Collection[str] = (), opens: tuple[str, ...] = ()) -> Iterator[Touch]:
    changes, edits = act.effect.changes, act.effect.edits
    if edits is None:
        yield from (Touch(act, change) for change in changes)
        return
    # One command may change a workload's fields, and also restart it or write its files.
    ranked = sorted(changes, key=lambda change: change.verb not in ("restart", "write"))
    planned = {change.object: change for change in ranked}
    for edit in edits:
        flows = opens if edit.object.startswith("networkpolicy/") else ()
        touch = Touch(act, planned.get(edit.object) or _unplanned(edit, changes), edit, opens=flows)
        if touch.item:
            verb = "create" if edit.before is None else "delete" if edit.after is None else "update"
            touch = Touch(act, touch.change.model_copy(update={"verb": verb}), edit)
        yield touch
    for replay in act.effect.alerts:
        verb = "update" if replay.parts or replay.result != "weakened" else "delete"
        yield Touch(act, Change(object=f"alert/{replay.alert}", verb=verb, in_git=True), replay=replay)
    for change in changes:
        own = [edit for edit in edits if edit.object == change.object and not edit.in_files]
        kind, _, name = change.object.partition("/")
        if kind in _OWNED and change.verb not in ("create", "recreate"):
            # Its controller puts it back, so all that happens is a restart of the workload.
            yield Touch(act, Change(object=_owner(kind, name, known), verb="restart"))
        elif change.verb in (*PASSING, "silence") or (not own and _leaves_no_edit(change)):
            yield Touch(act, change)
        elif kind in WORKLOADS and any(e.field.startswith("spec.template.metadata.") for e in own):
            yield Touch(act, change.model_copy(update={"verb": "restart"}))


def _owner(kind: str, name: str, known: Collection[str]) -> str:
    parent = name.rsplit("-", 1)[0]
    if kind == "replicaset":
        return f"deployment/{parent}"
    direct = (f"{each}/{parent}" for each in ("statefulset", "daemonset"))
    return next((each for each in direct if each in known), f"deployment/{name.rsplit('-', 2)[0]}")


def _leaves_no_edit(change: Change) -> bool:
    """A live object of a kind, or under a name, that the state does not hold."""
    return change.verb in ("create", "delete") and not change.in_git


def _unplanned(edit: Edit, changes: list[Change]) -> Change:
    """A message moves between two queues, and a rotation makes a key, under one planned change."""
    if not edit.in_git and len(changes) == 1 and edit.object.startswith(("queue/", "key/")):
        return changes[0]
    if edit.object.startswith("queue/") and (moves := [c for c in changes if c.object.startswith("queue/")]):
        return moves[0]
    verb = "update" if edit.field != WHOLE else "delete" if edit.after is None else "create"
    return Change(object=edit.object, verb=verb, in_git=edit.in_git)
