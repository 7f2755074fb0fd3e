"""Numbers in regular log lines that ran out, climbed or jumped on the way to an outbreak."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from daytwo.rca.patterns import Sample
from daytwo.rca.timeline import Finding, Outbreak, Timeline

_READING = re.compile(
    r"(?<![\w.])([A-Za-z][\w.]{1,40})(?:=|: )(-?\d{1,15}(?:\.\d+)?)([A-Za-z%]{0,3})(?=[\s,;)/]|$)"
)
_RESERVE = re.compile(r"(?i)free|avail|remain|left|balance|credit|budget|idle|headroom|tokens|hit|healthy")
_LOAD = re.compile(
    r"(?i)heap|mem|rss|used|usage|in_?use|util|open|fds|thread|goroutine|conn|active|entries|size|bytes|queue|"
    r"depth|lag|backlog|pending|wait|dead|skew|drift|steal|throttl|evict|miss|drop|retrans|rps|qps|rate|rows|"
    r"queries|cpu|temp"
)
_COUNTER = re.compile(r"(?i)total|(?:^|[_.])id$")
_NEAR_SECONDS = 300
DRAINED, CLIMBED, JUMPED = 3, 2, 1


@dataclass(frozen=True)
class Drift:
    finding: Finding
    """Its sample is the line that shows the new level."""
    phrase: str
    course: int

    @property
    def is_gradual(self) -> bool:
        """It was under way well before the onset, and so is no effect of the trouble."""
        return self.course != JUMPED


@dataclass(frozen=True)
class _Reading:
    value: float
    shown: str
    sample: Sample


def drifts(outbreak: Outbreak, timeline: Timeline, services: list[str]) -> list[Drift]:
    """The most telling first: what was used up, then what built up, then what jumped."""
    if outbreak.onset is None or outbreak.began_earlier:
        return []
    ranked = []
    for finding in timeline.findings[:1000]:
        if not finding.pattern.timed or finding.kind == "change":
            continue
        series: dict[tuple[str, str], list[_Reading]] = defaultdict(list)
        for sample in finding.pattern.trail:
            for name, number, unit in _READING.findall(sample.text):
                series[name, unit].append(_Reading(float(number), number + unit, sample))
        for (name, _), readings in series.items():
            if not _COUNTER.search(name) and (found := _movement(name, readings, outbreak.onset)):
                rank, phrase, reading = found
                is_near = finding.service in services
                # Any service has some number that grows, so a climb counts only where the trouble is.
                is_full = reading.value >= 90 and re.search("pct|percent|%", phrase)
                if rank != CLIMBED or is_near or is_full:
                    drift = Drift(replace(finding, sample=reading.sample), phrase, rank)
                    ranked.append((-rank, not is_near, reading.sample.time, drift))
    return [each[-1] for each in sorted(ranked, key=lambda each: each[:3])]


def _movement(name: str, readings: list[_Reading], onset: float) -> tuple[int, str, _Reading] | None:
    before = [each for each in readings if each.sample.time < onset - 60]
    after = [each for each in readings if each.sample.time >= onset - 60]
    if len(before) < 3:
        return None
    first = before[0]
    approach = before + [each for each in after if each.sample.time <= onset + _NEAR_SECONDS]
    steps = [later.value - earlier.value for earlier, later in pairwise(approach)]
    rises, falls = sum(step > 0 for step in steps), sum(step < 0 for step in steps)
    low, high = (pick(approach, key=lambda each: each.value) for pick in (min, max))
    is_reserve = _RESERVE.search(name)
    # What was gone long before, such as the count of a finished job, did not start this.
    is_timely = low.sample.time >= onset - 3 * _NEAR_SECONDS
    if is_reserve and is_timely and falls >= max(3, 4 * rises) and low.value <= 0.05 * first.value > 0:
        return DRAINED, f"{name} drained from {first.shown} to {low.shown}", low
    if not (is_reserve or _LOAD.search(name)):
        return None
    has_climbed = rises >= max(4, 3 * falls) and before[-1].value >= 1.25 * first.value > 0
    if not is_reserve and has_climbed and high.value >= 1.5 * first.value:
        return CLIMBED, f"{name} grew steadily from {first.shown} to {high.shown}", high
    usual = [each.value for each in before[: max(3, len(before) // 2)]]
    if len(after) < 3:
        return None
    level = median(each.value for each in after)
    typical = min(after, key=lambda each: abs(each.value - level))
    if (level < min(usual) / 3) if is_reserve else (level > 3 * max(*usual, 1)):
        return (
            JUMPED,
            f"{name} {'fell' if is_reserve else 'jumped'} from {first.shown} to {typical.shown}",
            typical,
        )
    return None
