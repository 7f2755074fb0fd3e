"""Errors that are the user's to fix."""

import difflib
from collections.abc import Iterable


class UsageError(Exception):
    """Bad usage or input. The message names the cause and the fix; the command line exits 2."""


def near_matches(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest known names, or all of them when none is close."""
    names = sorted(known)
    close = difflib.get_close_matches(word, names, n=3, cutoff=0.6)
    return f"Did you mean {' or '.join(close)}?" if close else f"Choose from: {', '.join(names)}."
