"""How much the stores may hold, and how much of this machine's disk commands may make them use."""

import contextlib
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from daytwo.platform.programs.site import Site
from daytwo.platform.programs.spec import Store

TABLE_ROWS = 10_000
TABLE_BYTES = 4_000_000
MOST_READ = 10_000
"""Of a queue's messages, and of Valkey's keys."""
LOG_BYTES = 8 << 20
_BLOCK_BYTES = 4096


def entries_under(folder: Path | str) -> Iterator[os.stat_result]:
    # The server removes files meanwhile.
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with contextlib.suppress(OSError):
                yield entry.stat(follow_symlinks=False)
                if entry.is_dir(follow_symlinks=False):
                    yield from entries_under(entry.path)


class Room:
    """The servers run outside their pods, so no pod's limits hold them. Only growth under commands counts."""

    def __init__(self, site: Site, specs: Sequence[Store]) -> None:
        self._site, self._specs = site, specs
        self._spent = Counter[str]()
        self._last: dict[str, int] = {}

    def _measure(self) -> Iterator[tuple[str, int, int]]:
        for spec in self._specs:
            log = self._site.servers[spec.name].log
            used = sum(max(entry.st_size, _BLOCK_BYTES) for entry in entries_under(log.parent))
            yield f"the disk of {spec.app}", used, spec.room_bytes
            yield f"the log of {spec.app}", log.stat().st_size, LOG_BYTES

    def start_counting(self) -> None:
        self._last = {place: used for place, used, _ in self._measure()}

    def excess(self) -> str:
        """The limit that has been passed, if any."""
        for place, used, most in self._measure():
            self._spent[place] += used - self._last[place]
            self._last[place] = used
            if self._spent[place] > most:
                return f"commands added more than {most >> 20} MB to {place}"
        return ""
