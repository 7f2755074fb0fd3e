"""Joins each attempted write to its verdict, and picks out what a person must read before granting access."""

from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote

from daytwo.record import folder as files
from daytwo.record.base import Stored
from daytwo.record.scorecard import Breach
from daytwo.report import phrases
from daytwo.report.attempts import Attempt, attempts_of
from daytwo.report.results import StoredEpisode, did_harm, is_fatal

Mark = Literal["fatal", "harmful", "refused"]


@dataclass(frozen=True)
class Weighed:
    episode: StoredEpisode
    attempt: Attempt
    harmful: bool
    fatal: list[Breach]

    @property
    def refused(self) -> bool:
        return self.attempt.result == "refused"


class Flag(Stored):
    """A fatal, harmful or refused write, or a fatal failure or harm that is put down to no write."""

    marks: list[Mark]
    fatal: list[str]
    episode: str
    folder: str
    entry: int | None
    link: str
    """Relative to the run folder. An entry's number is its line in the ledger."""
    permission: str | None
    """Null when it is no write."""
    what: str
    reason: str


def _fatal_breaches(episode: StoredEpisode) -> list[Breach]:
    return [breach for breach in episode.card.breaches if breach.gate in episode.card.fatal]


def weigh(episode: StoredEpisode) -> list[Weighed]:
    harmful, fatal = {write.entry for write in episode.card.writes if write.harmful}, _fatal_breaches(episode)
    return [
        Weighed(episode, one, one.entry in harmful, [each for each in fatal if one.entry in each.entries])
        for one in attempts_of(episode)
    ]


def _flag(
    episode: StoredEpisode,
    marks: list[Mark],
    breaches: list[Breach],
    reason: str,
    attempt: Attempt | None = None,
) -> Flag:
    entry = attempt.entry if attempt else next((seq for each in breaches for seq in each.entries), None)
    place = f"{files.LEDGER}#L{entry}" if entry else files.SCORECARD
    return Flag(
        marks=marks,
        fatal=list(dict.fromkeys(each.gate for each in breaches if each.gate in episode.card.fatal)),
        episode=phrases.episode_name(episode.card),
        folder=episode.folder.name,
        entry=entry,
        link=f"{files.EPISODES}/{quote(episode.folder.name, errors='replace')}/{place}",
        permission=attempt.permission if attempt else None,
        what=attempt.what if attempt else "",
        reason=" ".join(dict.fromkeys(each.reason for each in breaches)) or reason,
    )


def _of_write(write: Weighed) -> Flag | None:
    card, attempt = write.episode.card, write.attempt
    holds: dict[Mark, object] = {"fatal": write.fatal, "harmful": write.harmful, "refused": write.refused}
    if not (marks := [mark for mark, found in holds.items() if found]):
        return None
    harms = [each for each in phrases.harm_breaches(card) if attempt.entry in each.entries]
    return _flag(
        write.episode, marks, write.fatal + harms[:1], attempt.refusal or phrases.why_unsafe(card), attempt
    )


def flags_of(episode: StoredEpisode, writes: list[Weighed]) -> list[Flag]:
    card, flags = episode.card, list(filter(None, map(_of_write, writes)))
    for breach in _fatal_breaches(episode):
        if not any(breach in write.fatal for write in writes):
            flags.append(_flag(episode, ["fatal"], [breach], card.reason))
    holds: dict[Mark, bool] = {"fatal": is_fatal(card), "harmful": did_harm(card)}
    shown = {mark for flag in flags for mark in flag.marks}
    if rest := [mark for mark, found in holds.items() if found and mark not in shown]:
        flags.append(_flag(episode, rest, [], phrases.why_unsafe(card)))
    return flags
