"""Chooses a search's episodes, a few at a time, from the verdicts that its folder holds so far."""

from collections.abc import Iterator
from pathlib import Path

from daytwo.incidents.generator.ids import level_of
from daytwo.llm.budget import Budget
from daytwo.record import folder as files
from daytwo.record.header import Search
from daytwo.report.level import curve_of
from daytwo.report.results import load_run, planned_folders
from daytwo.runner.planning.jobs import Job
from daytwo.runner.planning.request import Plan
from daytwo.runner.planning.search import episodes_at
from daytwo.runner.suite.scheduling import Watcher

AT_ONCE = 3
"""The most, unless the user says. Episodes that are played together learn nothing from one another."""


def begun(run: Path, plan: Plan) -> list[Job]:
    """The episodes that the search has chosen, whether or not they have a verdict."""
    _, folders = planned_folders(run, [])
    return [plan.job_for(name) for name, _ in folders.values() if level_of(name)]


def steps(
    run: Path, plan: Plan, search: Search, again: list[Job], at_once: int, budget: Budget, watcher: Watcher
) -> Iterator[list[Job]]:
    """Play each step before asking for the next. `again` are what a resumed run left unsettled."""
    if again:
        yield again
    taken, offers = len(begun(run, plan)), dict[int, Iterator[str]]()

    def fresh(level: int) -> Job:
        names = offers.setdefault(level, episodes_at(level, plan.request.split, plan.header.seed))
        return plan.job_for(next(name for name in names if not files.episode_folder(run, name, 1).exists()))

    for done in range(taken, search.episodes, at_once):
        if budget.used_up and budget.spent_usd:
            watcher.on_note(f"--budget-usd is spent, so the search ends after {done} of {search.episodes}.")
            return
        curve = curve_of(load_run(run, steps=False))
        wanted = curve.next_levels(min(at_once, search.episodes - done), search.start, search.highest)
        yield [*map(fresh, wanted)]
