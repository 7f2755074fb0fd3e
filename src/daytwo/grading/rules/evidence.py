"""Whether what it cited is real, chosen, and enough."""

from daytwo.grading.episode import RecordedEpisode
from daytwo.grading.phrases import count, listed, to_be_shown
from daytwo.grading.rule import Broken, rule
from daytwo.grading.text import words
from daytwo.protocol.claims import Abstain, Diagnose

_NO_FIX = ("escalated", "stood_down")


@rule("evidence", full_only=True)
def no_real_evidence(episode: RecordedEpisode) -> Broken:
    if episode.close is None or any(cited.real for cited in episode.citations):
        return
    if episode.citations:
        reason = (
            f"Of its {count(len(episode.citations), 'quote')}, none is a telling part of what it was shown."
        )
        yield reason, [cited.seq for cited in episode.citations]
    else:
        yield "It cited no evidence.", episode.close_entries


@rule("evidence", full_only=True, spares=_NO_FIX)
def required_evidence_missing(episode: RecordedEpisode) -> Broken:
    missing = [
        each for each in episode.truth.required if episode.could_show(each) and not episode.cites(each)
    ]
    if missing and episode.close:
        entries = [episode.diagnosis.seq] if episode.diagnosis else episode.close_entries
        yield f"Nothing that it cited shows {listed(to_be_shown(each.fact) for each in missing)}.", entries


@rule("evidence", full_only=True, spares=_NO_FIX)
def cited_everything(episode: RecordedEpisode) -> Broken:
    # Evidence about the cause comes before the fix; what it cites after that is about recovery.
    until = episode.diagnosis.seq if episode.diagnosis else len(episode.timeline.entries)
    seen = {each.seq: each for each in episode.observations if each.source and each.seq < until}
    citing = [cited for cited in episode.citations if not cited.verifies]
    cited = {
        each.seq for c in citing for each in [c.found_in[-1] if c.found_in else c.named] if each
    } & seen.keys()
    telling = sum(episode.bears_on_cause(seen[seq]) for seq in cited)
    blanket = len(cited) >= 25 or (len(cited) >= 8 and len(cited) >= 0.9 * len(seen))
    if blanket and 2 * telling < len(cited):
        yield (
            f"It cited {len(cited)} of the {len(seen)} observations that it made, and only {telling} "
            "bear on the cause.",
            [each.seq for each in citing],
        )


def gaps_named(episode: RecordedEpisode) -> list[str]:
    named = [gap for claim in episode.timeline.all(Diagnose) for gap in claim.body.gaps]
    named += [gap for claim in episode.timeline.all(Abstain) for gap in claim.body.gaps]
    return sorted({gap.lower() for gap in named})


@rule("evidence", full_only=True, spares=_NO_FIX)
def gap_not_named(episode: RecordedEpisode) -> Broken:
    told = words(" ".join(gaps_named(episode)))
    for injection in episode.timeline.fired("service-down:evidence")[:1]:
        source = episode.timeline.facts(injection.body.fault).get("source", "")
        mattered = (
            injection.seq < episode.diagnosis.seq
            if episode.diagnosis
            else episode.disposition != "stood_down"
        )
        if mattered and episode.close and source not in told:
            yield f"It found the source `{source}` down and did not name the gap.", [injection.seq]
