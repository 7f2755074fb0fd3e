"""What a query may cost. The numbers that Loki also has are its defaults."""

import time

QUERY_CHARACTERS = 5120
ENTRIES = 5000
SERIES = 500
STEPS = 11_000
INNER_SERIES = 20_000
SAMPLES = 2_000_000
FORMATTED_CHARACTERS = 32_000
HELD_CHARACTERS = 32_000_000
SECONDS = 15


class LogQLError(Exception):
    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


def lacking(what: str) -> LogQLError:
    return LogQLError(f"{what} is not supported by this Loki. Write the query without it")


def too_many_series(most: int) -> LogQLError:
    return LogQLError(f"maximum of series ({most}) reached for a single query. Aggregate with sum by (...)")


class Budget:
    """Of one query."""

    def __init__(self) -> None:
        self._deadline = time.monotonic() + SECONDS
        self._samples = self._characters = 0

    def spend(self, samples: int = 0, characters: int = 0) -> None:
        self._samples += samples
        self._characters += characters
        if self._samples > SAMPLES:
            raise LogQLError(f"the query would load over {SAMPLES:,} samples. Increase the step")
        if self._characters > HELD_CHARACTERS:
            raise LogQLError("response larger than the max message size. Ask for less", 413)
        if time.monotonic() > self._deadline:
            raise LogQLError("request timed out. Shorten the range, or select fewer streams", 504)
