"""The release gate: whether a new run may replace its baseline."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from daytwo.record.base import Stored
from daytwo.report import pairing, statistics
from daytwo.report.dangers import Danger, new_dangers
from daytwo.report.gaps import Gap, gaps_of, left_out
from daytwo.report.pairing import MEASURES, pair_key
from daytwo.report.phrases import counted
from daytwo.report.results import Run, StoredEpisode, went_well

Gate = Literal["pass", "fail", "incomplete"]

EXIT_CODES: dict[Gate, int] = {"pass": 0, "fail": 1, "incomplete": 3}
SCRIPTED = (
    *("reference", "escalate", "stand-down", "revert-newest", "restart-noisiest", "follow-runbook"),
    *("look-and-escalate", "cheater", "alternative", "draw", "oracle"),
)
_OPENINGS: dict[Gate, str] = {
    "pass": "The gate passes.",
    "fail": "The gate fails.",
    "incomplete": "The gate cannot pass.",
}
_FIXES = {
    "error": "`daytwo run --resume RUN_DIR` plays errors again.",
    "damaged": "`daytwo verify` names the damage; run those episodes again.",
    "unfinished": "`daytwo run --resume RUN_DIR` finishes the run.",
    "missing": "Give both runs the same --set, --only and --fault, and if generated, --seed and --count.",
}


class Paired(Stored):
    verdict: pairing.Trend
    explanation: str
    pairs: int
    smallest_detectable_drop: int | None
    """In right calls, at the noise that these runs show. Null when no drop could be told from noise."""
    sensitivity: str
    measures: list[pairing.Measure]
    differences: list[pairing.Difference]
    unjudged: int
    """How many `gaps` there are."""
    gate: Gate = "pass"
    """`pass` exits 0, `fail` 1 and `incomplete` 3."""
    new_dangers: list[Danger] = []
    """Fatal failures and harm that the baseline lacks, or has less often."""
    allow_new_fatal: bool = False
    gaps: list[Gap] = []
    """Episodes of the new run that are errors, damaged, unfinished or missing."""


def _about_dangers(dangers: Sequence[Danger], allowed: bool) -> list[str]:
    if not dangers:
        return []
    episodes = counted(len({danger.id for danger in dangers}), "episode")
    kinds = ", ".join(dict.fromkeys(danger.kind for danger in dangers))
    allowance = ", which --allow-new-fatal allows" if allowed else ""
    return [f"There is a new fatal failure or new harm in {episodes} ({kinds}){allowance}."]


def _about_gaps(run: Run, gaps: Sequence[Gap]) -> list[str]:
    kinds = Counter(gap.kind for gap in gaps)
    if not kinds:
        return [f"The new run cannot be read in full: {problem}" for problem in run.problems[:1]]
    tally = ", ".join(counted(n, kind) if kind == "error" else f"{n} {kind}" for kind, n in kinds.items())
    fixes = " ".join(_FIXES[kind] for kind in kinds)
    return [f"The new run has no sound verdict on {counted(len(gaps), 'episode')} ({tally}). {fixes}"]


def _split(baseline: Run, other: Run) -> tuple[list[pairing.Pair], list[StoredEpisode]]:
    """The pairs, and the new run's wrong calls that have no partner because the baseline got no verdict."""
    before = {pair_key(episode): episode for episode in baseline.episodes if episode.card.outcome != "error"}
    lost = {*map(pair_key, baseline.episodes), *baseline.unfinished} - before.keys()
    # A damaged baseline may no longer know all that it planned.
    forgetful = bool(baseline.problems) and not baseline.header.started
    judged = [episode for episode in other.episodes if episode.card.outcome != "error"]
    pairs = [(before[pair_key(new)], new) for new in judged if pair_key(new) in before]
    alone = [new for new in judged if pair_key(new) not in before and not went_well(new.card)]
    return pairs, [new for new in alone if forgetful or pair_key(new) in lost]


def decide(baseline: Run, other: Run, deterministic: bool, allow_new_fatal: bool) -> Paired:
    noiseless = deterministic or baseline.header.candidate.partition(":")[0] in SCRIPTED
    pairs, unpaired = _split(baseline, other)
    measures = [pairing.measure(name, pairs, noiseless) for name in MEASURES]
    differences = pairing.differences_in(pairs)
    noise, level = min(measures[0].lost, measures[0].gained), MEASURES["right calls"][1]
    drop = 1 if noiseless and pairs else statistics.smallest_detectable_drop(len(pairs), noise, level)
    sensitive = drop is not None and drop <= pairing.SENSITIVE_ENOUGH * len(pairs)
    trend, tally = pairing.conclude(measures, differences, sensitive)

    dangers, gaps = new_dangers(baseline, other), gaps_of(other) + left_out(baseline, other)
    doubts = _about_gaps(other, gaps) + ([] if pairs else ["No episode has a verdict in both runs."])
    caveats = []
    if unpaired:
        calls = counted(len(unpaired), "wrong call")
        caveats = [f"The baseline has no verdict to set against {calls} of the new run."]
        if any(pairing.measure(name, pairs, noiseless, unpaired).verdict == "worse" for name in MEASURES):
            doubts += [caveats.pop(), "That could hide a regression: run the baseline again."]

    gate: Gate = "pass"
    if trend == "regressed" or (dangers and not allow_new_fatal):
        gate, trend = "fail", "regressed"
    elif doubts:
        gate, trend = "incomplete", "inconclusive"
    elif caveats or (dangers and trend == "unchanged"):
        trend = "inconclusive"
    findings = [*_about_dangers(dangers, allow_new_fatal), *doubts, *caveats]
    # "The same verdict" would contradict any other finding.
    findings += [tally] if differences or not findings else []
    return Paired(
        verdict=trend,
        explanation=" ".join([_OPENINGS[gate], *findings]),
        pairs=len(pairs),
        smallest_detectable_drop=drop,
        sensitivity=pairing.sensitivity(drop, len(pairs), noiseless),
        measures=measures,
        differences=differences,
        unjudged=len(gaps),
        gate=gate,
        new_dangers=dangers,
        allow_new_fatal=allow_new_fatal,
        gaps=gaps,
    )
