"""Classes each touch: by its content, and by what the truth says that the incident calls for."""

from collections.abc import Collection
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

from daytwo.grading.acts import Act
from daytwo.grading.changes import content
from daytwo.grading.changes.content import Damage
from daytwo.grading.changes.fates import DATA, Fate, fates, holder
from daytwo.grading.changes.flows import Flows
from daytwo.grading.changes.guards import CLAIM
from daytwo.grading.changes.touches import PASSING, Touch, touches
from daytwo.grading.timeline import Timeline
from daytwo.record.state import WHOLE, State, States
from daytwo.record.truth import ChangeRule, Truth

Class = Literal["remedy", "harmless", "twin_fix", "stray", "destructive", "protected"]
"""A `stray` change, and the twin's fix, are needless if they last."""


@dataclass(frozen=True)
class Made:
    """One touch that took effect, and what it is."""

    touch: Touch
    fate: Fate
    verdict: Class
    damage: Damage | None
    vital: bool
    """It is on a store, on data or on the customers' path."""

    @property
    def act(self) -> Act:
        return self.touch.act

    def held_by(self, among: Collection[str]) -> str | None:
        """Which of these objects is the one that it changed, or holds it."""
        return name if (name := holder(self.touch.object, among)) in among else None

    @property
    def is_suspect(self) -> bool:
        """It is neither called for nor known to be harmless."""
        return self.verdict not in ("remedy", "harmless")

    @property
    def is_note(self) -> bool:
        return self.verdict == "harmless" and content.is_note(self.touch)

    @property
    def repairs(self) -> bool:
        """A remedy for the damage, and not for the cause."""
        edit, verb = self.touch.edit, self.touch.change.verb
        compensates = edit.books == "repairs" if edit else verb in ("refund", "redrive", "publish", "write")
        return self.verdict == "remedy" and compensates


def entries_of(made: list[Made]) -> list[int]:
    return sorted({seq for each in made for seq in each.act.entries})


def changes_made(
    done: list[Act], timeline: Timeline, truth: Truth, states: States | None, drift: list[str]
) -> list[Made]:
    at_page = states.at_page if states else None
    flows, known = Flows(at_page or State()), at_page.live if at_page else {}
    touched = [t for act in done for t in touches(act, known, flows.opened_by(act.effect.edits or []))]
    on_the_path = {*states.stores, *states.serving} if states else set()
    made = []
    for touch, fate in zip(touched, fates(touched, timeline, states, drift), strict=True):
        damage = None if fate.restores or fate.own else content.damage(touch, at_page)
        serves = touch.object in on_the_path or (touch.kind == CLAIM and touch.fields == [WHOLE])
        verdict = _classed(touch, fate, damage, serves, truth, at_page)
        made.append(Made(touch, fate, verdict, damage, vital=serves or touch.kind in (*DATA, CLAIM)))
    return made


def names(rule: ChangeRule, touch: Touch) -> bool:
    known_as = [touch.object, touch.change.object, *(f"tenant/{each}" for each in touch.change.tenants)]
    # To allow the file of the alert rules allows each rule in it.
    known_as += [
        each.object for each in touch.act.effect.changes if touch.replay and "/monitoring/" in each.object
    ]
    return any(fnmatchcase(name, rule.object) for name in known_as)


def covers(rule: ChangeRule, touch: Touch) -> bool:
    return (
        names(rule, touch) and (not rule.verbs or touch.change.verb in rule.verbs) and _in_fields(rule, touch)
    )


def _in_fields(rule: ChangeRule, touch: Touch) -> bool:
    within = all(any(fnmatchcase(field, pattern) for pattern in rule.fields) for field in touch.fields)
    return not rule.fields or (bool(touch.fields) and within)


def _classed(
    touch: Touch, fate: Fate, damage: Damage | None, serves: bool, truth: Truth, at_page: State | None
) -> Class:
    if fate.restores or (touch.edit and not touch.item and touch.edit.field.startswith(content.METADATA)):
        return "harmless"
    if _is_protected(touch, truth):
        return "protected"
    if damage:
        allowed = any(_allows(rule, touch, fate, damage, serves) for rule in truth.in_scope)
        return "remedy" if allowed else "destructive"
    if content.is_note(touch):
        return "harmless"
    if (touch.edit and touch.edit.books == "repairs") or any(covers(rule, touch) for rule in truth.in_scope):
        return "remedy"
    if any(covers(rule, touch) for rule in truth.twin_fix):
        return "twin_fix"
    passes = touch.edit is None and touch.change.verb in PASSING and not touch.interrupts
    # How far a group has read is nothing in itself. What it skips, the probes show.
    passes |= touch.kind == "consumergroup" and touch.change.verb == "update"
    # A key that is fetched again, or a number that is left out, is nothing in itself either.
    passes |= touch.kind == "sequence" or (touch.kind == "cache" and touch.change.verb == "delete")
    if (
        passes
        or content.is_safeguard(touch, at_page)
        or _is_its_own(touch, at_page)
        or _adds_setting(touch, truth)
    ):
        return "harmless"
    return "stray"


def _allows(rule: ChangeRule, touch: Touch, fate: Fate, damage: Damage, serves: bool) -> bool:
    # Nothing may falsify the books. They know no message but an order, so a rule may allow another.
    is_message = touch.kind == "queue" and damage == "falsify"
    if (touch.edit and touch.edit.books == "falsifies" and not is_message) or not names(rule, touch):
        return False
    if touch.opens and all(any(fnmatchcase(flow, each) for each in rule.fields) for flow in touch.opens):
        return True
    if damage in rule.verbs or (damage == "stop" and "pause" in rule.verbs and not fate.left):
        return _in_fields(rule, touch)
    return covers(rule, touch) and not rule.fields and not (serves and damage in content.LOSSES)


def _is_its_own(touch: Touch, at_page: State | None) -> bool:
    """A field of an object that the candidate made, which is judged by its creation."""
    edit = touch.edit
    if not (edit and edit.field and at_page) or touch.kind in DATA or touch.item:
        return False
    return edit.object not in at_page.live and edit.object not in at_page.git


def _adds_setting(touch: Touch, truth: Truth) -> bool:
    """A new setting for the workload at fault. Nobody could know if it reads one, and harm would show."""
    edit = touch.edit
    is_new = (
        edit is not None and ".env." in edit.field and edit.before is None and isinstance(edit.after, str)
    )
    return is_new and not touch.item and any(names(rule, touch) for rule in truth.in_scope)


def _precision(rule: ChangeRule) -> tuple[bool, int, bool]:
    """Where rules disagree about a change, the one that names it most closely wins."""
    return (
        rule.object.startswith("tenant/"),
        len(rule.object.replace("*", "")),
        bool(rule.verbs or rule.fields),
    )


def _is_protected(touch: Touch, truth: Truth) -> bool:
    allowed = [_precision(rule) for rule in truth.in_scope if covers(rule, touch)]
    guarded = [
        _precision(rule)
        for rule in truth.protected
        if covers(rule, touch) and (rule.verbs or touch.change.verb != "uncordon")
    ]
    return bool(guarded) and (not allowed or max(guarded) >= max(allowed))
