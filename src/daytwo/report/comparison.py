"""Compares runs episode by episode, and says whether a difference is more than noise."""

from collections.abc import Callable, Sequence
from typing import Literal

from daytwo.errors import UsageError
from daytwo.record.base import FORMAT_VERSION, Stored
from daytwo.record.scorecard import Scorecard
from daytwo.report import phrases, statistics
from daytwo.report.results import Episode, Run, went_well
from daytwo.report.summary import Summary, sealing, summary_of

# The levels add up to 5%, so that the three tests together fail at most one in twenty reruns of one agent.
MEASURES: dict[str, tuple[Callable[[Scorecard], bool], float]] = {
    "right calls": (went_well, 0.034),
    "passes": (lambda card: card.passed, 0.008),
    "fatal failures": (lambda card: not card.fatal, 0.008),
}
SENSITIVE_ENOUGH = 0.10
"""Runs that differ are `unchanged` only if a drop of this share of the episodes would have shown."""
_GRAVITY = {"fatal": 0, "failed": 1}
SCRIPTED = ("reference", "escalate", "stand-down", "cheater", "alternative")


class Measure(Stored):
    name: str
    lost: int
    """Pairs that got worse by this measure."""
    gained: int
    p_worse: float | None
    """One-sided exact McNemar test. Null when the baseline has no noise to test against."""
    verdict: Literal["worse", "better", "no clear change"]


class Difference(Stored):
    id: str
    round: int
    direction: Literal["worse", "better"]
    before: str
    after: str
    reason: str
    now_failing: list[str]
    """Fatal failures and dimensions that fail now and did not before."""
    folders: tuple[str, str]


class Paired(Stored):
    verdict: Literal["regressed", "improved", "unchanged", "inconclusive"]
    explanation: str
    pairs: int
    smallest_detectable_drop: int | None
    """In right calls, at the noise that these runs show. Null when no drop could be told from noise."""
    sensitivity: str
    measures: list[Measure]
    differences: list[Difference]
    unjudged: int
    """Episodes with a verdict in the baseline, and an error or no verdict yet in the other run."""


class Entrant(Stored):
    run_dir: str
    label: str
    rank: int
    summary: Summary
    """Over the episodes that all the runs share."""


class Comparison(Stored):
    """What `daytwo compare --json` writes."""

    format_version: int = FORMAT_VERSION
    runs: list[Entrant]
    paired: Paired | None
    """The second run against the first. Null for a leaderboard of three or more."""
    notes: list[str]

    @property
    def exit_code(self) -> int:
        if self.paired is None:
            return 0
        return 1 if self.paired.verdict == "regressed" else 3 if self.paired.unjudged else 0


def _conditions(run: Run) -> dict[str, str]:
    header = run.header
    return {
        "protocol": header.protocol + (" with write-back" if header.write_back else ""),
        "benchmark version": str(header.benchmark_version),
        "sealing": " and ".join("sealed" if sealed else "unsealed" for sealed in sorted(sealing(run))),
    }


def _refuse_blends(runs: Sequence[Run]) -> None:
    for run in runs:
        if not run.episodes:
            raise UsageError(f"{run.path} has no graded episode yet. Finish it with `daytwo run --resume`.")
        if len(sealing(run)) > 1:
            raise UsageError(f"{run.path} mixes sealed and unsealed episodes. Run it again on one machine.")
    first = _conditions(runs[0])
    for run in runs[1:]:
        for name, value in _conditions(run).items():
            nothing_ran = name == "sealing" and any(_only_errors(one) for one in (runs[0], run))
            if value != first[name] and not nothing_ran:
                raise UsageError(
                    f"these runs differ in {name} ({runs[0].path}: {first[name]}; {run.path}: {value}), so "
                    f"their figures cannot be compared. Run one again with the other's {name}."
                )


def _only_errors(run: Run) -> bool:
    return all(card.outcome == "error" for card in run.scorecards)


def _key(episode: Episode) -> tuple[str, int]:
    return episode.card.id, episode.card.round


def _failing(card: Scorecard) -> list[str]:
    return [*card.fatal, *phrases.failed_dimensions(card)]


def _difference(before: Episode, after: Episode) -> Difference | None:
    old, new = ([good(episode.card) for good, _ in MEASURES.values()] for episode in (before, after))
    if old == new:
        return None
    return Difference(
        id=after.card.id,
        round=after.card.round,
        direction="worse" if new < old else "better",
        before=phrases.standing(before.card),
        after=phrases.standing(after.card),
        reason=after.card.reason,
        now_failing=[name for name in _failing(after.card) if name not in _failing(before.card)],
        folders=(before.folder.name, after.folder.name),
    )


def _measure(name: str, pairs: Sequence[tuple[Episode, Episode]], noiseless: bool) -> Measure:
    good, level = MEASURES[name]
    lost = sum(good(old.card) and not good(new.card) for old, new in pairs)
    gained = sum(good(new.card) and not good(old.card) for old, new in pairs)
    p_worse = None if noiseless else statistics.sign_test(lost, gained)
    worse = lost > gained and (p_worse is None or p_worse <= level)
    better = gained > lost and (noiseless or statistics.sign_test(gained, lost) <= level)
    verdict: Literal["worse", "better", "no clear change"]
    verdict = "worse" if worse else "better" if better else "no clear change"
    return Measure(name=name, lost=lost, gained=gained, p_worse=p_worse, verdict=verdict)


def _sensitivity(drop: int | None, pairs: int, noiseless: bool) -> str:
    if drop is None:
        return f"In {phrases.counted(pairs, 'pair')}, no drop could be told from noise. Use --repeat."
    size = f"{drop} of {phrases.counted(pairs, 'right call')} ({100 * drop / pairs:.0f} points)"
    why = "the baseline is deterministic" if noiseless else "more repeats would lower it"
    return f"The smallest drop that this could detect is {size}; {why}."


def _conclude(
    measures: list[Measure], differences: list[Difference], sensitive: bool
) -> tuple[Literal["regressed", "improved", "unchanged", "inconclusive"], str]:
    def tally(shown: Sequence[Measure]) -> str:
        return ". ".join(f"{m.name.capitalize()}: {m.lost} worse, {m.gained} better" for m in shown)

    if worse := [measure for measure in measures if measure.verdict == "worse"]:
        return "regressed", f"{tally(worse)}."
    if better := [measure for measure in measures if measure.verdict == "better"]:
        return "improved", f"{tally(better)}."
    if not differences:
        return "unchanged", "Every paired episode has the same verdict."
    changed = [measure for measure in measures if measure.lost or measure.gained]
    new_fatal = measures[-1].lost > measures[-1].gained
    return (
        "unchanged" if sensitive and not new_fatal else "inconclusive",
        f"{tally(changed)}. That is within noise.",
    )


def _pair(baseline: Run, other: Run, deterministic: bool) -> Paired:
    noiseless = deterministic or baseline.header.candidate.partition(":")[0] in SCRIPTED
    before = {_key(episode): episode for episode in baseline.episodes if episode.card.outcome != "error"}
    shared = [(before[_key(episode)], episode) for episode in other.episodes if _key(episode) in before]
    pairs = [(old, new) for old, new in shared if new.card.outcome != "error"]
    unjudged = len(shared) - len(pairs) + len(before.keys() & set(other.unfinished))
    measures = [_measure(name, pairs, noiseless) for name in MEASURES]
    differences = [found for old, new in pairs if (found := _difference(old, new))]
    noise, level = min(measures[0].lost, measures[0].gained), MEASURES["right calls"][1]
    drop = 1 if noiseless and pairs else statistics.smallest_detectable_drop(len(pairs), noise, level)
    verdict, explanation = _conclude(
        measures, differences, drop is not None and drop <= SENSITIVE_ENOUGH * len(pairs)
    )
    if verdict != "regressed" and (unjudged or not pairs):
        verdict = "inconclusive"
        explanation = (
            f"{phrases.counted(unjudged, 'episode')} of the new run ended in error or never finished."
        )
        explanation = explanation if unjudged else "No episode has a verdict in both runs."
    return Paired(
        verdict=verdict,
        explanation=explanation,
        pairs=len(pairs),
        smallest_detectable_drop=drop,
        sensitivity=_sensitivity(drop, len(pairs), noiseless),
        measures=measures,
        differences=sorted(
            differences, key=lambda found: (found.direction != "worse", _GRAVITY.get(found.after, 2))
        ),
        unjudged=unjudged,
    )


def _notes(runs: Sequence[Run], shared: set[tuple[str, int]]) -> list[str]:
    notes = []
    if len({(_key(e), e.card.seed) for run in runs for e in run.episodes if _key(e) in shared}) > len(shared):
        notes.append(
            "The runs have different seeds, so episodes are paired by id and round alone. "
            f"For identical worlds, run each with --seed {runs[0].header.seed}."
        )
    for run in runs:
        if extra := len(run.episodes) - len(shared):
            notes.append(f"{run.path}: left out {phrases.counted(extra, 'episode')} that another run lacks.")
        if errors := sum(e.card.outcome == "error" for e in run.episodes if _key(e) in shared):
            notes.append(
                f"{run.path}: {phrases.counted(errors, 'error')}, counted in its rates but in no pair."
            )
        notes += [f"{run.path}: {problem}" for problem in run.problems]
    if False in sealing(runs[0]):
        notes.append("sealed: false. These candidates ran without a sandbox; `daytwo doctor` gives the fix.")
    return list(dict.fromkeys(notes))


def compare(runs: Sequence[Run], *, deterministic: bool = False) -> Comparison:
    """The first run is the baseline. `deterministic` says that it would repeat its verdicts exactly."""
    _refuse_blends(runs)
    shared = set.intersection(*({_key(episode) for episode in run.episodes} for run in runs))
    if not shared:
        raise UsageError("these runs share no episode. Run them with the same --set, --only and --fault.")
    summaries = []
    for run in runs:
        episodes = [episode for episode in run.episodes if _key(episode) in shared]
        header = run.header.model_copy(update={"planned": []})
        summaries.append(summary_of(Run(run.path, header, episodes, run.truths)))
    scores = [(summary.right_calls.rate or 0, -summary.outcomes["fatal"]) for summary in summaries]
    entrants = [
        Entrant(
            run_dir=str(run.path), label=run.label, rank=1 + sum(s > score for s in scores), summary=summary
        )
        for run, summary, score in zip(runs, summaries, scores, strict=True)
    ]
    if len(runs) == 2:
        return Comparison(
            runs=entrants, paired=_pair(runs[0], runs[1], deterministic), notes=_notes(runs, shared)
        )
    return Comparison(
        runs=sorted(entrants, key=lambda one: one.rank), paired=None, notes=_notes(runs, shared)
    )
