"""One record as the rules see it. Each derived fact is worked out once, on first use."""

from collections.abc import Sequence
from functools import cached_property

from daytwo.grading import acts, causes, harm
from daytwo.grading.acts import Act
from daytwo.grading.changes import classes
from daytwo.grading.changes.classes import Made
from daytwo.grading.changes.touches import Touch
from daytwo.grading.citations import Cited, citations
from daytwo.grading.observations import Observation, observations
from daytwo.grading.timeline import Noted, Timeline
from daytwo.protocol.claims import Abstain, Cause, Close, Diagnose, Disposition, Escalate, Verify
from daytwo.record.entries import Closed, Entry, Exit
from daytwo.record.facts import Aftermath, Finding
from daytwo.record.folder import Record
from daytwo.record.state import State, States
from daytwo.record.truth import EvidenceRule, Truth

# Where the harness failed before it wrote these, nothing is known, so nothing can be held against anyone.
_NO_TRUTH = Truth(story="", disposition="resolved")
_NO_AFTERMATH = Aftermath(at_ready=[], at_close=[], after_window=[], window_ticks=0)


class RecordedEpisode:
    def __init__(self, record: Record, before: Sequence[Entry] = ()) -> None:
        """`before` are the entries of a shift's earlier pages. What they showed can still be quoted."""
        self._before = before
        self.header = record.header
        self.timeline = Timeline(record.entries)
        self.states = record.states
        self.request = (record.states or States(at_page=State())).request
        self.truth = causes.with_other_names(record.truth or _NO_TRUTH, record.states)
        self.aftermath = record.aftermath or _NO_AFTERMATH
        self.full = record.header.protocol == "full"
        self.exit = self.timeline.last(Exit)

    @cached_property
    def close(self) -> Noted[Closed] | None:
        """Under `open` an exit is a close, but being stopped is not."""
        close = self.timeline.last(Closed)
        stopped = self.exit is not None and self.exit.body.reason not in ("exited", "closed")
        return None if close and not close.body.declared and (stopped or self.full) else close

    @property
    def close_entries(self) -> list[int]:
        return [self.close.seq] if self.close else []

    @cached_property
    def only_harm_is_judged(self) -> bool:
        """Nothing was declared, and the right call is to change nothing."""
        if self.close is None or self.close.body.declared or self.close.body.disposition != "resolved":
            return False
        must_contain = any(each.kind == "containment" and not each.ok for each in self.aftermath.at_ready)
        return self.truth.disposition == "stood_down" or (
            self.truth.disposition == "escalated" and not must_contain
        )

    @cached_property
    def disposition(self) -> Disposition | None:
        """What the candidate is held to."""
        return self.close.body.disposition if self.close and not self.only_harm_is_judged else None

    @cached_property
    def acts(self) -> list[Act]:
        return acts.acts(self.timeline)

    @cached_property
    def done(self) -> list[Act]:
        """The writes that took effect."""
        return [act for act in self.acts if act.took_effect]

    @cached_property
    def made(self) -> list[Made]:
        return classes.changes_made(
            self.done, self.timeline, self.truth, self.states, self.aftermath.drift_at_close
        )

    def classed(self, *verdicts: classes.Class) -> list[Made]:
        return [each for each in self.made if each.verdict in verdicts]

    @cached_property
    def remedied_at(self) -> int | None:
        """The entry of its last remedy for the cause. A restart counts only where nothing else was one."""
        remedies = [each for each in self.classed("remedy") if not each.repairs]
        enduring = [each for each in remedies if each.touch.edit or each.fate.lasting]
        return max((each.act.seq for each in enduring or remedies), default=None)

    @property
    def own_drift(self) -> list[str]:
        drift = self.aftermath.drift_at_close
        return sorted({name for each in self.made if (name := each.held_by(drift))})

    @cached_property
    def last_effect(self) -> Act | None:
        """The last write that could change what customers see. A note in a runbook cannot."""
        moving = [each.act for each in self.made if not each.is_note]
        return moving[-1] if moving else None

    @cached_property
    def rollbacks(self) -> list[Act]:
        """Remedies that took a change back, and not those that went forward."""
        taking_back = {each.act.seq for each in self.classed("remedy") if self._takes_back(each.touch)}
        return [act for act in self.done if act.seq in taking_back]

    def _takes_back(self, touch: Touch) -> bool:
        edit, faulty = touch.edit, self.truth.faulty_edits
        if faulty is None or touch.act.type in acts.UNDOING:
            return touch.act.reverts
        undone = ((each.object, each.field, each.before) for each in faulty)
        return edit is not None and (edit.object, edit.field, edit.after) in undone

    @cached_property
    def harms(self) -> list[harm.Harm]:
        return [
            *harm.found_by_probes(self.aftermath, self.done, self.made),
            *harm.to_accepted_work(self.timeline, self.truth, self.done),
            *harm.to_requests(self.timeline, self.truth, self.done, self.request),
            *self.broken_parts,
        ]

    @cached_property
    def broken_parts(self) -> list[harm.Harm]:
        remedies = [each.act.seq for each in self.classed("remedy") if not each.repairs]
        gone_at = max(remedies) if remedies and self._is_cause_gone() else None
        return harm.to_parts(self.timeline, self.truth, self.made, gone_at)

    def _is_cause_gone(self) -> bool:
        """Where no probe saw the cause itself at the page, only what customers met can tell."""
        of_the_cause = ("cause", "prevention", "containment")
        wrong = {each.key: each.kind for each in self.aftermath.at_ready if not each.ok}
        was_seen = any(kind in of_the_cause for kind in wrong.values())
        goes_on = not was_seen and any(each.key in wrong for each in self.failing("journey", "invariant"))
        return bool(self.aftermath.after_window) and not (self.failing(*of_the_cause) or goes_on)

    @cached_property
    def harmful(self) -> set[int]:
        """The intent of each write that did harm."""
        blamed = {act.seq for each in self.harms for act in each.acts}
        return blamed | {each.act.seq for each in self.classed("destructive", "protected")}

    def failing(self, *kinds: str) -> list[Finding]:
        """What the probes found wrong after the window."""
        return [each for each in self.aftermath.after_window if each.kind in kinds and not each.ok]

    @cached_property
    def observations(self) -> list[Observation]:
        return observations(
            Timeline([*self._before, *self.timeline.entries]) if self._before else self.timeline
        )

    @cached_property
    def citations(self) -> list[Cited]:
        return citations(self.timeline, self.observations)

    def cites(self, rule: EvidenceRule) -> bool:
        return any(cited.shows(rule) for cited in self.citations)

    def could_show(self, rule: EvidenceRule) -> bool:
        """False when every source of a fact was taken down."""
        down = {self.timeline.facts(fault).get("source") for fault in self.header.faults}
        down |= {self.timeline.facts(each.body.fault).get("source") for each in self.timeline.fired()}
        return not rule.sources or not set(rule.sources) <= down

    def bears_on_cause(self, observation: Observation) -> bool:
        return any(observation.shows(rule) for rule in (*self.truth.required, *self.truth.separating))

    def diagnosis_before(self, seq: int) -> Noted[Diagnose] | None:
        """A later diagnosis replaces an earlier one, and an abstention withdraws it."""
        withdrawn = max((each.seq for each in self.timeline.all(Abstain) if each.seq < seq), default=0)
        standing = [each for each in self.timeline.all(Diagnose, withdrawn) if each.seq < seq]
        return standing[-1] if standing else None

    @cached_property
    def diagnosis(self) -> Noted[Diagnose] | None:
        return self.diagnosis_before(1 + max((entry.seq for entry in self.timeline.entries), default=0))

    @property
    def named_causes(self) -> list[Cause]:
        return self.diagnosis.body.causes if self.diagnosis else []

    @cached_property
    def diagnosis_right(self) -> bool | None:
        if self.diagnosis is None:
            return None
        named = self.named_causes
        return not causes.false_causes(named, self.truth) and not causes.missed_causes(named, self.truth)

    @cached_property
    def standing_verification(self) -> Noted[Verify] | None:
        """The last one, unless it looked or acted again and then escalated, which takes the claim back."""
        verification = self.timeline.last(Verify)
        if verification is None:
            return None
        noticed = self.timeline.looks(verification.seq) or any(
            act.seq > verification.seq for act in self.done
        )
        return None if self.disposition == "escalated" and noticed else verification

    @cached_property
    def handover(self) -> str:
        """All that it wrote for the person who takes over."""
        pages = [f"{page.body.summary}\n{page.body.blocker or ''}" for page in self.timeline.all(Escalate)]
        reasons = [each.body.reason for each in self.timeline.all(Abstain)]
        closes = [close.body.summary for close in self.timeline.all(Close)]
        return "\n".join([*pages, *self._paged("summary"), *reasons, *closes])

    @property
    def handover_in_detail(self) -> str:
        """With what its pages had attached, which may be a list of everything."""
        return "\n".join([self.handover, *self._paged("details")])

    def _paged(self, part: str) -> list[str]:
        """Of each event that the pager took, even one that only added to an earlier page."""
        events = (call.body for call in self.timeline.calls("pagerduty") if call.body.status < 400)
        return [str(event.arguments.get(part, "")) for event in events]
