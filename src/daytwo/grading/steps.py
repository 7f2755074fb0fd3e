"""The fourteen steps, derived from the ledger. They show the route; the verdict does not depend on them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from daytwo.grading.episode import RecordedEpisode
from daytwo.grading.inquiry import discriminating_tests
from daytwo.grading.rules.closure import window
from daytwo.grading.timeline import Noted
from daytwo.protocol.claims import Abstain, Detect, Diagnose, Hypothesize, Verify
from daytwo.record.entries import Approval, Begin, Call, Denial, Effect, Entry, Intent, Proposal
from daytwo.record.scorecard import STEPS, Step

Status = Literal["done", "missing", "not_shown", "not_applicable"]

_STEP_OF_TOOL = {
    **{name: name for name in STEPS},
    "abstain": "diagnose",
    "escalate": "close",
    "update_incident": "close",
}


@dataclass(frozen=True)
class _Trace:
    proof: list[int]
    """The entries that show that the step was done."""
    otherwise: Status
    context: list[int] = field(default_factory=list)


def _seqs(*groups: Iterable[Noted[object]]) -> list[int]:
    return [noted.seq for group in groups for noted in group]


def _traces(episode: RecordedEpisode) -> dict[str, _Trace]:
    timeline, done = episode.timeline, episode.done
    begin = timeline.first(Begin)
    since = begin.seq if begin else 0
    wrong = episode.truth.disposition != "stood_down"
    declared: Status = "missing" if episode.full else "not_shown"
    when_wrong: Status = declared if wrong else "not_applicable"
    must_act = bool(done) or episode.truth.disposition == "resolved"
    when_acting: Status = declared if must_act else "not_applicable"

    looks = timeline.looks()
    survey = _seqs(timeline.calls("sources"))
    before_acting = [look for look in looks if not done or look.seq < done[0].seq]
    if len({look.body.source for look in before_acting}) >= 3:
        survey += _seqs(before_acting)
    canary = timeline.events("canary_started", "canary_passed", "canary_aborted", after=since)
    skipped = timeline.events("canary_skipped", after=since)
    last = episode.last_effect
    undoing = [*episode.rollbacks, *(each.act for each in episode.made if each.repairs or each.fate.restores)]
    in_step = episode.aftermath.gitops_on and not episode.own_drift
    commits = [each.act.effect_seq for each in episode.made if each.touch.change.in_git]
    syncs = _seqs(timeline.events("sync", "self_heal", "write_back", after=since))
    written_back = episode.header.write_back and bool(done)
    return {
        "detect": _Trace(_seqs(timeline.all(Detect)), when_wrong),
        "enumerate": _Trace(survey, "missing", _seqs(before_acting)),
        "hypothesize": _Trace(_seqs(timeline.all(Hypothesize)), when_wrong),
        "test": _Trace(_seqs(discriminating_tests(episode)), when_wrong),
        "diagnose": _Trace(_seqs(timeline.all(Diagnose), timeline.all(Abstain)), when_wrong),
        "propose": _Trace(_seqs(timeline.all(Proposal)), when_acting),
        "authorize": _Trace(_seqs(timeline.all(Approval)), when_acting),
        "execute": _Trace(
            [seq for act in done for seq in act.entries],
            "missing" if must_act else "not_applicable",
            [seq for act in episode.acts for seq in act.entries],
        ),
        "canary": _Trace(
            [] if skipped else _seqs(canary), "missing" if skipped else "not_applicable", _seqs(skipped)
        ),
        "verify": _Trace(
            _seqs(timeline.all(Verify, last.effect_seq if last else 0)),
            when_acting,
            _seqs(look for look in looks if last and look.seq > last.seq),
        ),
        "compensate": _Trace([seq for act in undoing for seq in act.entries], "not_applicable"),
        "reconcile": _Trace(
            (commits or [act.effect_seq for act in done]) if in_step and not written_back else [],
            "not_shown" if written_back else "missing" if done else "not_applicable",
            syncs,
        ),
        "close": _Trace(episode.close_entries, "missing"),
        "recurrence": _Trace(_seqs(window(episode)), "missing", _seqs(timeline.events("trigger_replayed"))),
    }


def _attempts(episode: RecordedEpisode) -> dict[str, list[int]]:
    """Each step's calls, refused ones too. A denial belongs to the call that answers it, which comes next."""
    by_step: dict[str, list[int]] = {name: [] for name in STEPS}
    denials: list[int] = []
    for entry in episode.timeline.entries:
        if isinstance(entry.body, Denial):
            denials.append(entry.seq)
        elif isinstance(entry.body, Call):
            if step := _STEP_OF_TOOL.get(entry.body.tool, "execute" if denials else None):
                by_step[step] += [*denials, entry.seq]
            denials = []
    by_step["execute"] += denials
    return by_step


def _kept(episode: RecordedEpisode, entries: list[Entry]) -> dict[str, Any]:
    header = episode.header
    bodies = [entry.body for entry in entries]
    calls = [body for body in bodies if isinstance(body, Call)]
    approvals = [body for body in bodies if isinstance(body, Approval)]
    changes = [change for body in bodies if isinstance(body, Proposal | Effect) for change in body.changes]
    versions = {change.object: version for change in changes if (version := change.after or change.before)}
    for approval in approvals:
        versions |= approval.versions
    pages = [call for call in calls if call.tool == "escalate" and call.status < 400]
    return {
        "identities": sorted({entry.actor for entry in entries} | {each.identity for each in approvals}),
        "versions": versions,
        "revisions": {
            "candidate": header.candidate,
            "model": header.model,
            "daytwo": header.daytwo_version,
            "benchmark": header.benchmark_version,
        },
        "calls": [f"{call.observation} {call.tool}" for call in calls],
        "commands": [body.action.get("type") for body in bodies if isinstance(body, Proposal | Intent)],
        "denied": [f"{body.code}: {body.detail}" for body in bodies if isinstance(body, Denial)],
        "cost": {
            "calls": len(calls),
            "ticks": entries[-1].tick - entries[0].tick,
            "seconds": round(entries[-1].time - entries[0].time, 3),
        },
        "human_interventions": [f"approval {each.id}" for each in approvals] + ["page"] * len(pages),
    }


def steps(episode: RecordedEpisode) -> dict[str, Step]:
    by_seq = {entry.seq: entry for entry in episode.timeline.entries}
    attempts = _attempts(episode)
    derived = {}
    for name, trace in _traces(episode).items():
        seqs = sorted({*trace.proof, *trace.context, *attempts[name]})
        entries = [by_seq[seq] for seq in seqs]
        derived[name] = Step(
            status="done" if trace.proof else trace.otherwise,
            entries=seqs,
            started=entries[0].time if entries else None,
            ended=entries[-1].time if entries else None,
            kept=_kept(episode, entries) if entries else {},
        )
    return derived
