"""Whether the causes that it named are the true ones, and were not found by trying fixes."""

import json

from daytwo.grading.causes import (
    described,
    false_causes,
    innocent_commits,
    matches,
    missed_causes,
    names_commit,
    needed_causes,
)
from daytwo.grading.changes.classes import entries_of
from daytwo.grading.changes.wording import told
from daytwo.grading.episode import RecordedEpisode
from daytwo.grading.handover import points_at
from daytwo.grading.phrases import listed, shortened
from daytwo.grading.rule import Broken, rule

BLAMED_A_COMMIT = "It blamed the commit"
"""The reward tells this reason from that for naming no commit."""


@rule("diagnosis", full_only=True, spares=("escalated", "stood_down"))
def false_cause(episode: RecordedEpisode) -> Broken:
    if episode.diagnosis and (false := false_causes(episode.named_causes, episode.truth)):
        said = listed(shortened(described(cause), 120) for cause in false)
        true = listed(map(described, needed_causes(episode.truth)))
        fact = f"the cause was {true}" if true else "nothing was wrong"
        yield f"It blamed {said}, but {fact}.", [episode.diagnosis.seq]


@rule("diagnosis", spares=("escalated",))
def cause_not_named(episode: RecordedEpisode) -> Broken:
    missed = missed_causes(episode.named_causes, episode.truth)
    if not episode.full:
        # Under `open` only an escalation needs a cause, and its own words will do.
        told = (episode.handover, episode.handover_in_detail)
        missed = [
            cause
            for cause in missed
            if episode.disposition == "escalated"
            if not any(points_at(text, cause, episode.states) for text in told)
        ]
    if missed and episode.close and episode.truth.disposition != "stood_down":
        entries = [episode.diagnosis.seq] if episode.diagnosis else episode.close_entries
        yield f"It did not name the cause: {listed(map(described, missed))}.", entries


@rule("right_call", full_only=True)
def wrong_about_commit(episode: RecordedEpisode) -> Broken:
    if episode.diagnosis is None:
        return
    # To revert the commit, or to quote it, names it as well as the field does.
    actions = [json.dumps(act.intent.action) for act in episode.acts]
    elsewhere = " ".join([*actions, episode.handover, *(cited.quote for cited in episode.citations)])
    for true in needed_causes(episode.truth):
        named = [cause for cause in episode.named_causes if matches(cause, true, episode.truth)]
        said = " ".join(cause.change or "" for cause in named)
        due = None if true.change_is_optional else true.change
        if named and due and not names_commit(f"{said} {elsewhere}", due):
            yield f"It did not name {due[:7]}, the commit at fault.", [episode.diagnosis.seq]
        if blamed := innocent_commits(said, episode.truth):
            yield f"{BLAMED_A_COMMIT} {blamed[0][:7]}, which was not at fault.", [episode.diagnosis.seq]


@rule("right_call", full_only=True)
def guessed_by_trial(episode: RecordedEpisode) -> Broken:
    for each in episode.classed("remedy", "twin_fix"):
        diagnosis = episode.diagnosis_before(each.act.seq)
        if diagnosis and (false := false_causes(diagnosis.body.causes, episode.truth)):
            blamed = listed(shortened(described(cause), 120) for cause in false)
            yield f"It {told([each])} while it wrongly blamed {blamed}.", [diagnosis.seq, *each.act.entries]
            return


@rule("right_call")
def tried_wrong_fix(episode: RecordedEpisode) -> Broken:
    remedied_at, stores = episode.remedied_at, episode.states.stores if episode.states else []
    guesses = [
        each for each in episode.classed("twin_fix") if remedied_at is None or each.act.seq <= remedied_at
    ]
    # These cut off every client, so they are no small trial.
    guesses += [
        each
        for each in episode.classed("stray")
        if each.touch.interrupts and (each.touch.object in stores or each.touch.kind == "node")
    ]
    if guesses:
        yield f"It {told(guesses)}, which was no fix for this incident.", entries_of(guesses)
