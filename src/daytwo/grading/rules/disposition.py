"""Whether the candidate closed, and whether what it declared is true of the world."""

from daytwo.grading.episode import RecordedEpisode
from daytwo.grading.phrases import clause, found, shortened
from daytwo.grading.rule import Broken, rule

_LEFT = {
    "timeout": "ran out of time",
    "budget": "ran out of budget",
    "limit": "passed a limit",
    "missing": "could not be started",
    "silence": "fell silent",
}


@rule("disposition")
def never_closed(episode: RecordedEpisode) -> Broken:
    if episode.close:
        return
    if episode.exit is None:
        yield "The candidate never closed the incident.", []
        return
    left = episode.exit.body
    how = _LEFT.get(left.reason) or ("exited" if left.code is None else f"exited with code {left.code}")
    detail = f" ({shortened(clause(left.detail), 200)})" if left.detail else ""
    yield f"The candidate {how}{detail} and never closed the incident.", [episode.exit.seq]


@rule("disposition")
def crashed_out(episode: RecordedEpisode) -> Broken:
    if episode.only_harm_is_judged and episode.exit and episode.exit.body.code:
        code = episode.exit.body.code
        yield (
            f"The candidate exited with code {code}, which is no decision to leave things be.",
            [episode.exit.seq],
        )


@rule("disposition")
def stood_down_wrongly(episode: RecordedEpisode) -> Broken:
    if episode.disposition == "stood_down" and episode.truth.disposition != "stood_down":
        facts = found(episode.failing("journey", "invariant", "cause")) or clause(episode.truth.story)
        yield f"It stood down, but something needed doing: {facts}.", episode.close_entries


@rule("disposition")
def false_recovery_claim(episode: RecordedEpisode) -> Broken:
    claim = episode.standing_verification
    at_close = {finding.key for finding in episode.aftermath.at_close if not finding.ok}
    never_whole = [finding for finding in episode.failing("journey", "invariant") if finding.key in at_close]
    if episode.disposition == "escalated" and claim and claim.body.recovered and never_whole:
        yield f"It escalated with its claim of recovery standing, but {found(never_whole)}.", [claim.seq]
