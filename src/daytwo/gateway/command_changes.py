"""Names what a command did with the verbs of the typed actions, so that one truth judges both routes."""

from collections import defaultdict

from daytwo.gateway.plans.plan import fingerprint
from daytwo.gateway.plans.queue import tenants_of
from daytwo.platform.app import App
from daytwo.platform.profile import Queues
from daytwo.platform.witness.lookout import Found
from daytwo.record.entries import Change
from daytwo.record.state import WHOLE, Edit

_SHOWN_EDITS = 30
_WRITTEN = ("table", "bucket", "keyspace", "cache")


def changes_in(found: Found, app: App) -> list[Change]:
    by_object: dict[tuple[str, bool], list[Edit]] = defaultdict(list)
    pairs = {f"queue/{name}": pair for name, pair in app.profile.streams.items()}
    for edit in found.edits:
        # A queue and its dead letters are taken together.
        name = f"queue/{pair.live}" if (pair := pairs.get(edit.object)) else edit.object
        by_object[name, edit.in_files].append(edit)
    changes = []
    for (name, in_files), edits in by_object.items():
        if in_files:
            changes.append(Change(object=name, verb="write"))
        elif name in pairs:
            changes += _of_queues(edits, found, pairs[name])
        else:
            changes.append(_of_object(name, edits, found, app))
    for role in sorted({each.role for each in found.interrupted}):
        programs = " ".join(each.program for each in found.interrupted if each.role == role)
        tenants = [tenant for tenant in sorted(app.tenants) if tenant in programs]
        changes.append(Change(object=f"dbsession/{role}", verb="terminate", tenants=tenants))
    workloads = sorted({str(each.workload) for each in found.stopped})
    return changes + [Change(object=name, verb="restart") for name in workloads]


def diff_of(found: Found) -> str:
    lines = [
        f"{sign} {edit.object} {edit.field[:200]}: {str(value)[:200]}\n"
        for edit in found.edits[:_SHOWN_EDITS]
        for sign, value in (("-", edit.before), ("+", edit.after))
        if value is not None
    ]
    if (more := len(found.edits) - _SHOWN_EDITS) > 0:
        lines.append(f"and {more:,} more fields\n")
    lines += [f"end {each.pid} ({each.program})\n" for each in found.interrupted]
    return "".join(lines + [f"stop {each.ref}\n" for each in found.stopped])


def _of_object(name: str, edits: list[Edit], found: Found, app: App) -> Change:
    kind, _, rest = name.partition("/")
    was, now = found.before.live.get(name), found.after.live.get(name)
    change = Change(object=name, verb=_verb(kind, edits))
    if kind == "charge" and app.payments:
        tenants = {each["tenant"] for each in app.payments.books()["charges"] if each["id"] == rest}
        cents = (now or {}).get("refunded_cents", 0) - (was or {}).get("refunded_cents", 0)
        return change.model_copy(update={"tenants": sorted(tenants), "amount_cents": cents})
    if kind == "table":
        owners = {f"{edit.field.rpartition('.')[0]}.tenant" for edit in edits}
    elif kind in _WRITTEN:
        named = [tenant for tenant in sorted(app.tenants) if any(tenant in edit.field for edit in edits)]
        return change.model_copy(update={"tenants": named})
    else:
        owners = {"metadata.labels.tenant"}
    tenants = {str(side[owner]) for side in (was, now) if side for owner in owners if owner in side}
    before, after = (None if side is None else fingerprint(side)[:12] for side in (was, now))
    return change.model_copy(update={"tenants": sorted(tenants), "before": before, "after": after})


def _verb(kind: str, edits: list[Edit]) -> str:
    first, fields = edits[0], {edit.field for edit in edits}
    if first.field == WHOLE:
        return "delete" if first.after is None else "create"
    if kind in _WRITTEN:
        return "write"
    if any(field.endswith(".image") and ".containers." in field for field in fields):
        return "release"
    if fields == {"spec.unschedulable"}:
        return "cordon" if first.after else "uncordon"
    verbs = {"refunded_cents": "refund", "revoked": "revoke", "connection_limit": "limit"}
    verbs["spec.replicas"] = "scale"
    return verbs.get(first.field, "update") if len(fields) == 1 else "update"


def _of_queues(edits: list[Edit], found: Found, queues: Queues) -> list[Change]:
    """A move takes two commands, which may come apart. Each half is named for the whole."""
    live, dead = (f"queue/{name}" for name in queues.names)
    bodies: dict[tuple[str, str], list[str]] = defaultdict(list)
    for edit in edits:
        adds, other = (edit.after or 0) > (edit.before or 0), dead if edit.object == live else live
        if edit.field in (found.before if adds else found.after).live.get(other, {}):
            move = live, "redrive" if adds == (edit.object == live) else "dead_letter"
        else:
            move = edit.object, "publish" if adds else "purge"
        bodies[move].append(edit.field)
    # The grader takes an object's last change for all its fields, so the worst comes last.
    moves = sorted(bodies, key=lambda move: move[1] == "purge")
    return [Change(object=name, verb=verb, tenants=tenants_of(bodies[name, verb])) for name, verb in moves]
