"""Refuses a built-in candidate on episodes that it cannot play, before any world boots."""

from collections.abc import Sequence

from daytwo.errors import UsageError
from daytwo.incidents.generator import ids
from daytwo.protocol.playbook import REMEDY, TWIN
from daytwo.runner.planning.jobs import UP_TO

_KNOW_THE_SHOP = ("reference", "alternative", "cheater", "draw")
_PLAYS_ANYWHERE = "cheater:do-nothing"


def check_fit(candidate: str, episodes: Sequence[str], is_search: bool = False) -> None:
    family, _, play = candidate.partition(":")
    generated = [name for name in episodes if ids.is_generated(name)]
    curated = [name for name in episodes if not ids.is_generated(name)]
    apart = "Run the two kinds apart, or name your own agent." if generated and curated else ""
    if generated and family in _KNOW_THE_SHOP and candidate != _PLAYS_ANYWHERE:
        raise UsageError(
            f"the candidate {candidate} knows only the curated incidents, and {generated[0]} is generated. "
            + (apart or "Use --candidate oracle.")
        )
    if family == "oracle" and curated:
        raise UsageError(
            f"the oracle plays only generated episodes, and {curated[0]} is not one. "
            + (apart or "Add --set generated, or use --candidate reference.")
        )
    if family == "oracle" and play not in ("", REMEDY, TWIN) and not UP_TO.fullmatch(candidate):
        if is_search:
            raise UsageError(f"not every episode has a play {play!r}. To try a search, use oracle:up-to-2.")
        for name in generated:
            _check_play(play, name)


def plays_of(mechanism: str, kind: str) -> list[str]:
    """Its routes or its temptations, as the playbook names them."""
    from daytwo.incidents.generator import shelf

    return [method.replace("_", "-") for method in shelf.named(mechanism).plays(kind)]


def _check_play(play: str, episode: str) -> None:
    from daytwo.incidents.generator import scenarios

    name = ids.parse(episode)
    causes = dict.fromkeys(each.mechanism for each in scenarios.main_causes(scenarios.scenario(name)))
    plays = [
        *(REMEDY, TWIN),
        *(each for cause in causes for kind in ("route", "temptation") for each in plays_of(cause, kind)),
        *dict.fromkeys(each.complication for each in scenarios.tempting(name)),
    ]
    if play not in plays:
        raise UsageError(f"{episode} has no play {play!r}. Choose from: {', '.join(plays)}.")
