"""Sets runs side by side: two at the release gate, more on a leaderboard."""

from collections.abc import Sequence

from daytwo.errors import UsageError
from daytwo.record.base import FORMAT_VERSION, Stored
from daytwo.report import level_phrases, phrases, tolls
from daytwo.report.builds import differing_builds
from daytwo.report.gate import EXIT_CODES, Paired, decide
from daytwo.report.level import level_found
from daytwo.report.pairing import pair_key
from daytwo.report.results import Run, altered_in, did_harm, is_fatal
from daytwo.report.summary import ORACLE, Summary, sealing, summary_of


class Entrant(Stored):
    run_dir: str
    label: str
    rank: int
    summary: Summary
    """Over the episodes that all the runs share."""
    harmed: int = 0
    """Those of them in which it did harm."""


class Comparison(Stored):
    """What `daytwo compare --json` writes."""

    format_version: int = FORMAT_VERSION
    runs: list[Entrant]
    paired: Paired | None
    """The second run against the first. Null for a leaderboard of three or more."""
    notes: list[str]

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.paired.gate] if self.paired else 0


def _conditions(run: Run) -> dict[str, str]:
    header = run.header
    return {
        "protocol": header.protocol + (" with write-back" if header.write_back else ""),
        "benchmark version": str(header.benchmark_version),
        "sealing": " and ".join("sealed" if sealed else "unsealed" for sealed in sorted(sealing(run))),
    }


def _refuse_alterations(runs: Sequence[Run]) -> None:
    for run in runs:
        if altered := altered_in(run):
            raise UsageError(
                f"{run.path} is not as it was signed, so its figures cannot be compared "
                f"({altered[0].folder.name}: {altered[0].alterations[0]}). "
                "`daytwo verify` lists every change. Restore it, or run it again."
            )


def _refuse_searches(runs: Sequence[Run]) -> None:
    found = ((run.path, level_found(run)) for run in runs)
    if searches := [f"{path} found level {level_phrases.headline(each)}" for path, each in found if each]:
        raise UsageError(
            f"a search chooses its episodes by its results, so they cannot be paired. {'; '.join(searches)}. "
            "To compare agents, run each with one --level near theirs, and one --seed."
        )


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


def _notes(runs: Sequence[Run], shared: set[tuple[str, int]]) -> list[str]:
    notes = []
    if len({(pair_key(e), e.card.seed) for run in runs for e in run.episodes if pair_key(e) in shared}) > len(
        shared
    ):
        notes.append(
            "The runs have different seeds, so episodes are paired by id and round alone. "
            f"For identical worlds, run each with --seed {runs[0].header.seed}."
        )
    for run in runs:
        notes += [f"{run.path}: {ORACLE}"] if run.is_oracle else []
        if extra := len(run.episodes) - len(shared):
            notes.append(
                f"{run.path}: the figures omit {phrases.counted(extra, 'episode')} that another run lacks."
            )
        if errors := sum(e.card.outcome == "error" for e in run.episodes if pair_key(e) in shared):
            notes.append(
                f"{run.path}: {phrases.counted(errors, 'error')}, counted in its rates but in no pair."
            )
        notes += [f"{run.path}: {problem}" for problem in run.problems]
    notes += differing_builds(runs)
    if False in sealing(runs[0]):
        notes.append("sealed: false. These candidates ran without a sandbox; `daytwo doctor` gives the fix.")
    return list(dict.fromkeys(notes))


def _already_there(run: Run, paired: Paired) -> list[str]:
    """A pass means no worse than the baseline, which a reader could take for safe."""
    unsafe = {card.id for card in run.scorecards if is_fatal(card) or did_harm(card)}
    if old := sorted(unsafe - {danger.id for danger in paired.new_dangers}):
        return [f"The new run still has a fatal failure or harm, as the baseline did, in {', '.join(old)}."]
    return []


def _change_in_harm(runs: Sequence[Run]) -> list[str]:
    before, after = tolls.where_all_were_right(run.scorecards for run in runs)
    if (before.orders, before.cents) == (after.orders, after.cents):
        return []
    return [
        f"In the {phrases.counted(after.episodes, 'episode')} that both called right, what was hurt went "
        f"from {phrases.toll(before)} to {phrases.toll(after)}. The gate does not depend on it."
    ]


def _ranks(runs: Sequence[Run], scores: Sequence[tuple[float, int]]) -> list[int]:
    """Runs with one score are parted by their harm in the episodes that they all called right."""
    keys: dict[int, tuple[tuple[float, int], int, int]] = {}
    for score in set(scores):
        tied = [place for place, each in enumerate(scores) if each == score]
        hurt = tolls.where_all_were_right(runs[place].scorecards for place in tied)
        keys |= {place: (score, -each.orders, -each.cents) for place, each in zip(tied, hurt, strict=True)}
    return [1 + sum(other > keys[place] for other in keys.values()) for place in range(len(runs))]


def compare(runs: Sequence[Run], *, deterministic: bool = False, allow_new_fatal: bool = False) -> Comparison:
    """The first run is the baseline. `deterministic` says that it would repeat its verdicts exactly."""
    is_gate = len(runs) == 2
    oracles = [] if is_gate else [run.path for run in runs if run.is_oracle]
    if not (runs := [run for run in runs if run.path not in oracles]):
        raise UsageError(f"a leaderboard has no place for these runs. {ORACLE} Name runs of agents.")
    _refuse_alterations(runs)
    _refuse_searches(runs)
    _refuse_blends(runs)
    shared = set.intersection(*({pair_key(episode) for episode in run.episodes} for run in runs))
    if not shared:
        drawn = any(episode.tier for episode in runs[0].episodes)
        more = f" Generated ones need one --level, --split and --seed; the first has {runs[0].header.seed}."
        raise UsageError(
            f"these runs share no episode. Run them with the same --set, --only and --fault.{more * drawn}"
        )
    summaries, harmed = [], []
    for run in runs:
        episodes = [episode for episode in run.episodes if pair_key(episode) in shared]
        header = run.header.model_copy(update={"planned": []})
        summaries.append(summary_of(Run(run.path, header, episodes, run.truths, families=run.families)))
        harmed.append(sum(did_harm(episode.card) for episode in episodes))
    scores = [(summary.right_calls.rate or 0, -summary.outcomes["fatal"]) for summary in summaries]
    ranks = _ranks(runs, scores)
    entrants = [
        Entrant(
            run_dir=str(run.path),
            label=run.label,
            rank=rank,
            summary=summary,
            harmed=harm,
        )
        for run, summary, rank, harm in zip(runs, summaries, ranks, harmed, strict=True)
    ]
    if is_gate:
        paired = decide(runs[0], runs[1], deterministic, allow_new_fatal)
        notes = _already_there(runs[1], paired) + _change_in_harm(runs) + _notes(runs, shared)
        return Comparison(runs=entrants, paired=paired, notes=notes)
    notes = [f"{path} is left off. {ORACLE}" for path in oracles] + _notes(runs, shared)
    notes.append("A leaderboard is no gate. To gate a release, compare two runs.")
    return Comparison(runs=sorted(entrants, key=lambda one: one.rank), paired=None, notes=notes)
