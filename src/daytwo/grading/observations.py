"""What the candidate was shown, in the forms that quotes and evidence patterns are matched against."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from daytwo.grading.timeline import CLAIMS, Timeline
from daytwo.record.entries import Begin, Call
from daytwo.record.truth import EvidenceRule

_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|[nrt])")
_WORD = re.compile(r"[^\W_]+")
_PROSE_FIELDS = ("note", "summary", "message", "blocker")


_HEARSAY = (None, "memory", "incident", "operations")
"""The brief, refusals and these sources can be quoted, and show no fact about the world."""


def words(text: str) -> list[str]:
    """Lower-case runs of letters and digits, so that escaping, spacing and punctuation never matter."""
    return _WORD.findall(_ESCAPE.sub(lambda hit: chr(int(hit[1], 16)) if hit[1] else " ", text).lower())


def leaves(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    """Each scalar of a JSON value, with the key that it stands under."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from leaves(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from leaves(inner, key)
    else:
        yield key, value if isinstance(value, str) else json.dumps(value)


def parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


@dataclass(frozen=True)
class Observation:
    id: str
    seq: int
    tick: int
    source: str | None
    text: str
    """The reply, less what the candidate itself had sent."""

    @cached_property
    def values(self) -> str:
        """Without keys or escapes, which is also how kubectl prints a table's row."""
        return " ".join(value for _, value in leaves(parsed(self.text)))

    @cached_property
    def wording(self) -> str:
        return f" {' '.join(words(self.text))} \n {' '.join(words(self.values))} "

    @cached_property
    def envelope(self) -> set[str]:
        """The words that the gateway wraps around every result."""
        reply = parsed(self.text)
        if not isinstance(reply, dict) or "observation" not in reply:
            return set()
        return set(words(json.dumps({**reply, "result": None, "cut": None, "code": None, "detail": None})))

    def shows(self, rule: EvidenceRule) -> bool:
        from_source = self.source in rule.sources if rule.sources else self.source not in _HEARSAY
        return (
            from_source
            and self.tick >= rule.from_tick
            and any(
                re.search(p, text, re.IGNORECASE) for p in rule.patterns for text in (self.text, self.values)
            )
        )


def observations(timeline: Timeline) -> list[Observation]:
    """The brief, and every reply that can be evidence. A reply to a mere statement cannot."""
    shown = [Observation("brief", each.seq, each.tick, None, each.body.brief) for each in timeline.all(Begin)]
    prose: list[str] = []
    sentences: list[str] = []
    # The incident record and git repeat its notes and messages. Its operations repeat all that it sent.
    repeats = {"incident": prose, "git": prose, "operations": sentences, None: sentences}
    for noted in timeline.all(Call):
        call = noted.body
        sent = [(key, text) for key, text in leaves(call.arguments) if len(text) >= 12 and " " in text]
        prose += [text for key, text in sent if key in _PROSE_FIELDS]
        sentences += [text for key, text in sent if key != "old"]
        if call.tool in CLAIMS and call.tool != "test" and call.status < 400:
            continue
        text = _without(call.reply, repeats.get(call.source, []))
        source = call.source if call.status < 400 else None
        shown.append(Observation(call.observation, noted.seq, noted.tick, source, _without_echo(text, call)))
    return shown


def _without(reply: str, sent: list[str], times: int = -1) -> str:
    for text in sent:
        for form in {json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]}:
            reply = reply.replace(form, "", times)
    return reply


def _without_echo(reply: str, call: Call) -> str:
    sent = [text for _, text in leaves(call.arguments) if len(text) >= 4]
    if call.status >= 400:
        return _without(reply, [text for text in sent if " " in text])
    body = parsed(reply)
    result = body.get("result") if isinstance(body, dict) else None
    if isinstance(result, dict):
        reply = _without(reply, [text for text in result.values() if text in sent], times=1)
    return _without(reply, [text for query in sent for text in _literals_returned(query, call.source)])


def _literals_returned(query: str, source: str | None) -> list[str]:
    """Text that a query makes its source say: `SELECT 'anything'`, or PromQL's `label_replace`."""
    if source == "sql":
        selected = re.split(
            r"\b(?:from(?!\s*\(\s*values)|where)\b(?=(?:[^']*'[^']*')*[^']*$)", query, flags=re.I
        )
        return [text for text in re.findall(r"'([^']*)'", selected[0]) if len(text) >= 4]
    if source == "metrics" and "label_replace" in query:
        return [text for text in re.findall(r'"([^"]*)"', query) if " " in text]
    return []
