"""A line for each episode as it ends. It names the candidate, since a cheater's failure is good news."""

from pathlib import Path

from rich.console import Console

from daytwo.record.scorecard import Scorecard
from daytwo.report import phrases
from daytwo.report.terminal import plain
from daytwo.runner.planning.jobs import Job
from daytwo.runner.suite.scheduling import Watcher


class Progress(Watcher):
    def __init__(self, console: Console) -> None:
        self._console = console
        self._done = self._total = 0

    def on_start(self, run: Path, to_run: int, planned: int) -> None:
        self._done, self._total = planned - to_run, planned
        self._console.print(plain(f"Playing {to_run} of {planned} episodes into {run}"), soft_wrap=True)

    def on_verdict(self, job: Job, card: Scorecard) -> None:
        self._done += 1
        line = f"[{self._done}/{self._total}] {job.candidate.name} on {job.id}: {phrases.standing(card)}"
        self._console.print(plain(line), style="dim", soft_wrap=True)
