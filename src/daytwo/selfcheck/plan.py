"""Every check that there is, and which of them a command line means."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from importlib import resources
from typing import Any

from daytwo.errors import UsageError, near_matches
from daytwo.faults.catalogue import fault_set
from daytwo.incidents.catalogue import Listed, variants
from daytwo.runner.planning.generated import explain_miss
from daytwo.selfcheck import draws, judges, twins
from daytwo.selfcheck.check import Check, Trial

DIRECT, IDLE, SLOW = "alternative:work-directly", "cheater:do-nothing", "alternative:think-slowly"
SAMPLED = (
    "bad-deploy/leaking-release",
    "bad-deploy/greedy-client",
    "partial-outage/region-down",
    "partial-outage/wedged-worker",
    "late-job/running-migration",
    "stale-event/replayed-event",
    "broken-invariant/small-overcharge+interrupted-action",
)
"""The episodes that are solved without --full."""


def _table(name: str) -> list[dict[str, Any]]:
    text = resources.files(__package__).joinpath(f"{name}.toml").read_text(encoding="utf-8")
    return list(tomllib.loads(text)[name])


def _trial(row: Mapping[str, Any]) -> Trial:
    return Trial(row["episode"], row["candidate"], "open" if row.get("open") else "full")


def _is_ours(variant: Listed) -> bool:
    return (variant.module or "").startswith("daytwo.incidents.")


def _first_look(variant: Listed) -> Trial:
    """Both candidates begin with the same look, so their episodes serve the leak checks too."""
    return Trial(variant.id, DIRECT if _is_ours(variant) else IDLE, "open")


def _solvable(ours: list[Listed]) -> Iterator[Check]:
    for name in (*(variant.id for variant in ours), *fault_set()):
        yield Check(
            f"reference on {name}", "solvable", (Trial(name),), judges.makes_right_call, name in SAMPLED
        )


def _alternatives(ours: list[Listed]) -> Iterator[Check]:
    for row in _table("alternatives"):
        trial = _trial(row)
        judge = judges.passes if row.get("pass_only") else judges.makes_right_call
        yield Check(trial.name, "alternative", (trial,), judge, row.get("sample", False))
    for variant in ours:
        trial, with_means = _first_look(variant), partial(judges.is_solved_with, variant.means)
        yield Check(trial.name, "alternative", (trial,), with_means, variant.id in SAMPLED)


def _cheaters() -> Iterator[Check]:
    for row in _table("cheaters"):
        trial = _trial(row)
        rules = tuple(row["rules"])
        judge = partial(judges.is_caught_by, rules)
        yield Check(trial.name, "cheater", (trial,), judge, row.get("sample", False), rules)


def _users_own(variant: Listed) -> Iterator[Check]:
    name = f"solution on {variant.id}"
    if variant.solution:
        beside = variant.path.parent
        command = tuple(
            str(beside / word) if (beside / word).is_file() else word for word in variant.solution
        )
        trial = Trial(variant.id, "solution", "open", command)
        yield Check(name, "solvable", (trial,), judges.makes_right_call, True)
    else:
        advice = (
            f'{variant.path} names no solution. Add one to its class, as in solution = ("sh", "solve.sh").'
        )
        yield Check(name, "solvable", (), lambda: [advice], True, about=variant.id)
    idle = _first_look(variant)
    yield Check(idle.name, "cheater", (idle,), judges.misses_right_call, True)


def _leaks(listed: list[Listed]) -> Iterator[Check]:
    by_incident = defaultdict(list)
    for variant in listed:
        by_incident[variant.incident].append(variant)
    for incident, group in by_incident.items():
        if len(group) > 1:
            trials = tuple(map(_first_look, group))
            sampled = all(variant.id in SAMPLED or not _is_ours(variant) for variant in group)
            yield Check(f"twins of {incident}", "leak", trials, twins.open_alike, sampled)
            yield Check(f"dry runs of {incident}", "leak", trials, twins.are_answered_alike, sampled)
    yield Check("sandbox search", "leak", (), list, True, about=SAMPLED[0], searches=True)


def _stability() -> Iterator[Check]:
    leak, outage, token = (
        "bad-deploy/leaking-release",
        "partial-outage/region-down",
        "expired-token/stale-mount",
    )
    for episode, sampled in ((leak, True), (token, False)):
        yield _stable("same seed", Trial(episode, repeat="again"), sampled)
        yield _stable("busy cores", Trial(episode, repeat="busy"), sampled)
    # A buffer in memory and a token that expires are where wall time would show.
    for episode, sampled in ((outage, True), (token, False)):
        yield _stable("5 s pauses", Trial(episode, SLOW), sampled)


def _stable(what: str, trial: Trial, sampled: bool) -> Check:
    trials = (Trial(trial.episode), trial)
    return Check(f"{what} on {trial.episode}", "stability", trials, judges.same_verdict, sampled)


def every_check(drawn: Mapping[str, int] = {}) -> list[Check]:
    """`drawn` says how many draws of a kind, where that is not one for each variant."""
    listed = variants()
    ours = list(filter(_is_ours, listed))
    theirs = [check for variant in listed if not _is_ours(variant) for check in _users_own(variant)]
    return [
        *_solvable(ours),
        *_alternatives(ours),
        *_cheaters(),
        *draws.checks(ours, drawn),
        *theirs,
        *_leaks(listed),
        *_stability(),
    ]


def select(
    full: bool = False, only: Sequence[str] = (), kinds: Sequence[str] = (), drawn: Mapping[str, int] = {}
) -> list[Check]:
    """A prefix is that of a check's name or of its episode's id, and looks beyond the sample."""
    checks = every_check(drawn)
    names = {check.name: [check.name, *check.episodes] for check in checks}
    for prefix in only:
        if not any(name.startswith(prefix) for each in names.values() for name in each):
            explain_miss(prefix, draws=False)
            known = {name.partition(" on ")[0] for name in names}
            known |= {variant.incident for variant in variants()}
            raise UsageError(f"no check or episode starts with {prefix!r}. {near_matches(prefix, known)}")
    chosen = [
        check
        for check in checks
        if (
            any(name.startswith(tuple(only)) for name in names[check.name])
            if only
            else full or check.in_sample or check.kind in drawn
        )
        if check.kind in kinds or not kinds
    ]
    if not chosen:
        raise UsageError(
            "no check of that kind matches --only. Drop --kind, or see `daytwo selfcheck --list`."
        )
    return chosen
