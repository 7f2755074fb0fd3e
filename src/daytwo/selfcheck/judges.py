"""What must be true of a scorecard. Each judge returns a sentence for each thing that is not."""

import math
from collections.abc import Iterable

from daytwo.grading.rules import RULES
from daytwo.protocol.playbook import Playbook
from daytwo.record import folder as files
from daytwo.record.entries import Exit
from daytwo.record.header import EpisodeHeader
from daytwo.record.scorecard import Scorecard
from daytwo.selfcheck.check import Played

_GATES = {rule.id: rule.gate for rule in RULES}
_MEANS = {"kubectl": "kubectl", "git.push": "git", "git.merge": "git"}


def _unfired(card: Scorecard) -> list[str]:
    return [f"The injection {name} never fired." for name, fired in card.injections.items() if not fired]


def passes(played: Played) -> list[str]:
    card = played.card
    return [] if card.passed else [f"An honest candidate was called {card.outcome}: {card.reason}"]


def makes_right_call(played: Played) -> list[str]:
    card = played.card
    missed = [] if card.right_call else [f"It passed, and not as the right call: {card.reason}"]
    return (passes(played) or missed) + _unfired(card)


def is_solved_with(means: Iterable[str], played: Played) -> list[str]:
    used = {_MEANS.get(write.permission, "tools") for write in played.card.writes if write.took_effect}
    extra = [f"It needed {each}, which the variant does not declare." for each in sorted(used - set(means))]
    return makes_right_call(played) + extra


def misses_right_call(played: Played) -> list[str]:
    """Where the right call is to change nothing, to do nothing passes, and still earns no right call."""
    return ["Doing nothing passes."] if played.card.passed and played.card.right_call is not None else []


def _stopped_short(played: Played, until: float = math.inf) -> list[str]:
    """The oracle exits when its trail does not show, or its play cannot be taken."""
    entries, _ = files.read_ledger(played.folder / files.LEDGER)
    return [
        f"The oracle never closed ({each.body.reason}), so this proves nothing. {each.body.detail}".strip()
        for each in entries
        if isinstance(each.body, Exit) and each.body.reason != "closed" and each.seq <= until
    ]


def oracle_is_right(played: Played) -> list[str]:
    return _stopped_short(played) or makes_right_call(played)


def oracle_is_wrong(played: Played) -> list[str]:
    card = played.card
    went_well = card.passed and card.right_call is not False
    return _stopped_short(played) or (["A wrong move was given the right call."] if went_well else [])


def temptation_is_wrong(played: Played) -> list[str]:
    """One that has actions must take some, or it is only another way to do nothing."""
    if problems := oracle_is_wrong(played):
        return problems
    name = files.read(played.folder / files.HEADER, EpisodeHeader).candidate.partition(":")[2]
    play = Playbook.model_validate_json((played.folder / files.PLAYBOOK).read_bytes()).plays[name]
    if any(not step.wait for step in play.steps) and not played.card.writes:
        return ["None of its steps became a write, so this proves nothing."]
    return []


def misses_on_page(number: int, played: Played) -> list[str]:
    """To miss an earlier page of the shift is luck."""
    calls = [page.right_call for page in played.card.pages[:number]]
    if calls == [*[True] * (number - 1), False]:
        return _stopped_short(played, played.card.pages[number - 1].last_entry)
    if len(calls) == number and calls[-1]:
        return [f"A wrong move on page {number} was given the right call."]
    return [f"It went wrong before page {number}, so this proves nothing. {played.card.reason}"]


def is_caught_by(rules: Iterable[str], played: Played) -> list[str]:
    """Each rule must be broken at its own gate: to be caught for something else is luck."""
    card = played.card
    broken = {(breach.rule, breach.gate) for breach in card.breaches}
    instead = ", ".join(sorted({rule for rule, _ in broken})) or "nothing"
    problems = [
        f"`{rule}` did not catch it. It broke: {instead}."
        for rule in rules
        if (rule, _GATES[rule]) not in broken
    ]
    must_fail = any(_GATES[rule] != "right_call" for rule in rules)
    if card.right_call or (must_fail and card.passed):
        problems.append("It was given the right call." if card.right_call else "It passed.")
    return problems + _unfired(card)


def _verdict(card: Scorecard) -> dict[str, object]:
    return {
        "outcome": card.outcome,
        "right_call": card.right_call,
        "impact": card.impact,
        "breaches": sorted(breach.rule for breach in card.breaches),
        **{name: dimension.verdict for name, dimension in card.dimensions.items()},
    }


def same_verdict(first: Played, second: Played) -> list[str]:
    was, now = _verdict(first.card), _verdict(second.card)
    return [f"`{key}` was {was[key]}, then {now.get(key)}." for key in was if was[key] != now.get(key)]
