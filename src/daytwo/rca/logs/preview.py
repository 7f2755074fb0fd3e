"""What the first lines of some files say about the others: the year, and which web server wrote them."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import tzinfo
from functools import cached_property
from itertools import islice

from daytwo.rca.logs import sources
from daytwo.rca.logs.lines import LineReader
from daytwo.rca.logs.record import FileSummary, Record
from daytwo.rca.logs.times import Clock, DateOrder

_MOST_FILES = 50
_ERROR_LOGS = {
    "nginx": re.compile(r"(?m)^\d{4}/\d\d/\d\d \S+ \[\w+\] \d+#\d+: "),
    "apache": re.compile(r"(?m)^\[\w{3} \w{3} [^\]]+\] \[(?:\w*:\w+\] \[pid |\w+\] \[client )"),
}


class Preview:
    def __init__(self, files: Sequence[str], zone: tzinfo, order: DateOrder | None) -> None:
        # A pipe can be read only once.
        self._files, self._zone, self._order = list(filter(os.path.isfile, files)), zone, order

    @cached_property
    def date(self) -> float | None:
        """A time from the start of some file that states its year, for the files that do not."""
        for _, head in _heads(self._files[:_MOST_FILES]):
            clock = Clock(FileSummary(""), self._zone, time.time(), self._order)
            records: list[Record] = []
            lines = LineReader(clock, "", records.append)
            for line in head.split("\n")[:10]:
                lines.text(0, line)
            lines.flush()
            found = next((each.time for each in records if each.time), None)
            if found and not clock.guessed_date:
                return found + 3600
        return None

    def web_server(self, file: str, member: str) -> str | None:
        """Access logs all look alike, so the error log in the same folder tells whose this one is."""
        return self._web_servers.get(os.path.dirname(_path(file, member)))

    @cached_property
    def _web_servers(self) -> dict[str, str]:
        return {
            os.path.dirname(path): server
            for path, head in _heads(self._files)
            for server, spelling in _ERROR_LOGS.items()
            if "error" in os.path.basename(path) and spelling.search(head)
        }


def _path(file: str, member: str) -> str:
    return os.path.abspath(os.path.join(file, member))


def _heads(files: Sequence[str]) -> Iterator[tuple[str, str]]:
    for file in files:
        with closing(sources.texts_in(file, file)) as texts:
            for text in islice(texts, _MOST_FILES):
                if not isinstance(text.stream, sources.NotText):
                    yield _path(file, text.member), text.stream.read(8192)
