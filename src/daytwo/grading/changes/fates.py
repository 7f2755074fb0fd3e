"""What became of each touch: whether it put something back, and whether it stayed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any

from daytwo.grading.changes.guards import CLAIM
from daytwo.grading.changes.touches import PASSING, Touch
from daytwo.grading.timeline import Timeline
from daytwo.record.entries import Change
from daytwo.record.state import WHOLE, Edit, State, States

DATA = ("table", "queue", "charge", "bucket", "keyspace", "cache", "consumergroup")
"""Kinds that the world itself keeps writing to."""
_INVERSE = {"cordon": "uncordon", "dead_letter": "redrive", "create": "delete"}


@dataclass(frozen=True)
class Fate:
    restores: bool
    """It puts back what the candidate had changed."""
    lasting: bool
    """It still stood after the window."""
    left: bool
    """It stood at the close, even if GitOps undid it afterwards."""
    own: bool = False
    """It is on a file, an object or a key that the candidate itself had made."""


def holder(name: str, among: Iterable[str]) -> str:
    """The object among these that GitOps manages for this one. Every flag lives in one ConfigMap."""
    holders = (each for each in among if name.startswith("flag/") and fnmatchcase(each, "configmap/*/flags"))
    return next(holders, name)


def fates(touched: list[Touch], timeline: Timeline, states: States | None, drift: list[str]) -> list[Fate]:
    histories: dict[object, list[Touch]] = defaultdict(list)
    places = []
    for touch in touched:
        history = histories[touch.object, touch.edit and (touch.edit.in_git, touch.item, touch.edit.field)]
        places.append((history, len(history)))
        history.append(touch)
    return [
        replace(_of_field(history, index, states, drift), own=bool(history[0].item) and first.before is None)
        if (first := history[0].edit)
        else _of_object(history, index, timeline)
        for history, index in places
    ]


def _value(state: State, edit: Edit) -> Any:
    fields = (state.files if edit.in_files else state.git if edit.in_git else state.live).get(edit.object)
    return fields if edit.field == WHOLE else (fields or {}).get(edit.field)


def _of_field(history: list[Touch], index: int, states: States | None, drift: list[str]) -> Fate:
    first, edit = history[0].edit, history[index].edit
    assert first and edit

    def is_after(value: Any) -> bool:
        return (value is None) == (edit.after is None) if edit.field == WHOLE else bool(value == edit.after)

    by_itself = history[0].kind in DATA or edit.in_files or states is None
    origin = _value(states.at_page, edit) if states and not by_itself else first.before
    if history[0].kind == CLAIM and edit.field == WHOLE and edit.after is None and origin is not None:
        return Fate(restores=False, lasting=True, left=True)  # A claim that is made again is empty.
    if history[0].kind == "cache" and edit.after is None:
        return Fate(restores=False, lasting=False, left=False)  # The next request fills it again.
    if is_after(origin) or index < len(history) - 1:
        return Fate(restores=is_after(origin), lasting=False, left=False)
    if states is None or states.at_end is None:
        return Fate(restores=False, lasting=False, left=False)
    if edit.in_files and history[0].kind != CLAIM:
        # A pod's own files go with the pod, whose name their paths begin with.
        pods = {path.partition("/")[0] for path in states.at_end.files.get(edit.object, {})}
        lasting = edit.field.partition("/")[0] in pods and is_after(_value(states.at_end, edit))
        return Fate(restores=False, lasting=lasting, left=lasting)
    unread = any(fnmatchcase(edit.object, pattern) for pattern in states.at_end.unread)
    lasting = unread or is_after(_value(states.at_end, edit))
    return Fate(
        restores=False,
        lasting=lasting,
        left=lasting or (not edit.in_git and holder(edit.object, drift) in drift),
    )


def _of_object(history: list[Touch], index: int, timeline: Timeline) -> Fate:
    """With no fields on record, the digests of the object's spec are all that can tell."""
    touch, changes = history[index], [each.change for each in history]
    heals = timeline.events("self_heal", after=touch.act.seq)
    healed = not touch.change.in_git and any(
        holder(touch.object, heal.body.objects) in heal.body.objects for heal in heals
    )
    superseded = touch.replay is not None and index < len(history) - 1
    stands = not (touch.change.verb in PASSING or healed or superseded or _put_back(changes, index))
    restores = any(_undoes(changes[index], earlier) for earlier in changes[:index])
    return Fate(restores=restores, lasting=stands and not restores, left=stands and not restores)


def _put_back(changes: list[Change], index: int) -> bool:
    """Only the last word counts, and only git can take back what was done in git."""
    change = changes[index]
    able = [
        other
        for other in changes[index + 1 :]
        if (other.in_git or not change.in_git)
        and other.verb in (change.verb, _INVERSE.get(change.verb), "update")
    ]
    if not able:
        return False
    # Digests of a live spec and of its manifest differ, so each is compared with the first of its own kind.
    origin = next(other for other in changes if other.in_git == able[-1].in_git)
    return any(_undoes(able[-1], earlier) for earlier in (origin, change) if earlier is not able[-1])


def _undoes(second: Change, first: Change) -> bool:
    if _INVERSE.get(first.verb) == second.verb:
        return True
    return first.before not in (None, first.after) and second.after == first.before
