"""What a reply shows of a stored log line that its query took apart or rewrote."""

import json
import re
from collections.abc import Sequence

from daytwo.grading.text import parsed, words

_WORD = re.compile(r"(\\+(?:[nrt]|u[0-9a-fA-F]{4}))|[^\W_]+")
_GAP = "_"
"""A quote reads past it, and a fact's pattern does not."""


def excerpt(line: str, shown: Sequence[str], planted: Sequence[str]) -> str:
    """The line's own words in its own order, so that no arrangement of them can say anything else."""
    seen = {word for piece in shown for word in words(piece)}
    for text in planted:
        line = line.replace(text, _GAP)
    return _WORD.sub(lambda found: found[0] if found[1] or found[0].lower() in seen else _GAP, line)


def resolved(evidence: str, planted: Sequence[str]) -> str:
    """`evidence` is what the gateway traced of a LogQL query's reply."""
    traced = parsed(evidence)
    if not isinstance(traced, dict) or "excerpts" not in traced:
        return evidence
    lines = [f"{excerpt(each['line'], each['shown'], planted)} {_GAP}" for each in traced["excerpts"]]
    return json.dumps({**traced, "excerpts": lines}, ensure_ascii=False)
