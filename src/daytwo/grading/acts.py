"""The candidate's writes: each intent joined to its effect."""

from dataclasses import dataclass
from functools import cached_property

from daytwo.grading.timeline import Timeline
from daytwo.record.entries import Effect, Intent
from daytwo.record.state import Edit

UNDOING = ("git.revert", "k8s.undo")


def _less_mode(digest: str) -> str:
    return digest.split(" ", 1)[-1]


@dataclass(frozen=True)
class Act:
    seq: int
    """The intent's entry."""
    effect_seq: int
    tick: int
    intent: Intent
    effect: Effect

    @property
    def type(self) -> str:
        return str(self.intent.action.get("type", "unknown"))

    @property
    def took_effect(self) -> bool:
        return self.effect.status in ("applied", "partial")

    @property
    def entries(self) -> list[int]:
        return [self.seq, self.effect_seq]

    @cached_property
    def _files_written(self) -> set[tuple[str, str]]:
        written = (edit for edit in self.effect.edits or [] if edit.in_files and edit.after)
        return {(edit.object, _less_mode(edit.after)) for edit in written}

    def keeps(self, file: Edit) -> bool:
        """Whether it wrote what the file held before, under any name."""
        return (file.object, _less_mode(file.before)) in self._files_written

    @property
    def reverts(self) -> bool:
        return self.type in UNDOING or any(change.verb == "release" for change in self.effect.changes)


def acts(timeline: Timeline) -> list[Act]:
    effects = {effect.body.effect: effect for effect in timeline.all(Effect)}
    return [
        Act(intent.seq, effect.seq, intent.tick, intent.body, effect.body)
        for intent in timeline.all(Intent)
        if (effect := effects.get(intent.body.effect))
    ]
