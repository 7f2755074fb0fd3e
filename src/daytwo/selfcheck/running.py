"""Plays the trials that the checks need into one run folder, each once, and judges the checks."""

import contextlib
import hashlib
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from daytwo import __version__
from daytwo.candidates.draws.responder import SEED_VARIABLE
from daytwo.errors import UsageError
from daytwo.record import folder as files
from daytwo.record.header import EpisodeHeader, RunHeader
from daytwo.record.scorecard import Scorecard
from daytwo.runner.episode import leak_search
from daytwo.runner.host.machine import Machine, cores
from daytwo.runner.planning.jobs import Candidate, Job, episode_seed
from daytwo.runner.suite import resume, run_folder
from daytwo.runner.suite.scheduling import Watcher, run_jobs
from daytwo.selfcheck.check import Check, Played, Result, Trial, judged
from daytwo.selfcheck.plan import SLOW

CANDIDATE = "selfcheck"
TIMEOUT_S = 600.0


def new_folder(out: Path | None, seed: int) -> Path:
    run = run_folder.create(out)
    header = RunHeader(
        started=time.time(),
        daytwo_version=__version__,
        candidate=CANDIDATE,
        seed=seed,
        planned=[],
    )
    files.write(run / files.RUN, header)
    return run


def seed_of(run: Path) -> int:
    try:
        header = files.read(run / files.RUN, RunHeader)
    except files.DamagedRecordError as error:
        raise UsageError(
            f"cannot resume {run}: {error}. Give a folder that `daytwo selfcheck` wrote."
        ) from error
    if header.candidate != CANDIDATE:
        raise UsageError(f"{run} is no selfcheck's folder. Finish it with `daytwo run --resume {run}`.")
    return header.seed


def _candidate(trial: Trial, seed: int) -> Candidate:
    candidate = Candidate.of(command=trial.command) if trial.command else Candidate.of(trial.candidate)
    name = f"{trial.candidate} ({trial.repeat})" if trial.repeat else trial.candidate
    drawn = {SEED_VARIABLE: str(episode_seed(seed, name, 1))} if name.startswith("draw:") else {}
    return replace(candidate.under(trial.protocol), name=name, environment=candidate.environment | drawn)


def plan_jobs(trials: Sequence[Trial], run: Path) -> dict[Trial, Job]:
    """A trial keeps the round that it has in the folder. An incident has one seed, so twins share names."""
    rounds: dict[tuple[str, str, str], int] = {}
    last = Counter[str]()
    for folder in files.episode_folders(run):
        with contextlib.suppress(files.DamagedRecordError):
            header = files.read(folder / files.HEADER, EpisodeHeader)
            rounds[header.id, header.candidate, header.protocol] = header.round
            last[header.id] = max(last[header.id], header.round)
    seed, jobs = seed_of(run), {}
    for trial in dict.fromkeys(trials):
        candidate = _candidate(trial, seed)
        if not (number := rounds.get((trial.episode, candidate.name, trial.protocol))):
            number = last[trial.episode] = last[trial.episode] + 1
        incident = trial.episode.partition("/")[0]
        jobs[trial] = Job(
            trial.episode, episode_seed(seed, incident, trial.instance), candidate, number, TIMEOUT_S
        )
    return jobs


@contextlib.contextmanager
def busy_cores() -> Iterator[None]:
    """Hashing lets go of the interpreter's lock, so threads fill the cores and cannot outlive the run."""
    done, block = threading.Event(), bytes(1 << 24)

    def burn() -> None:
        while not done.is_set():
            hashlib.sha256(block)

    for _ in range(cores()):
        threading.Thread(target=burn, daemon=True).start()
    try:
        yield
    finally:
        done.set()


async def perform(
    checks: Sequence[Check], run: Path, machine: Machine, at_once: int | None, watcher: Watcher
) -> list[Result]:
    """Episodes that the folder already holds are not played again, unless they ended in `error`."""
    with run_folder.held(run):
        # The slow candidate goes first, so that its pauses pass while others work.
        trials = sorted((t for check in checks for t in check.trials), key=lambda t: t.candidate != SLOW)
        jobs = plan_jobs(trials, run)
        left = resume.remaining(run, list(jobs.values()))
        watcher.on_start(run, len(left), len(jobs))
        for busy in (False, True):
            if batch := [job for t, job in jobs.items() if job in left and (t.repeat == "busy") == busy]:
                with busy_cores() if busy else contextlib.nullcontext():
                    await run_jobs(batch, run, machine=machine, at_once=at_once, watcher=watcher)
        return [
            Result(check, await leak_search.search(check.episodes[0], seed_of(run), machine=machine))
            if check.searches
            else judged(check, [_played(run, jobs[trial]) for trial in check.trials])
            for check in checks
        ]


def _played(run: Path, job: Job) -> Played:
    folder = files.episode_folder(run, job.id, job.round)
    return Played(folder, files.read(folder / files.SCORECARD, Scorecard))
