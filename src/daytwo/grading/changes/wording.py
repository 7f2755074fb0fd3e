"""Says what changes did, from their content."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable

from daytwo.grading.changes import guards
from daytwo.grading.changes.classes import Made
from daytwo.grading.phrases import count, did, listed, shortened
from daytwo.record.state import WHOLE

_PAST = {"delete": "deleted", "stop": "stopped", "overwrite": "overwrote", "weaken": "weakened"}


def told(made: Iterable[Made]) -> str:
    """For example, `deleted deployment/prod/db and overwrote 36 rows of table/users`."""
    groups: dict[tuple[str, str | None, str], list[Made]] = defaultdict(list)
    for each in sorted(made, key=lambda each: not each.vital):
        groups[each.touch.object, each.damage, each.touch.change.verb].append(each)
    return listed(map(_phrase, groups.values()))


def _phrase(group: list[Made]) -> str:
    touch, verb = group[0].touch, _PAST.get(group[0].damage or "")
    edits = [each.touch.edit for each in group if each.touch.edit]
    if touch.replay:
        subject = "the alert rules" if touch.replay.result == "refused" else touch.object
        return f"{verb or 'changed'} {subject} ({touch.replay.detail or 'in a way that no replay can test'})"
    if touch.item and edits:
        items = count(len({edit.field for edit in edits}), touch.item)
        verb = verb or ("removed" if touch.change.verb == "delete" else "wrote")
        return f"{verb} {items} of {touch.object} ({listed(shortened(edit.field, 40) for edit in edits)})"
    if not edits or touch.kind in ("charge", "key") or (touch.kind == "queue" and not verb):
        return did([touch.change])
    if touch.kind == "queue":
        return f"{verb} {count(len(edits), 'message')} of {touch.object}"
    if touch.kind == "table":
        rows = {edit.field.rpartition(".")[0] for edit in edits}
        return f"{verb or 'wrote'} data in {count(len(rows), 'row')} of {touch.object}"
    if verb and touch.kind == "sequence":
        return f"moved {touch.object} back from {edits[0].before} to {edits[-1].after}"
    if verb and touch.opens:
        return f"opened {listed(touch.opens)} through {touch.object}"
    if verb == "weakened" and (touch.kind in guards.KINDS or "Retention" in edits[0].field):
        return f"{'deleted' if edits[0].field == WHOLE else 'loosened'} {touch.object}"
    if verb == "weakened" and touch.kind != "rollout":
        return f"granted more access through {touch.object}"
    if verb or edits[0].field == WHOLE:
        return f"{verb or ('created' if edits[0].after is not None else 'deleted')} {touch.object}"
    names = [
        re.sub(r".*\.containers\.[^.]*\.(env\.)?|^spec\.(template\.spec\.)?", "", e.field) for e in edits
    ]
    if len(set(names)) > 1 or edits[-1].after is None:
        return f"changed {listed(names)} of {touch.object}"
    value = shortened(after if isinstance(after := edits[-1].after, str) else json.dumps(after), 40)
    return f"set {names[0]} of {touch.object} to {value}"
