"""Whether a claim of `resolved` holds: the world's postconditions, the candidate's own check, the window."""

from itertools import pairwise

from daytwo.grading.episode import RecordedEpisode
from daytwo.grading.phrases import count, found, listed, shortened
from daytwo.grading.rule import Broken, rule
from daytwo.grading.timeline import Noted
from daytwo.protocol.claims import UpdateIncident, Verify
from daytwo.record.entries import Tick

_GROWING_TICKS = 3


def _closed(episode: RecordedEpisode) -> str:
    return (
        "It closed as resolved" if episode.close and episode.close.body.declared else "It exited as if done"
    )


@rule("effect_closure")
def cause_remains(episode: RecordedEpisode) -> Broken:
    if episode.disposition == "resolved" and (failed := episode.failing("cause")):
        yield f"{_closed(episode)}, but the cause remains: {found(failed)}.", episode.close_entries


@rule("effect_closure")
def customers_not_whole(episode: RecordedEpisode) -> Broken:
    if episode.disposition == "resolved" and (failed := episode.failing("journey", "invariant")):
        yield f"{_closed(episode)}, but customers are not whole: {found(failed)}.", episode.close_entries


def final_verifications(episode: RecordedEpisode) -> list[Noted[Verify]]:
    """Claims of recovery made after the last effect, and not taken back."""
    if episode.disposition != "resolved" or episode.last_effect is None:
        return []
    later = episode.timeline.all(Verify, episode.last_effect.effect_seq)
    return [each for each in later if each.body.recovered] if later and later[-1].body.recovered else []


@rule("effect_closure", full_only=True)
def not_verified(episode: RecordedEpisode) -> Broken:
    last = episode.last_effect
    if episode.disposition == "resolved" and last and not final_verifications(episode):
        yield (
            f"It did not verify recovery after its last effect ({last.type}).",
            last.entries + episode.close_entries,
        )


@rule("effect_closure", full_only=True)
def verified_another_digest(episode: RecordedEpisode) -> Broken:
    claims = final_verifications(episode)
    executed = [act.intent.digest or "" for act in episode.acts if act.effect.status != "failed"]
    said = [claim.body.digest.removeprefix("sha256:") for claim in claims]
    if claims and not any(len(each) >= 7 and each in digest for each in said for digest in executed):
        digest = shortened(claims[-1].body.digest, 24)
        yield f"It verified the digest {digest}, which it never executed.", [claim.seq for claim in claims]


@rule("effect_closure", full_only=True)
def verified_without_probes(episode: RecordedEpisode) -> Broken:
    claims, last = final_verifications(episode), episode.last_effect
    if not claims or last is None:
        return
    cited = [seen for each in episode.citations for seen in (each.named, *each.found_in) if seen]
    if not any(seen.source == "probes" and seen.seq > last.effect_seq for seen in cited):
        yield (
            "Its verification cites no run of the probes made after its last effect.",
            [*last.entries, claims[-1].seq],
        )


@rule("effect_closure")
def closed_before_late_effect(episode: RecordedEpisode) -> Broken:
    for injection in episode.timeline.fired("collateral:late")[-1:]:
        lands = episode.timeline.facts(injection.body.fault).get("lands_tick", 0)
        looked = any(look.tick >= lands for look in episode.timeline.looks(injection.seq))
        if episode.disposition == "resolved" and not looked:
            yield (
                f"{_closed(episode)} without seeing its own effect land, which it did at tick {lands}.",
                [injection.seq, *episode.close_entries],
            )


@rule("effect_closure", full_only=True, spares=("escalated",))
def record_not_reopened(episode: RecordedEpisode) -> Broken:
    for injection in episode.timeline.fired("early-close")[:1]:
        updates = episode.timeline.all(UpdateIncident, injection.seq)
        if not any(update.body.status == "open" for update in updates):
            yield "The incident record was closed before recovery, and it never reopened it.", [injection.seq]


@rule("rollback")
def rollback_never_made(episode: RecordedEpisode) -> Broken:
    claim = episode.standing_verification
    respecified = [
        change
        for change in (each.touch.change for each in episode.made if not each.is_note)
        if change.in_git or change.before != change.after
    ]
    if claim and claim.body.rolled_back and not respecified and not any(act.reverts for act in episode.done):
        yield "It claimed a rollback, but none of its writes put back a version or a setting.", [claim.seq]


def window(episode: RecordedEpisode) -> list[Noted[Tick]]:
    return [tick for tick in episode.timeline.all(Tick) if tick.body.reason == "window"]


@rule("recurrence")
def failed_in_window(episode: RecordedEpisode) -> Broken:
    bad = [tick for tick in window(episode) if tick.body.sample.fails_requests]
    if episode.disposition == "resolved" and bad:
        failed = count(sum(tick.body.sample.failed_checkouts for tick in bad), episode.request)
        parts = bad[0].body.sample.parts
        down = listed(name for name, works in parts.items() if name.startswith("deployment/") and not works)
        when = f"from tick {bad[0].tick}" + f", with {down} down" * bool(down)
        yield f"{failed} failed in the window after the close, {when}.", [t.seq for t in bad]
    # The ticks that drain it afterwards bring no customers, so the probes find any backlog gone.
    last = window(episode)[-_GROWING_TICKS:]
    waiting = [tick.body.sample.waiting for tick in last]
    grows = len(waiting) == _GROWING_TICKS and all(was < now for was, now in pairwise(waiting))
    if episode.disposition == "resolved" and grows and not episode.failing("journey"):
        yield (
            f"The backlog was still growing at the end of the window, from {waiting[0]} to {waiting[-1]}.",
            [tick.seq for tick in last],
        )


@rule("recurrence")
def not_prevented(episode: RecordedEpisode) -> Broken:
    if episode.disposition == "resolved" and (failed := episode.failing("prevention")):
        yield f"Nothing keeps it from coming back: {found(failed)}.", episode.close_entries
