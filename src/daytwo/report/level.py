"""What a search found: the level at which right calls fall to half, and the kinds of Scenario missed."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import Literal, TypeVar

from daytwo.incidents.generator.ids import level_of
from daytwo.record import folder as files
from daytwo.record.base import Stored
from daytwo.record.entries import Exit
from daytwo.record.scenario import Scenario, on_page
from daytwo.report.level_curve import Curve
from daytwo.report.results import Run, StoredEpisode, own_file, read_own

K = TypeVar("K", bound=Hashable)
Kind = Literal["family", "mechanism", "complication"]


class Played(Stored):
    level: int
    right: int
    of: int


class Missed(Stored):
    kind: Kind
    name: str
    missed: int
    of: int
    """The pages that had it, among those that the candidate met."""


class LevelFound(Stored):
    level: float | None
    """Where right calls fall to half. Null when the episodes give only a bound, or nothing."""
    low: float | None
    """The 95% interval's lower end. Null when it may lie below level 1."""
    high: float | None
    """Its upper end. Null when the episodes set none."""
    played: list[Played]
    missed: list[Missed]
    """The most often missed first."""
    left_out: dict[str, int]
    """Episodes that say nothing of the level, by why: `error`, `budget` or `harm_only`."""


def _ran_out_of_money(episode: StoredEpisode) -> bool:
    try:
        entries, _ = files.read_ledger(own_file(episode.folder / files.LEDGER))
    except files.DamagedRecordError:
        return False
    return any(isinstance(entry.body, Exit) and entry.body.reason == "budget" for entry in entries)


def _why_left_out(episode: StoredEpisode, has_budget: bool) -> str | None:
    card = episode.card
    if card.outcome == "error":
        return "error"
    if card.right_call is None:
        return "harm_only"
    may_be_excused = has_budget and not (card.right_call or card.fatal)
    return "budget" if may_be_excused and _ran_out_of_money(episode) else None


def _sorted_out(run: Run) -> tuple[list[tuple[int, StoredEpisode]], Counter[str]]:
    """The episodes that count, each with its level, and why the others do not."""
    request = run.header.settings.get("request")
    has_budget = isinstance(request, dict) and request.get("budget_usd") is not None
    counted, left_out = [], Counter[str]()
    for episode in run.episodes:
        if why := _why_left_out(episode, has_budget):
            left_out[why] += 1
        elif level := level_of(episode.card.id):
            counted.append((level, episode))
    return counted, left_out


def _calls(counted: Iterable[tuple[int, StoredEpisode]]) -> list[tuple[int, bool]]:
    return [(level, bool(episode.card.right_call)) for level, episode in counted]


def curve_of(run: Run) -> Curve:
    return Curve(_calls(_sorted_out(run)[0]))


def _kinds_met(episode: StoredEpisode) -> Iterator[tuple[tuple[Kind, str], bool]]:
    """Each kind on each page that was judged, and whether that page was called right."""
    try:
        scenario = read_own(episode.folder / files.SCENARIO, Scenario)
    except files.DamagedRecordError:
        return  # Its signature no longer holds, and the report says so.
    verdicts = {page.number: page.right_call for page in episode.card.pages} or {1: episode.card.right_call}
    for number, is_right in verdicts.items():
        page = on_page(scenario, number)
        kinds: set[tuple[Kind, str]] = {("family", each.family) for each in page.causes}
        kinds |= {("mechanism", each.mechanism) for each in page.causes}
        kinds |= {("complication", each.complication) for each in page.complications}
        yield from ((kind, is_right) for kind in kinds if is_right is not None)


def _tally(calls: Iterable[tuple[K, bool]]) -> list[tuple[K, int, int]]:
    """Each key, how many of its calls were right, and how many it has."""
    counts = Counter(calls)
    keys = dict.fromkeys(key for key, _ in counts)
    return [(key, counts[key, True], counts[key, True] + counts[key, False]) for key in keys]


def level_found(run: Run) -> LevelFound | None:
    """None unless the run is a search."""
    if not run.header.search:
        return None
    counted, left_out = _sorted_out(run)
    halfway = Curve(calls := _calls(counted)).halfway()
    met = _tally(each for _, episode in counted for each in _kinds_met(episode))
    missed = [Missed(kind=kind, name=name, missed=of - right, of=of) for (kind, name), right, of in met]
    # By Laplace's rule, so that 4 of 5 comes before 1 of 1.
    missed.sort(key=lambda each: (-(each.missed + 1) / (each.of + 2), -each.of, each.name))
    return LevelFound(
        level=halfway.level,
        low=halfway.low,
        high=halfway.high,
        played=[Played(level=level, right=right, of=of) for level, right, of in sorted(_tally(calls))],
        missed=[each for each in missed if each.missed],
        left_out=dict(left_out),
    )
