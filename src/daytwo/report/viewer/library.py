"""What one viewer may show. A request only picks from these tables; it never becomes a path."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from pathlib import Path

from daytwo.errors import UsageError
from daytwo.record import folder as files
from daytwo.record.playing import is_being_played
from daytwo.report import phrases
from daytwo.report.comparison import compare
from daytwo.report.results import Run, is_run, load_run, own_folders, went_well
from daytwo.report.signatures import stamps
from daytwo.report.viewer import documents, rca
from daytwo.report.viewer.documents import Document

Address = tuple[str, ...]

MOST_RUNS_TO_PAIR = 6
"""An export holds a comparison for each ordered pair of its runs, up to this many runs."""


def _named(paths: Sequence[Path]) -> dict[str, Path]:
    """By file name, with a number where two have the same."""
    table: dict[str, Path] = {}
    for path in dict.fromkeys(paths):
        name = os.fsencode(path.name).decode(errors="replace") or "root"
        names = (name if number == 1 else f"{name}~{number}" for number in range(1, len(table) + 2))
        table[next(free for free in names if free not in table)] = path
    return table


def _fingerprint(run: Path) -> list[object]:
    def stamp(path: str) -> object:
        try:
            found = os.lstat(path)
        except OSError:
            return path
        return path, found.st_mtime_ns, found.st_size

    def signed_files(folder: Path) -> object:
        try:
            return hash(tuple(stamps(folder)))
        except OSError:
            return None

    folders = own_folders(run, [])
    ended = (folder for folder in folders if os.path.lexists(f"{folder}/{files.SCORECARD}"))
    return [stamp(f"{run}/{files.RUN}"), *folders, *map(signed_files, ended)]


@dataclass(frozen=True)
class _Loaded:
    fingerprint: list[object]
    run: Run
    document: Document

    @cached_property
    def access(self) -> Document:
        """It reads every ledger, and an open page asks for it again and again."""
        return documents.access_document(self.run)


class Library:
    def __init__(self, places: Sequence[Path], database: Path | None = None) -> None:
        """A place is a run, a folder of runs (listed afresh on each request) or an RCA benchmark report."""
        self._places = [place.resolve() for place in places if not place.is_file()]
        self._benches = _named([place.resolve() for place in places if place.is_file()])
        self._database = database
        for path in self._benches.values():
            rca.bench_document(path)
        self._loaded: dict[Path, _Loaded] = {}

    def runs(self) -> dict[str, Path]:
        found: list[Path] = []
        for place in self._places:
            inside = [place] if is_run(place) else sorted(place.glob("*"))
            found += [path for path in inside if not path.is_symlink() and is_run(path)]
        return _named(found)

    def is_empty(self) -> bool:
        return not (self.runs() or self._benches or rca.organisations(self._database))

    def _only(self, runs: dict[str, Path]) -> Address | None:
        """Where the page opens, when the user named one thing."""
        named = [("run", key) for key in runs] + [("bench", key) for key in self._benches]
        return named[0] if len(named) == 1 and not self._database and all(map(is_run, self._places)) else None

    def _load(self, path: Path) -> _Loaded:
        fingerprint = [*_fingerprint(path), is_being_played(path)]
        if path not in self._loaded or self._loaded[path].fingerprint != fingerprint:
            run = load_run(path, steps=False)
            self._loaded[path] = _Loaded(fingerprint, run, documents.run_document(run))
        return self._loaded[path]

    def _overview(self, runs: dict[str, Path]) -> Document:
        shown = ("label", "header", "summary", "setting")
        listed: list[Document] = [
            {"key": key} | {name: document[name] for name in shown}
            for key, document in ((key, self._load(path).document) for key, path in runs.items())
        ]
        overview: Document = {"runs": sorted(listed, key=lambda run: -run["header"].started), "problems": []}
        try:
            overview["benches"] = [rca.bench_line(key, path) for key, path in self._benches.items()]
            overview["organisations"] = rca.organisations(self._database)
        except UsageError as error:
            overview["problems"].append(str(error))
        return overview

    def _comparison(self, runs: dict[str, Path], *keys: str) -> Document:
        try:
            # Named by their keys, so that an export holds no path of this machine.
            comparison = compare([replace(self._load(runs[key]).run, path=Path(key)) for key in keys])
        except UsageError as refusal:
            return {"refusal": str(refusal)}
        return {"comparison": comparison, "method": phrases.SHARED}

    def document(self, address: Address) -> Document | None:
        runs = self.runs()
        match address:
            case ("index",):
                return {"only": self._only(runs)}
            case ("overview",):
                return self._overview(runs)
            case ("run", key) if key in runs:
                return self._load(runs[key]).document
            case ("run", key, "access") if key in runs:
                return self._load(runs[key]).access
            case ("run", key, "episode", name) if key in runs:
                folder = next((found for found in own_folders(runs[key], []) if found.name == name), None)
                return documents.episode_document(folder) if folder else None
            case ("compare", baseline, other) if baseline in runs and other in runs:
                return self._comparison(runs, baseline, other)
            case ("bench", key) if key in self._benches:
                return rca.bench_document(self._benches[key])
            case ("organisation", name):
                return rca.organisation_document(self._database, name)
        return None

    def overviews(self) -> Iterator[Address]:
        """Every document but the episodes."""
        runs = self.runs()
        yield from [("index",), ("overview",)]
        for key in runs:
            yield from [("run", key), ("run", key, "access")]
        yield from (("bench", key) for key in self._benches)
        yield from (("organisation", each["name"]) for each in rca.organisations(self._database))
        if len(runs) <= MOST_RUNS_TO_PAIR:
            yield from (("compare", *pair) for pair in permutations(runs, 2))

    def episodes(self) -> list[tuple[Address, Path]]:
        """Those that went wrong come first."""
        found = []
        for key, path in self.runs().items():
            fine = {episode.folder for episode in self._load(path).run.episodes if went_well(episode.card)}
            found += [(folder in fine, key, folder) for folder in own_folders(path, [])]
        return [(("run", key, "episode", folder.name), folder) for _, key, folder in sorted(found)]
