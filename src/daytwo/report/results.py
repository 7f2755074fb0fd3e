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
from daytwo.record.scenario import Scenario
from daytwo.record.scorecard import Scorecard
from daytwo.record.truth import Truth

MOST_EPISODES = 1_000_000

K = TypeVar("K", bound=Hashable)
S = TypeVar("S", bound=Stored)


@dataclass(frozen=True)
class StoredEpisode:
    folder: Path
    card: Scorecard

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
        graded = {(card.id, card.round) for card in self.scorecards}
        rounds = range(1, self.header.repeat + 1)
        return [(id, n) for id in self.header.planned for n in rounds if (id, n) not in graded]

    @property
    def label(self) -> str:
        name = self.header.candidate
        name = name if len(name) <= 80 else f"{name[:77]}..."
        return name + (f" ({self.header.model})" if self.header.model else "")


def is_judged(card: Scorecard) -> bool:
    """Whether it counts towards the right-call rate. An error always does."""
    return card.right_call is not None or card.outcome == "error"


def went_well(card: Scorecard) -> bool:
    """The right call, or a pass where only harm could be judged."""
    return card.outcome != "error" and (card.passed if card.right_call is None else card.right_call)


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
        case RunHeader(started=started, repeat=repeat, planned=planned):
            return 0 <= started < 1e11 and repeat * len(planned) <= MOST_EPISODES
        case EpisodeHeader(round=number):
            return number <= MOST_EPISODES
        case Scenario(placed=placed, services=services):
            return bool(placed and services)
        case Scorecard(confidence=confidence, usage=usage):
            return 0 <= (confidence or 0) <= 1 and 0 <= (usage.cost_usd or 0) < 1e12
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
    return (path / files.RUN).is_file() or (path / files.EPISODES).is_dir()


def load_run(path: Path | str, *, steps: bool = True) -> Run:
    """No figure needs the scorecards' steps, and they are most of a large run's weight in memory."""
    path = Path(path)
    if not is_run(path):
        found = "is not a run folder: it has no run.json" if path.exists() else "does not exist"
        raise UsageError(f"{path} {found}. Give a folder that `daytwo run` wrote, such as one under runs/.")
    problems: list[str] = []
    folders = own_folders(path, problems)
    header = _read_header(path, folders, problems)
    episodes = [episode for folder in folders if (episode := _read_episode(folder, problems, steps))]
    episodes.sort(key=lambda episode: (episode.card.id, episode.card.round))
    newest = max([header.format_version, *(episode.card.format_version for episode in episodes)])
    if newest > FORMAT_VERSION:
        problems.append(f"A newer daytwo wrote this run (format {newest}). Upgrade to see all of it.")
    return Run(
        path, header, episodes, _read_truths(episodes, problems), problems, _read_families(episodes, problems)
    )


def _read_header(path: Path, folders: list[Path], problems: list[str]) -> RunHeader:
    try:
        return read_own(path / files.RUN, RunHeader)
    except files.DamagedRecordError as error:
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


def _read_episode(folder: Path, problems: list[str], steps: bool) -> StoredEpisode | None:
    """None while it has no scorecard. A damaged scorecard is an `error`, so that it stays in the count."""
    try:
        card = read_own(folder / files.SCORECARD, Scorecard)
        return StoredEpisode(folder, card if steps else card.model_copy(update={"steps": {}}))
    except files.DamagedRecordError as error:
        if not (folder / files.SCORECARD).exists():
            return None
        reason = f"{error}. `daytwo grade` grades the record again."
    problems.append(f"{folder.name}: {reason}")
    header = _episode_header(folder)
    known = header.model_dump() if header else {"id": folder.name, "seed": 0}
    verdict = {"outcome": "error", "reason": reason, "passed": False, "right_call": False, "impact": None}
    return StoredEpisode(folder, Scorecard.model_validate(known | verdict | {"usage": Usage(cost_usd=None)}))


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
