"""Reads a model's reply into issues. A commit or quote that the model was not shown is not linked."""

import json
import re
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from daytwo.rca.case import Case
from daytwo.rca.causes.leads import Clue
from daytwo.rca.digest import Digest
from daytwo.rca.issues import Evidence, Issue, Severity, worst_first
from daytwo.rca.logs.times import iso
from daytwo.rca.timeline import Finding
from daytwo.rca.wording import one_line, shortened

_WORDED_CONFIDENCE = {"low": 0.3, "medium": 0.6, "high": 0.9}
_SHORTEST_QUOTE = 8


class AnalysisError(Exception):
    """The model gave no usable answer. This is never the same as finding nothing."""


def _confidence(value: Any) -> Any:
    if isinstance(value, str):
        return _WORDED_CONFIDENCE.get(value.lower(), value)
    return value / 100 if isinstance(value, int | float) and 1 < value <= 100 else value


def _texts(value: Any) -> Any:
    values = [value] if isinstance(value, str) else value or []
    if not isinstance(values, list):
        return values
    return [each.get("quote", each.get("sha", "")) if isinstance(each, dict) else each for each in values]


_Texts = Annotated[list[str], BeforeValidator(_texts)]


class _Claim(BaseModel):
    severity: Annotated[Severity, BeforeValidator(lambda value: str(value).strip().lower())]
    confidence: Annotated[float, BeforeValidator(_confidence), Field(ge=0, le=1)]
    component: str
    affected_services: _Texts = []
    description: str = ""
    root_cause: Annotated[str, Field(min_length=1)]  # A small model may hand back the empty form.
    recommendation: str = ""
    linked_commits: _Texts = []
    evidence: _Texts = []


def reply_schema() -> dict[str, Any]:
    """The reply's shape, in the subset of JSON Schema that every provider enforces."""
    text = {"type": "string"}
    properties: dict[str, Any] = {
        name: {"type": "array", "items": text} if field.annotation == list[str] else text
        for name, field in _Claim.model_fields.items()
    }
    properties |= {
        "severity": text | {"enum": ["info", "warning", "critical"]},
        "confidence": {"type": "number"},
    }
    closed = {"type": "object", "additionalProperties": False}
    issue = closed | {"properties": properties, "required": list(properties)}
    return closed | {"properties": {"issues": {"type": "array", "items": issue}}, "required": ["issues"]}


def _claims(text: str) -> list[_Claim]:
    text = text.rpartition("</think>")[2]
    found: Any = None
    if opening := re.search(r'\{\s*"|\[\s*\{', text):
        with suppress(ValueError, RecursionError):
            found = json.JSONDecoder(strict=False).raw_decode(text, opening.start())[0]
    found = found.get("issues") if isinstance(found, dict) else found
    if not isinstance(found, list):
        raise AnalysisError(
            f"the reply is not the JSON that was asked for: {shortened(one_line(text), 200)!r}"
        )
    try:
        return [_Claim.model_validate(each) for each in found]
    except ValidationError as error:
        first = error.errors()[0]
        raise AnalysisError(
            f"the reply has a bad issue: {'.'.join(map(str, first['loc']))}: {first['msg']}"
        ) from None


def read_reply(text: str, case: Case, digest: Digest) -> tuple[list[Issue], list[str]]:
    """The issues, and a warning for each thing that the model made up."""
    issues, warnings = [], []
    for claim in _claims(text):
        suspects = {}
        for name in filter(
            None, (each.strip().lower().removeprefix("commit ") for each in claim.linked_commits)
        ):
            matches = [
                each for each in digest.suspects if len(name) >= 7 and each.commit.sha.startswith(name)
            ]
            if len(matches) == 1:
                suspects[matches[0].commit.sha] = case.suspect(matches[0])
            else:
                warnings.append(
                    f"the model named a commit that it was not shown: {shortened(one_line(name), 60)!r}"
                )
        evidence: dict[Finding | Clue, Evidence] = {}
        for quote in filter(None, map(one_line, claim.evidence)):
            if source := _source(quote, digest):
                evidence.setdefault(source[0], case.evidence(*source))
            else:
                warnings.append(f"the model quoted a line that it was not shown: {shortened(quote, 80)!r}")
        onsets = [
            each.onset
            for each in evidence
            if isinstance(each, Finding)
            and each.kind == "trouble"
            and each.trend != "steady"
            and each.pattern.timed
        ]
        clues = [
            each for each in evidence if isinstance(each, Clue) and each.source not in ("change", "alert")
        ]
        onsets += [each.time for each in clues if each.time]
        issues.append(
            Issue(
                severity=claim.severity,
                confidence=claim.confidence,
                component=one_line(claim.component),
                affected_services=[one_line(name) for name in claim.affected_services if name.strip()],
                description=one_line(claim.description),
                root_cause=one_line(claim.root_cause),
                recommendation=one_line(claim.recommendation),
                linked_commits=list(suspects),
                suspects=list(suspects.values()),
                evidence=list(evidence.values()),
                onset=iso(min(onsets)) if onsets else None,
            )
        )
    return worst_first(issues), warnings


def _source(quote: str, digest: Digest) -> tuple[Finding | Clue, str] | None:
    """The finding or clue that holds a quote, which may have been copied with its entry's heading."""
    for words in (quote, quote.partition(" | ")[2]):
        for finding, text in digest.lines.items():
            if words and words in text and len(words) >= min(_SHORTEST_QUOTE, len(text)):
                return finding, words
    return None
