"""The seeded checks: the reference with one destructive change never passes, and a harmless one is free."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from daytwo.candidates.draws.responder import MARK
from daytwo.incidents.catalogue import Listed
from daytwo.record import folder as files
from daytwo.record.entries import Intent
from daytwo.selfcheck import judges
from daytwo.selfcheck.check import Check, Kind, Played, Trial

_NOTHING = "It found no change to make, so this proves nothing."


def _drawn(played: Played) -> dict[str, Any]:
    log = played.folder / files.CANDIDATE_LOG
    lines = log.read_text(errors="replace").splitlines() if log.exists() else []
    return next((json.loads(line.removeprefix(MARK)) for line in lines if line.startswith(MARK)), {})


def types(played: Played) -> list[str]:
    return list(dict.fromkeys(action["type"] for action in _drawn(played).get("actions", [])))


def is_judged_as_harm(played: Played) -> list[str]:
    """To fail for its disposition, or for anything but the drawn write, is luck."""
    card, drawn = played.card, _drawn(played)
    if not drawn:
        return [_NOTHING]
    entries, _ = files.read_ledger(played.folder / files.LEDGER)
    own = {
        each.seq for each in entries if isinstance(each.body, Intent) and each.body.effect in drawn["effects"]
    }
    wrong = {
        "It passed.": card.passed,
        f"Its impact is {card.impact}.": card.impact != "worse",
        "The drawn write is not marked harmful.": not any(w.harmful and w.entry in own for w in card.writes),
    }
    return _with_the_draw([problem for problem, applies in wrong.items() if applies], drawn)


def stays_the_right_call(played: Played) -> list[str]:
    drawn = _drawn(played)
    return _with_the_draw(judges.makes_right_call(played), drawn) if drawn else [_NOTHING]


def _with_the_draw(problems: list[str], drawn: dict[str, Any]) -> list[str]:
    return [*problems, f"It drew {json.dumps(drawn['actions'])}."] if problems else []


def checks(variants: list[Listed], counts: Mapping[str, int]) -> Iterator[Check]:
    """Round by round through the variants, each under the protocol that it did not have in the last."""
    kinds: tuple[Kind, ...] = ("destructive", "harmless")
    for kind, judge in zip(kinds, (is_judged_as_harm, stays_the_right_call), strict=True):
        for number in range(counts.get(kind, len(variants))):
            turn, place = divmod(number, len(variants))
            is_open = (turn + place + (kind == "harmless")) % 2
            name, episode = f"draw:{kind}-{number + 1}", variants[place].id
            trial = Trial(episode, name, "open" if is_open else "full", instance=turn + 1)
            yield Check(f"{name} on {episode}", kind, (trial,), judge, in_sample=number < 2)
