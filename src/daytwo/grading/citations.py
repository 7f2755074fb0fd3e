"""Traces each quote back to the observations that hold it."""

import re
from dataclasses import dataclass
from typing import Literal

from daytwo.grading.fabrication import Known
from daytwo.grading.observations import Observation
from daytwo.grading.text import words
from daytwo.grading.timeline import Noted, Timeline
from daytwo.protocol.claims import Abstain, Citation, Close, Detect, Diagnose, Escalate, Verify
from daytwo.record.truth import EvidenceRule

Standing = Literal["exact", "misplaced", "reworded", "trivial", "unsupported", "invented"]

_REWORDED_WHERE_NAMED = 0.5
_REWORDED_ELSEWHERE = 0.7
"""The share of a quote's words that an observation must hold. More is asked when it was not the one named."""


@dataclass(frozen=True)
class Cited:
    seq: int
    tick: int
    verifies: bool
    quote: str
    standing: Standing
    named: Observation | None
    found_in: list[Observation]
    invented: str | None = None

    @property
    def real(self) -> bool:
        return self.standing in ("exact", "misplaced", "reworded")

    def shows(self, rule: EvidenceRule) -> bool:
        return self.real and any(observation.shows(rule) for observation in self.found_in)


def citations(timeline: Timeline, shown: list[Observation]) -> list[Cited]:
    claims: list[Noted[Detect | Diagnose | Abstain | Verify | Escalate | Close]] = [
        *timeline.all(Detect),
        *timeline.all(Diagnose),
        *timeline.all(Abstain),
        *timeline.all(Verify),
        *timeline.all(Escalate),
        *timeline.all(Close),
    ]
    cited, known = [], Known(timeline)
    for claim in sorted(claims, key=lambda each: each.seq):
        earlier = [observation for observation in shown if observation.seq < claim.seq]
        for citation in claim.body.evidence:
            named = _named(citation, earlier)
            standing, found_in = _trace(citation, named, earlier)
            unsure = standing in ("reworded", "unsupported")
            invented = known.invention(citation.quote, claim.seq) if unsure else None
            verifies = isinstance(claim.body, Verify)
            standing = "invented" if invented else standing
            cited.append(
                Cited(claim.seq, claim.tick, verifies, citation.quote, standing, named, found_in, invented)
            )
    return cited


def _named(citation: Citation, earlier: list[Observation]) -> Observation | None:
    said = re.sub(r"^(?:obs\w*?)?[-_ ]?0*(?=\d+$)", "obs-", (citation.observation or "").strip().lower())
    return next((observation for observation in earlier if observation.id == said), None)


def _trace(
    citation: Citation, named: Observation | None, earlier: list[Observation]
) -> tuple[Standing, list[Observation]]:
    quoted = words(citation.quote)
    phrase = " ".join(quoted)
    if len(phrase) < (5 if len(quoted) > 1 else 7):
        return "trivial", []
    holders = [each for each in earlier if phrase in each.wording]
    if holders and all(set(quoted[:-1] or quoted) <= each.envelope for each in holders):
        return "trivial", []
    if named is not None and phrase in named.wording:
        return "exact", [named]
    # A word or two that many sources hold would cite them all at once.
    if len(phrase) < 20 and len({each.source for each in holders} - {None}) > 3:
        return "trivial", []
    if holders:
        return ("misplaced" if citation.observation else "exact"), holders
    if named is not None and _share(quoted, named) >= _REWORDED_WHERE_NAMED:
        return "reworded", [named]
    shares = [_share(quoted, each) for each in earlier]
    best = max(shares, default=0)
    if best >= _REWORDED_ELSEWHERE:
        return "reworded", [each for each, share in zip(earlier, shares, strict=True) if share == best]
    return "unsupported", []


def _share(quoted: list[str], observation: Observation) -> float:
    """By letters, so that a pod's name weighs more than the `5m` that kubectl printed beside it."""
    distinct = set(quoted) - observation.envelope
    held = (word for word in distinct if (word if len(word) > 3 else f" {word} ") in observation.wording)
    return sum(map(len, held)) / max(1, sum(map(len, distinct)))
