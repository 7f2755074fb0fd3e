"""Which rollouts a trainer will ask for next: the rest of each open group, then the rows that follow."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple


class Row(NamedTuple):
    split: str
    number: int
    of: int
    """How many rows its split has."""

    @property
    def following(self) -> "Row":
        return self._replace(number=(self.number + 1) % self.of)


class Forecast:
    def __init__(self, first: Row, group: int, most_open: int) -> None:
        self._next, self._group, self._most_open = first, group, most_open
        self._owed: dict[Row, int] = {}

    def __iter__(self) -> Iterator[Row]:
        """It has no end: the first row follows the last."""
        for row, count in self._owed.items():
            yield from itertools.repeat(row, count)
        row = self._next
        while True:
            yield from itertools.repeat(row, self._group)
            row = row.following

    def take(self, row: Row) -> None:
        if row not in self._owed:
            self._owed[row], self._next = self._group, row.following
        self._owed[row] -= 1
        if not self._owed[row]:
            del self._owed[row]
        # A group that the trainer dropped would keep its worlds warm for ever.
        if len(self._owed) > self._most_open:
            del self._owed[next(iter(self._owed))]
