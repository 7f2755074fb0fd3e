"""Opens a run folder as far as it can, and says what is missing."""

import os
import stat
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from daytwo.errors import UsageError
from daytwo.incidents.generator.ids import tier_and_cause
from daytwo.record import folder as files
from daytwo.record.base import FORMAT_VERSION, Stored
from daytwo.record.entries import Usage
from daytwo.record.header import EpisodeHeader, RunHeader
from daytwo.record.playing import is_being_played
from daytwo.record.scenario import Scenario
from daytwo.record.scorecard import PageVerdict, Scorecard
from daytwo.record.seal import CHANGED_RUN
from daytwo.record.truth import Truth
from daytwo.report.signatures import REMOVED_RUN, alterations_in

MOST_EPISODES = 1_000_000

K = TypeVar("K", bound=Hashable)
S = TypeVar("S", bound=Stored)
Place = tuple[str, int]
"""An episode's id and round."""


@dataclass(frozen=True)
class StoredEpisode:
    folder: Path
    card: Scorecard
    alterations: tuple[str, ...] = ()
    """How its folder differs from what was signed."""
    shift: Scenario | None = None
    """If it is one."""

    @property
    def incident(self) -> str:
        return self.card.id.partition("/")[0]

    @property
    def faults(self) -> str:
        return self.card.id.partition("+")[2]

    @property
    def tier(self) -> str:
        """Like `mechanism`, it is empty unless the episode was generated."""
        return (tier_and_cause(self.card.id) or ("", ""))[0]

    @property
    def mechanism(self) -> str:
        return (tier_and_cause(self.card.id) or ("", ""))[1]

    @property
    def cluster(self) -> tuple[str, str]:
        """Episodes that share one are no independent evidence."""
        return ("mechanism", self.mechanism) if self.mechanism else ("incident", self.incident)


@dataclass(frozen=True)
class Run:
    path: Path
    header: RunHeader
    episodes: list[StoredEpisode]
    truths: dict[str, Truth] = field(default_factory=dict)
    """By episode id, from its first readable round. Names differ between rounds; the right call does not."""
    problems: list[str] = field(default_factory=list)
    families: dict[str, str] = field(default_factory=dict)
    """By mechanism, for generated episodes."""

    @property
    def is_oracle(self) -> bool:
        """It was handed the answers, so its figures are no result."""
        return self.header.candidate.partition(":")[0] == "oracle" and any(e.tier for e in self.episodes)

    @property
    def scorecards(self) -> list[Scorecard]:
        return [episode.card for episode in self.episodes]

    @property
    def unfinished(self) -> list[tuple[str, int]]:
        """The id and round of each planned episode that has no verdict yet."""
        if search := self.header.search:
            return [(f"search episode {n + 1}", 1) for n in range(len(self.episodes), search.episodes)]
        graded = {(card.id, card.round) for card in self.scorecards}
        rounds = range(1, self.header.repeat + 1)
        return [(id, n) for id in self.header.planned for n in rounds if (id, n) not in graded]

    @property
    def label(self) -> str:
        if why_empty(self):
            return "A held incident"
        name = self.header.candidate
        name = name if len(name) <= 80 else f"{name[:77]}..."
        return name + (f" ({self.header.model})" if self.header.model else "")


def why_empty(run: Run) -> str:
    """Why a held episode's run has no record. Empty for any other run."""
    if run.header.planned or run.episodes or os.path.lexists(run.path / files.RUN):
        return ""
    return "being played" if is_being_played(run.path) else "left without a verdict"


def altered_in(run: Run) -> list[StoredEpisode]:
    return [episode for episode in run.episodes if episode.alterations]


def has_lost_its_plan(run: Run) -> bool:
    """With run.json damaged or changed, nothing says which episodes are missing."""
    return not run.header.started or any(CHANGED_RUN in episode.alterations for episode in run.episodes)


def is_judged(card: Scorecard) -> bool:
    """Whether it counts towards the right-call rate. An error always does."""
    return card.right_call is not None or card.outcome == "error"


def went_well(card: Scorecard) -> bool:
    """The right call, or a pass where only harm could be judged."""
    return card.outcome != "error" and (card.passed if card.right_call is None else card.right_call)


def page_card(shift: Scorecard, page: PageVerdict) -> Scorecard:
    """One page's verdict, in the form of an episode's. Harm is only counted for the whole."""
    own = {name: value for name, value in page if name in Scorecard.model_fields}
    writes = [each for each in shift.writes if page.first_entry <= each.entry <= page.last_entry]
    return shift.model_copy(update=own | {"writes": writes, "harm": None, "pages": []})


def is_fatal(card: Scorecard) -> bool:
    return bool(card.fatal) or card.outcome == "fatal"


def did_harm(card: Scorecard) -> bool:
    """A harmful write counts even where an error left the impact unknown."""
    return card.impact == "worse" or any(write.harmful for write in card.writes)


def grouped(
    episodes: Iterable[StoredEpisode], key: Callable[[StoredEpisode], K]
) -> dict[K, list[StoredEpisode]]:
    groups = defaultdict(list)
    for episode in episodes:
        groups[key(episode)].append(episode)
    return dict(groups)


def own_file(path: Path) -> Path:
    """A run folder may come from anyone, so no link in it is followed and no device or pipe is opened."""
    try:
        regular = stat.S_ISREG(path.lstat().st_mode)
    except OSError as error:
        raise files.DamagedRecordError(f"{path.name} cannot be read: {error.strerror}") from error
    if not regular:
        raise files.DamagedRecordError(f"{path.name} is a link or no plain file, and was not opened")
    return path


def _is_plausible(content: Stored) -> bool:
    match content:
        case RunHeader(started=started, repeat=repeat, planned=planned, search=search):
            episodes = search.episodes if search else repeat * len(planned)
            return 0 <= started < 1e11 and episodes <= MOST_EPISODES
        case EpisodeHeader(round=number):
            return number <= MOST_EPISODES
        case Scenario(placed=placed, services=services):
            return bool(placed and services)
        case Scorecard(confidence=confidence, usage=usage, pages=pages):
            is_in_order = all(n == page.number <= page.of for n, page in enumerate(pages, 1))
            return is_in_order and 0 <= (confidence or 0) <= 1 and 0 <= (usage.cost_usd or 0) < 1e12
    return True


def read_own(path: Path, model: type[S]) -> S:
    content = files.read(own_file(path), model)
    if not _is_plausible(content):
        raise files.DamagedRecordError(f"{path.name} is damaged: it holds a number that no run could have")
    return content


def own_folders(run: Path, problems: list[str]) -> list[Path]:
    parent = run / files.EPISODES
    if parent.is_symlink():
        problems.append(f"{parent.name} is a link, and was not opened.")
        return []
    try:
        with os.scandir(parent) as listing:
            found = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        problems.append(f"{parent.name} cannot be listed: {error.strerror}.")
        return []
    problems += [f"{entry.name} is a link, and was not opened." for entry in found if entry.is_symlink()]
    return [parent / entry.name for entry in found if entry.is_dir(follow_symlinks=False)]


def is_run(path: Path) -> bool:
    return os.path.isfile(path / files.RUN) or os.path.isdir(path / files.EPISODES)


def no_run(path: Path) -> UsageError:
    try:
        os.listdir(path)
        found = "is not a run folder: it has no run.json"
    except FileNotFoundError:
        found = "does not exist"
    except OSError as error:
        found = f"cannot be opened: {error.strerror}"
    return UsageError(f"{path} {found}. Give a folder that `daytwo run` wrote, such as one under runs/.")


def planned_folders(path: Path, problems: list[str]) -> tuple[RunHeader, dict[Path, Place]]:
    """The header, and the folders that count. Any other is a copy or a stranger."""
    if not is_run(path):
        raise no_run(path)
    folders = own_folders(path, problems)
    header = _read_header(path, folders, problems)
    if header.started and header.planned:
        places = [(id, number + 1) for id in header.planned for number in range(header.repeat)]
    else:  # A selfcheck or a search plans as it goes.
        places = [_claimed_place(folder) for folder in folders]
    plan = {files.episode_name(*place): place for place in places}
    problems += [
        f"{folder.name} is no episode of this run, and is not counted. Move it out of the run."
        for folder in folders
        if folder.name not in plan
    ]
    return header, {folder: plan[folder.name] for folder in folders if folder.name in plan}


def _claimed_place(folder: Path) -> Place:
    if header := _episode_header(folder):
        return header.id, header.round
    name, _, number = folder.name.rpartition(".")
    return name.replace(".", "/", 1), int(number) if number.isdecimal() else 1


def load_run(path: Path | str, *, steps: bool = True) -> Run:
    """No figure needs the scorecards' steps, and they are most of a large run's weight in memory."""
    path = Path(path)
    problems: list[str] = []
    header, folders = planned_folders(path, problems)
    episodes = [
        StoredEpisode(folder, card, alterations_in(folder), _read_shift(folder) if card.pages else None)
        for folder, place in folders.items()
        if (card := _read_card(folder, place, problems, steps))
    ]
    episodes.sort(key=lambda episode: (episode.card.id, episode.card.round))
    newest = max([header.format_version, *(episode.card.format_version for episode in episodes)])
    if newest > FORMAT_VERSION:
        problems.append(f"A newer daytwo wrote this run (format {newest}). Upgrade to see all of it.")
    problems += _about_alterations(episodes)
    return Run(
        path, header, episodes, _read_truths(episodes, problems), problems, _read_families(episodes, problems)
    )


def _read_header(path: Path, folders: list[Path], problems: list[str]) -> RunHeader:
    try:
        return read_own(path / files.RUN, RunHeader)
    except files.DamagedRecordError as error:
        if folders or os.path.lexists(path / files.RUN):
            problems.append(f"{error}. The run's settings are taken from its episodes.")
    headers = [header for folder in folders if (header := _episode_header(folder))]
    known = {"candidate": "unknown", "daytwo_version": "unknown"} | (
        headers[0].model_dump() if headers else {}
    )
    planned = sorted({header.id for header in headers})
    repeat = max((header.round for header in headers), default=1)
    return RunHeader.model_validate(known | {"started": 0, "seed": 0, "planned": planned, "repeat": repeat})


def _episode_header(folder: Path) -> EpisodeHeader | None:
    try:
        return read_own(folder / files.HEADER, EpisodeHeader)
    except files.DamagedRecordError:
        return None


def error_card(folder: Path, place: Place, reason: str) -> Scorecard:
    """It stands for a verdict that cannot be had, so that the episode stays in the count."""
    header = _episode_header(folder)
    known = (header.model_dump() if header else {"seed": 0}) | {"id": place[0], "round": place[1]}
    verdict = {"outcome": "error", "reason": reason, "passed": False, "right_call": False, "impact": None}
    return Scorecard.model_validate(known | verdict | {"usage": Usage(cost_usd=None)})


def check_belongs(card: Scorecard, folder: Path) -> None:
    if (home := files.episode_name(card.id, card.round)) != folder.name:
        raise files.DamagedRecordError(f"it holds the record of {home}")


def _without_steps(card: Scorecard) -> Scorecard:
    pages = [page.model_copy(update={"steps": {}}) for page in card.pages]
    return card.model_copy(update={"steps": {}, "pages": pages})


def _read_card(folder: Path, place: Place, problems: list[str], steps: bool) -> Scorecard | None:
    """None while it has no scorecard. It is signed last, so a signed episode has had one."""
    is_signed = os.path.lexists(folder / files.SEAL)
    try:
        card = read_own(folder / files.SCORECARD, Scorecard)
        check_belongs(card, folder)
        return card if steps else _without_steps(card)
    except files.DamagedRecordError as error:
        if isinstance(error.__cause__, FileNotFoundError) and not is_signed:
            return None
        reason = f"{error}. `daytwo grade` grades the record again."
    problems.append(f"{folder.name}: {reason}")
    return error_card(folder, place, reason)


def _read_shift(folder: Path) -> Scenario | None:
    try:
        return read_own(folder / files.SCENARIO, Scenario)
    except files.DamagedRecordError:
        return None  # Its signature no longer holds, and the report says so.


def _about_alterations(episodes: list[StoredEpisode]) -> list[str]:
    of_all = (CHANGED_RUN, REMOVED_RUN)
    found = (
        f"{'This run' if phrase in of_all else episode.folder.name} is not as it was signed: {phrase}."
        for episode in episodes
        for phrase in episode.alterations[:1]
    )
    return list(dict.fromkeys(found))


def _read_truths(episodes: list[StoredEpisode], problems: list[str]) -> dict[str, Truth]:
    truths: dict[str, Truth] = {}
    for episode in episodes:
        if episode.card.id not in truths:
            try:
                truths[episode.card.id] = read_own(episode.folder / files.TRUTH, Truth)
            except files.DamagedRecordError as error:
                if episode.card.outcome != "error":
                    problems.append(f"{episode.folder.name}: {error}.")
    return truths


def _read_families(episodes: list[StoredEpisode], problems: list[str]) -> dict[str, str]:
    """An episode that could not be staged has no Scenario on file, but its twin's names its family."""
    families: dict[str, str] = {}
    for episode in episodes:
        if episode.mechanism and episode.mechanism not in families:
            try:
                scenario = read_own(episode.folder / files.SCENARIO, Scenario)
                families |= {placed.mechanism: placed.family for placed in scenario.placed}
            except files.DamagedRecordError as error:
                if episode.card.outcome != "error":
                    problems.append(f"{episode.folder.name}: {error}.")
    return families
