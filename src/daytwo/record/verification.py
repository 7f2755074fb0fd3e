"""Verifies a whole run: every episode's seal, that none is missing, and the head that can be pinned."""

import hashlib
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from daytwo.record import folder as files
from daytwo.record.header import EpisodeHeader, RunHeader
from daytwo.record.seal import file_digest, read_seal, verify


@dataclass(frozen=True)
class Verification:
    problems: list[str]
    episodes: int
    entries: int
    keys: list[str]
    """The public keys that signed."""
    head: str
    """A digest of every seal, and so of every byte that they cover."""


def verify_run(path: Path) -> Verification:
    """`path` is a run folder, or one episode's folder."""
    is_run = (path / files.RUN).exists() or (path / files.EPISODES).is_dir()
    folders = files.episode_folders(path) if is_run else [path]
    problems = _missing_episodes(path, folders) if is_run else []
    keys, digests, entries = set(), [], 0
    for folder in folders:
        found = verify(folder) or (_misplaced(path, folder) if is_run else [])
        problems += [f"{folder.resolve().name}: {problem}" for problem in found]
        if not found:
            sealed = read_seal(folder)
            keys.add(sealed.public_key)
            digests.append(file_digest(folder / files.SEAL))
            entries += len(sealed.entries)
    head = hashlib.sha256("".join(f"{digest}\n" for digest in sorted(digests)).encode()).hexdigest()
    return Verification(problems, len(folders), entries, sorted(keys), head)


def _missing_episodes(run: Path, folders: list[Path]) -> list[str]:
    try:
        header = files.read(run / files.RUN, RunHeader)
    except files.DamagedRecordError as error:
        return [str(error)]
    if header.search and (lacking := header.search.episodes - len(folders)) > 0:
        return [f"the search lacks {lacking} of its episodes: they were removed, or the run did not finish"]
    planned = (files.episode_folder(run, id, n + 1) for n in range(header.repeat) for id in header.planned)
    absent = (folder for folder in planned if folder not in folders)
    return [
        f"{folder.name} is missing: it was removed, or the run did not finish"
        for folder in islice(absent, 100)
    ]


def _misplaced(run: Path, folder: Path) -> list[str]:
    """A sound episode, copied over another, would otherwise pass for it."""
    header = files.read(folder / files.HEADER, EpisodeHeader)
    home = files.episode_folder(run, header.id, header.round)
    return [] if home == folder else [f"it holds the record of {home.name}"]
