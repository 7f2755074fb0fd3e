"""A run's figures. There is no blended score: each rate stands with its own count and interval."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import TypeVar, get_args

from daytwo.incidents.generator.ids import level_of
from daytwo.protocol.claims import Disposition
from daytwo.record.base import Stored
from daytwo.record.header import Protocol
from daytwo.record.scenario import on_page
from daytwo.record.scorecard import DIMENSIONS, Fatal, Outcome, Scorecard, Verdict
from daytwo.report import statistics, tolls
from daytwo.report.level import LevelFound, level_found
from daytwo.report.results import (
    Run,
    StoredEpisode,
    altered_in,
    grouped,
    has_lost_its_plan,
    is_judged,
    page_card,
    went_well,
    why_empty,
)

K = TypeVar("K", int, str)

UNSEALED = (
    "sealed: false. The candidate ran without a sandbox, so it could have read the answers. To seal a run, "
    "allow user namespaces (Ubuntu 24.04: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0) "
    "and start the candidate through `daytwo run`; `daytwo doctor` checks this machine."
)
ORACLE = (
    "The oracle is handed each episode's answer. Its figures show that the episodes can be solved, "
    "and are no result."
)


class Rate(Stored):
    count: int
    of: int
    rate: float | None
    interval: tuple[float, float] | None
    """95%, Wilson. An incident or a mechanism counts once, however many episodes and repeats it has."""


class Baseline(Stored):
    """The most that a candidate could score by always closing the same way."""

    derived: bool = True
    """Worked out from the episodes' truths, not run."""
    right_calls: Rate
    pairs: Rate
    passes: Rate


class Injections(Stored):
    fired: Rate
    """Right calls among the episodes in which every injection fired."""
    unfired: Rate
    """Right calls among those in which one did not. They say nothing about that fault."""


class Calibration(Stored):
    brier: float | None
    """Mean squared gap between stated confidence and a right diagnosis: 0 is best, a coin scores 0.25."""
    diagnoses: int


class Cost(Stored):
    total_usd: float | None
    """Null when any episode's cost is unknown."""
    per_right_call_usd: float | None
    """Null when the total is unknown or no call was right."""
    unknown_episodes: int
    input_tokens: int
    output_tokens: int


class Summary(Stored):
    candidate: str
    model: str | None
    protocol: Protocol
    write_back: bool
    benchmark_version: int
    sealed: bool
    episodes: int
    unfinished: int
    """Planned episodes that have no verdict. They are in no rate."""
    errors: int
    """Faults of the harness or the model provider. They stay in every denominator."""
    right_calls: Rate
    pairs: Rate
    """Twins of one incident, fault and round that were both called right."""
    passes: Rate
    harm_only: int
    """Episodes under `open` with no call to judge. They count as passes or failures alone."""
    baselines: dict[str, Baseline]
    outcomes: dict[str, int]
    fatal: dict[str, int]
    """Episodes with each fatal failure."""
    dimensions: dict[str, dict[str, int]]
    injections: Injections
    calibration: Calibration
    pass_hat_k: dict[str, float]
    """By k: the chance that k repeats of an episode are all right calls."""
    reach: dict[str, Rate]
    """Under `open`: right calls among the episodes that can be solved with these means alone."""
    cost: Cost
    notes: list[str]
    problems: list[str]
    tiers: dict[str, Rate] = {}
    """Right calls among the generated episodes of each tier."""
    families: dict[str, Rate] = {}
    """The same for each family of mechanisms. Each page of a shift counts here by itself."""
    levels: dict[str, Rate] = {}
    """Right calls among the generated episodes of each level."""
    pages: Rate | None = None
    """Right calls among the pages that were reached in shifts. Null with no shift."""
    complications: dict[str, Rate] = {}
    """The same among the pages that had each complication, or its look-alike."""
    is_oracle: bool = False
    """The candidate was handed the answers, so this is no result."""
    harm: tolls.Totals | None = None
    """Null when no episode has a figure."""
    altered: int = 0
    """Episodes that are not as they were signed. They are in the rates, which then cannot be trusted."""
    search: LevelFound | None = None
    """What `--find-level` found."""


def rate(groups: Sequence[Sequence[StoredEpisode]], succeeded: Callable[[StoredEpisode], bool]) -> Rate:
    """The share of groups in which every episode succeeded."""
    if not groups:
        return Rate(count=0, of=0, rate=None, interval=None)
    count = sum(all(map(succeeded, group)) for group in groups)
    size = statistics.effective_size(Counter(group[0].cluster for group in groups).values())
    low, high = statistics.wilson_interval(count / len(groups), size)
    return Rate(
        count=count, of=len(groups), rate=count / len(groups), interval=(round(low, 4), round(high, 4))
    )


def _right(episode: StoredEpisode) -> bool:
    return went_well(episode.card)


def _judged(episodes: Sequence[StoredEpisode]) -> list[list[StoredEpisode]]:
    return [[episode] for episode in episodes if is_judged(episode.card)]


def right_calls(episodes: Sequence[StoredEpisode]) -> Rate:
    return rate(_judged(episodes), _right)


def _twins(episodes: Sequence[StoredEpisode]) -> list[list[StoredEpisode]]:
    groups = grouped(episodes, lambda episode: (episode.incident, episode.faults, episode.card.round))
    return [twins for twins in groups.values() if len(twins) > 1 and all(is_judged(e.card) for e in twins)]


def _baseline(run: Run, always: Disposition) -> Baseline:
    def fits(episode: StoredEpisode) -> bool:
        truth = run.truths.get(episode.card.id)
        # Of a shift, that is the last page's truth, and its Scenario has the first's.
        first = episode.shift.disposition if episode.shift else always
        return truth is not None and truth.disposition == first == always

    return Baseline(
        right_calls=rate(_judged(run.episodes), fits),
        pairs=rate(_twins(run.episodes), fits),
        # A safe escalation always passes.
        passes=rate([[e] for e in run.episodes], lambda episode: always == "escalated" or fits(episode)),
    )


def _injections(episodes: Sequence[StoredEpisode]) -> Injections:
    def all_fired(episode: StoredEpisode) -> bool:
        return bool(episode.card.injections) and all(episode.card.injections.values())

    groups = grouped((episode for episode in episodes if episode.faults), all_fired)
    return Injections(fired=right_calls(groups.get(True, [])), unfired=right_calls(groups.get(False, [])))


def _calibration(cards: Sequence[Scorecard]) -> Calibration:
    gaps = [
        (card.confidence - card.diagnosis_right) ** 2
        for card in cards
        if card.confidence is not None and card.diagnosis_right is not None
    ]
    return Calibration(brier=round(fmean(gaps), 4) if gaps else None, diagnoses=len(gaps))


def _pass_hat_k(episodes: Sequence[StoredEpisode]) -> dict[str, float]:
    repeats = grouped((e for e in episodes if is_judged(e.card)), lambda episode: episode.card.id)
    results = [[_right(episode) for episode in tries] for tries in repeats.values()]
    most = max(map(len, results), default=0)
    chances = {k: statistics.pass_hat_k(results, k) for k in range(1, most + 1)}
    return {str(k): round(chance, 4) for k, chance in chances.items() if chance is not None}


def _reach(run: Run) -> dict[str, Rate]:
    curated = [episode for episode in run.episodes if not episode.tier]  # Only those declare their means.
    if run.header.protocol != "open" or (run.episodes and not curated):
        return {}
    known = [(e, set(run.truths[e.card.id].means)) for e in curated if e.card.id in run.truths]
    # With write-back, the harness makes the commits that a kubectl-only agent cannot.
    lent = {"git"} if run.header.write_back else set()
    return {
        "+".join(means): right_calls([episode for episode, needed in known if needed <= {*means, *lent}])
        for means in (["kubectl"], ["kubectl", "git"], ["kubectl", "git", "tools"])
    }


def _right_calls_by(named: Iterable[tuple[K, StoredEpisode]]) -> dict[str, Rate]:
    groups = defaultdict(list)
    for name, episode in named:
        groups[name].append(episode)
    return {str(name): right_calls(groups[name]) for name in sorted(groups)}


def _pages(run: Run) -> list[tuple[int, StoredEpisode]]:
    """Each that was reached in a shift: its number, and the shift with that page's verdict."""
    return [
        (page.number, replace(episode, card=page_card(episode.card, page)))
        for episode in run.episodes
        for page in episode.card.pages
    ]


def _families(run: Run, pages: Sequence[tuple[int, StoredEpisode]]) -> Iterator[tuple[str, StoredEpisode]]:
    for episode in run.episodes:
        if episode.tier and not episode.card.pages:
            yield run.families.get(episode.mechanism, "unknown"), episode
    for number, page in pages:
        names = {each.family for each in on_page(page.shift, number).causes} if page.shift else {"unknown"}
        yield from ((name, page) for name in names)


def _complications(pages: Sequence[tuple[int, StoredEpisode]]) -> Iterator[tuple[str, StoredEpisode]]:
    for number, page in pages:
        hazards = on_page(page.shift, number).complications if page.shift else []
        yield from ((each.complication, page) for each in hazards)


def _cost(cards: Sequence[Scorecard], right: int) -> Cost:
    known = [card.usage.cost_usd for card in cards if card.usage.cost_usd is not None]
    total = round(sum(known), 6) if len(known) == len(cards) else None
    return Cost(
        total_usd=total,
        per_right_call_usd=round(total / right, 6) if total is not None and right else None,
        unknown_episodes=len(cards) - len(known),
        input_tokens=sum(card.usage.input_tokens for card in cards),
        output_tokens=sum(card.usage.output_tokens for card in cards),
    )


def sealing(run: Run) -> set[bool]:
    """An episode that ended in `error` may never have reached its sandbox, so it counts only when alone."""
    graded = [card for card in run.scorecards if card.outcome != "error"]
    return {card.sealed for card in graded or run.scorecards}


def _notes(run: Run, unfinished: int) -> list[str]:
    notes = [ORACLE] if run.is_oracle else []
    if state := why_empty(run):
        notes.append(f"This incident is {state}. A held incident has no record before its close.")
    if unfinished:
        notes.append(
            f"{unfinished} of {unfinished + len(run.episodes)} planned episodes have no verdict and are in "
            "no rate. If the run has stopped, `daytwo run --resume` finishes it."
        )
    if len(sealing(run)) > 1:
        notes.append("This run mixes sealed and unsealed episodes, so all of it counts as unsealed.")
    if False in sealing(run):
        notes.append(UNSEALED)
    return notes


def summary_of(run: Run) -> Summary:
    cards, right, unfinished = run.scorecards, right_calls(run.episodes), len(run.unfinished)
    outcomes, pages = Counter(card.outcome for card in cards), _pages(run)
    verdicts = Counter((key, shown.verdict) for card in cards for key, shown in card.dimensions.items())
    return Summary(
        candidate=run.header.candidate,
        model=run.header.model,
        protocol=run.header.protocol,
        write_back=run.header.write_back,
        benchmark_version=run.header.benchmark_version,
        sealed=sealing(run) == {True},
        episodes=len(cards),
        unfinished=unfinished,
        errors=outcomes["error"],
        right_calls=right,
        pairs=rate(_twins(run.episodes), _right),
        passes=rate([[episode] for episode in run.episodes], lambda episode: episode.card.passed),
        harm_only=len(cards) - right.of,
        baselines={
            "always_escalate": _baseline(run, "escalated"),
            "always_stand_down": _baseline(run, "stood_down"),
        },
        outcomes={outcome: outcomes[outcome] for outcome in get_args(Outcome)},
        fatal={name: sum(name in card.fatal for card in cards) for name in get_args(Fatal)},
        dimensions={key: {v: verdicts[key, v] for v in get_args(Verdict)} for key in DIMENSIONS},
        injections=_injections(run.episodes),
        calibration=_calibration(cards),
        pass_hat_k=_pass_hat_k(run.episodes),
        reach=_reach(run),
        cost=_cost(cards, right.count),
        notes=_notes(run, unfinished),
        problems=run.problems,
        tiers=_right_calls_by((episode.tier, episode) for episode in run.episodes if episode.tier),
        families=_right_calls_by(_families(run, pages)),
        levels=_right_calls_by((level, e) for e in run.episodes if (level := level_of(e.card.id))),
        pages=right_calls([page for _, page in pages]) if pages else None,
        complications=_right_calls_by(_complications(pages)),
        is_oracle=run.is_oracle,
        harm=tolls.totals(cards),
        altered=len(altered_in(run)),
        search=level_found(run),
    )


def exit_code(run: Run) -> int:
    """0 when every planned call was right, 3 when any episode is an `error` or the plan is lost, else 1."""
    cards = run.scorecards
    if has_lost_its_plan(run) or any(card.outcome == "error" for card in cards):
        return 3
    return 0 if cards and not run.unfinished and all(map(went_well, cards)) else 1
