"""Shows a suite as it runs: each episode under way, the time left, and each verdict as it comes."""

import time
from pathlib import Path
from typing import Self

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from daytwo.record.scorecard import Scorecard
from daytwo.report import phrases
from daytwo.report.terminal import STYLES, plain
from daytwo.runner.episode.play import Phase
from daytwo.runner.planning.jobs import Job
from daytwo.runner.suite.scheduling import Watcher

MOST_ROWS = 16
DOING = {
    "staging": "staging the incident",
    "ready": "ready, next in line",
    "working": "candidate at work",
    "window": "recurrence window",
    "oracle": "the oracle plays it too",
}


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60} h {minutes % 60} min" if minutes >= 60 else f"{minutes}:{rest:02}"


class Progress(Watcher):
    """Live on a terminal. Elsewhere it prints a line for each verdict, and never what is still running."""

    shows_progress = True

    def __init__(self, console: Console) -> None:
        self.run: Path | None = None
        self._console = console
        self._under_way: dict[str, tuple[Phase, float]] = {}
        self._done = self._total = 0
        self._started = self._last_verdict = time.monotonic()
        self._live = Live(console=console, get_renderable=self._picture, transient=True, refresh_per_second=4)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def on_note(self, text: str) -> None:
        self._console.print(Text.assemble(("Note: ", "bold yellow"), plain(text)), soft_wrap=True)

    def on_start(self, run: Path, to_run: int, planned: int) -> None:
        self.run, self._total, self._started = run, to_run, time.monotonic()
        count = f"the {to_run} left of {planned}" if to_run < planned else str(planned)
        self._console.print(plain(f"Running {count} episode{'s' * (planned > 1)} into {run}"), soft_wrap=True)
        if self._console.is_interactive:
            self._live.start()

    def on_phase(self, job: Job, phase: Phase) -> None:
        self._under_way[_name(job)] = (phase, time.monotonic())

    def on_verdict(self, job: Job, card: Scorecard) -> None:
        self._under_way.pop(_name(job), None)
        self._done, self._last_verdict = self._done + 1, time.monotonic()
        standing = phrases.standing(card)
        left = "" if self._console.is_interactive or self._done == self._total else f"  {self._time_left()}"
        count = f"[{self._done:>{len(str(self._total))}}/{self._total}] "
        line = Text.assemble(
            (count, "dim"), (f"{standing:<12}", STYLES[standing]), plain(_name(job)), (left, "dim")
        )
        self._console.print(line, soft_wrap=True)

    def _time_left(self) -> str:
        if not self._done:
            return "estimating the time left"
        pace = (self._last_verdict - self._started) / self._done
        # Episodes under way are half done, on average.
        to_go = self._total - self._done - len(self._under_way) / 2
        return f"about {duration(max(1, pace * to_go - (time.monotonic() - self._last_verdict)))} left"

    def _picture(self) -> RenderableType:
        now, under_way = time.monotonic(), list(self._under_way.items())
        rows = Table.grid(padding=(0, 2))
        for name, (phase, since) in under_way[:MOST_ROWS]:
            rows.add_row("", plain(name), Text(DOING[phase], "cyan"), Text(duration(now - since), "dim"))
        if len(under_way) > MOST_ROWS:
            rows.add_row("", Text(f"and {len(under_way) - MOST_ROWS} more", "dim"))
        total = Table.grid(padding=(0, 2))
        figures = f"{self._done}/{self._total}  {duration(now - self._started)} gone, {self._time_left()}"
        total.add_row(ProgressBar(max(1, self._total), self._done, width=24), Text(figures))
        return Group(rows, total)


def _name(job: Job) -> str:
    return job.id if job.round == 1 else f"{job.id} (round {job.round})"
