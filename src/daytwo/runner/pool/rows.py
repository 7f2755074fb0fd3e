"""A pool's rows, split by split, and the run folder that keeps what was played."""

import asyncio
import dataclasses
import shutil
from collections import Counter
from pathlib import Path
from typing import get_args

from daytwo.errors import UsageError
from daytwo.record import folder as files
from daytwo.record.header import EpisodeHeader
from daytwo.record.scenario import Split
from daytwo.runner.planning.jobs import Candidate, Job
from daytwo.runner.planning.request import RunRequest, make_plan
from daytwo.runner.pool.forecast import Row
from daytwo.runner.suite import run_folder

# The trainer's own folders hold its other rollouts, which tell the answer.
_SEARCH_PATHS = {"PATH": "/usr/local/bin:/usr/bin:/bin", "PYTHONPATH": ""}


class Rows:
    def __init__(self, request: RunRequest, name: str, out: Path | None) -> None:
        """Slow enough to belong in a thread."""
        if out:
            run_folder.check_new(out)
        self._policy = Candidate(name, environment=_SEARCH_PATHS, is_confined=True)
        self._plan = make_plan(request, self._policy)
        self.seed, self.split = self._plan.header.seed, request.split or ""
        self._jobs = {self.split: self._plan.jobs}
        self._planning = asyncio.Lock()
        self._rounds = Counter[str]()
        self.out = out and out.absolute()

    async def count(self, split: str | None) -> int:
        """The other split is drawn when it is first asked for."""
        split = self.split if split is None else split
        if split not in self.splits:
            raise UsageError(
                f"there is no split {split!r}. Choose train or test."
                if self.split
                else "only generated episodes have splits. Leave `split` out."
            )
        if split not in self._jobs:
            async with self._planning:
                if split not in self._jobs:
                    request = dataclasses.replace(self._plan.request, split=split, seed=self.seed)
                    self._jobs[split] = (await asyncio.to_thread(make_plan, request, self._policy)).jobs
        return len(self._jobs[split])

    @property
    def splits(self) -> tuple[str, ...]:
        return get_args(Split) if self.split else ("",)

    async def row(self, number: int, split: str | None) -> Row:
        count = await self.count(split)
        if type(number) is not int or not 0 <= number < count:
            raise UsageError(f"there is no row {number!r}. Give a whole number from 0 to {count - 1}.")
        return Row(split or self.split, number, count)

    def job(self, row: Row) -> Job:
        return self._jobs[row.split][row.number]

    def open_run(self) -> None:
        """It plans no episode, since nothing is owed to a row that nobody asks for."""
        if self.out:
            header = self._plan.header.model_copy(update={"planned": [], "settings": {}})
            files.write(run_folder.create(self.out) / files.RUN, header)

    def keep(self, record: Path) -> Path:
        """Moves an ungraded record into the run, if there is one, as its episode's next round."""
        if not self.out:
            return record
        header = files.read(record / files.HEADER, EpisodeHeader)
        self._rounds[header.id] += 1
        number = self._rounds[header.id]
        files.write(record / files.HEADER, header.model_copy(update={"round": number}))
        return Path(shutil.move(record, files.episode_folder(self.out, header.id, number)))
