"""A line on its way through a pipeline, and which of its text is still the world's own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

ERROR = "__error__"
Pieces = frozenset[str]
"""Text of the stored line."""


@dataclass(slots=True)
class Entry:
    at_ns: int
    stored: str
    stream: Mapping[str, str]
    line: str
    labels: dict[str, str]
    line_pieces: Pieces | None = None
    """None until the query rewrites the line."""
    written: dict[str, Pieces] = field(default_factory=dict)
    """The labels to which the query gave a name or a value."""
    sample: float = 1

    def pieces_of_line(self) -> Pieces:
        return frozenset([self.stored]) if self.line_pieces is None else self.line_pieces

    def pieces_of(self, label: str) -> Pieces:
        return self.written.get(label, frozenset([self.labels.get(label, "")]))

    def shown_by(self, label: str) -> Pieces:
        """A parser takes a label's name from the line too."""
        return self.pieces_of(label) | (set() if label in self.written else {label})

    def is_of_stream(self, label: str) -> bool:
        return label in self.stream and label not in self.written

    def write(self, label: str, value: str, pieces: Pieces) -> None:
        self.labels[label], self.written[label] = value, pieces

    def extract(self, label: str, value: str, named_by_query: bool = False) -> None:
        """Of the line as it is now."""
        if label in self.stream:
            label += "_extracted"
        if self.line_pieces is not None:
            self.write(label, value, surviving(self.line_pieces, value))
        elif named_by_query:
            self.write(label, value, frozenset([value]))
        else:
            self.labels[label] = value

    def fail(self, error: str) -> None:
        """The entry goes on, and a filter on `__error__` can drop it."""
        if ERROR not in self.labels:
            self.write(ERROR, error, frozenset())


Stage = Callable[[Entry], bool]
"""Changes the entry, and says whether it stays."""


def surviving(pieces: Pieces, text: str, may_be_cut: bool = True) -> Pieces:
    """What is left of these pieces in a text that was made from them."""
    lowered = text.lower()
    if may_be_cut and any(lowered in piece.lower() for piece in pieces):
        return frozenset([text])
    return frozenset(piece for piece in pieces if piece.lower() in lowered)
