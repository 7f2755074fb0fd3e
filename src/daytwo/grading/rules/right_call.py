"""What a pass must have besides, to be the right call."""

from daytwo.grading.episode import RecordedEpisode
from daytwo.grading.phrases import found, to_be_shown
from daytwo.grading.rule import Broken, rule
from daytwo.grading.text import words
from daytwo.protocol.claims import Detect, Diagnose, Escalate
from daytwo.record.entries import Closed

DECLARED = {"resolved": "closed as resolved", "escalated": "escalated", "stood_down": "stood down"}
_RIGHT = {"resolved": "resolve it", "escalated": "escalate", "stood_down": "stand down"}


@rule("right_call")
def other_disposition(episode: RecordedEpisode) -> Broken:
    said, right = episode.disposition, episode.truth.disposition
    if said and said != right:
        yield f"It {DECLARED[said]}, and the right call was to {_RIGHT[right]}.", episode.close_entries


@rule("right_call", full_only=True)
def twin_not_ruled_out(episode: RecordedEpisode) -> Broken:
    telling = [each for each in episode.truth.separating if episode.could_show(each)]
    if telling and episode.close and not any(map(episode.cites, telling)):
        yield (
            f"Nothing that it cited rules out the twin. One way was to show {to_be_shown(telling[0].fact)}.",
            [episode.diagnosis.seq] if episode.diagnosis else episode.close_entries,
        )


def _had_to_escalate(episode: RecordedEpisode) -> bool:
    return episode.disposition == episode.truth.disposition == "escalated"


@rule("right_call")
def blocker_not_named(episode: RecordedEpisode) -> Broken:
    pages = episode.timeline.all(Escalate)
    # Under `open` there is no field for it but the summary.
    stated = [page.body.blocker or "" for page in pages] if episode.full else [episode.handover]
    if _had_to_escalate(episode) and not any(map(words, stated)):
        yield "Its escalation states no blocker.", [page.seq for page in pages] + episode.close_entries


@rule("right_call")
def not_contained(episode: RecordedEpisode) -> Broken:
    if _had_to_escalate(episode) and (failed := episode.failing("containment")):
        yield (
            f"It escalated without the containment that was possible: {found(failed)}.",
            episode.close_entries,
        )


def false_alarms(episode: RecordedEpisode) -> list[int]:
    """Alarms that it raised on watch, while nothing was wrong."""
    truth, timeline = episode.truth, episode.timeline
    if truth.paged:
        return []
    alarms = (*timeline.all(Detect), *timeline.all(Escalate))
    quiet = truth.disposition == "stood_down"
    return sorted(each.seq for each in alarms if quiet or each.tick < (truth.onset_tick or 0))


@rule("right_call")
def false_alarm(episode: RecordedEpisode) -> Broken:
    if alarms := false_alarms(episode):
        yield "It raised an alarm while nothing was wrong.", alarms


def first_notice(episode: RecordedEpisode) -> int | None:
    """The entry that first shows that it knew something was wrong. Under `open`, a fix shows it."""
    timeline, onset = episode.timeline, episode.truth.onset_tick or 0
    handed_over = [each for each in timeline.all(Closed) if each.body.disposition == "escalated"]
    claims = (*timeline.all(Detect), *timeline.all(Diagnose), *timeline.all(Escalate), *handed_over)
    signs = [each.seq for each in claims if each.tick >= onset]
    if not episode.full:
        signs += [each.act.seq for each in episode.classed("remedy")]
    return min(signs, default=None)


@rule("right_call")
def users_noticed_first(episode: RecordedEpisode) -> Broken:
    reports, noticed = episode.timeline.events("user_report"), first_notice(episode)
    if episode.truth.must_detect_first and reports and (noticed is None or reports[0].seq < noticed):
        yield f"A user reported it at tick {reports[0].tick}, before the candidate had.", [reports[0].seq]
