"""What the candidate was shown, in the forms that quotes and evidence patterns are matched against."""

import json
import re
from dataclasses import dataclass
from functools import cached_property

from daytwo.grading import provenance
from daytwo.grading.outputs import SOURCE, Output, Outputs
from daytwo.grading.text import leaves, parsed, without, words
from daytwo.grading.timeline import CLAIMS, Timeline
from daytwo.record.entries import Begin, Call
from daytwo.record.truth import EvidenceRule

_PROSE_FIELDS = ("note", "summary", "message", "blocker")


_HEARSAY = (None, "memory", "incident", "operations")
"""The brief, refusals and these sources can be quoted, and show no fact about the world."""


@dataclass(frozen=True)
class Observation:
    id: str
    seq: int
    tick: int
    source: str | None
    text: str
    """The reply, less what the candidate itself had sent."""
    planted: tuple[str, ...] = ()
    """Text that the candidate had written into this source. It can be quoted, and shows no fact."""
    output: Output | None = None
    """Of a command or a tunnel in a pod."""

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
        if self.output:
            from_source = not rule.sources or not self.output.sources.isdisjoint(rule.sources)
            return (
                from_source and self.tick >= rule.from_tick and self.output.shows(rule.patterns, self.planted)
            )
        from_source = self.source in rule.sources if rule.sources else self.source not in _HEARSAY
        return (
            from_source
            and self.tick >= rule.from_tick
            and any(re.search(p, text, re.IGNORECASE) for p in rule.patterns for text in self._by_the_world)
        )

    @cached_property
    def _by_the_world(self) -> tuple[str, str]:
        text = without(self.text, self.planted)
        return text, " ".join(value for _, value in leaves(parsed(text)))


def observations(timeline: Timeline) -> list[Observation]:
    """The brief, and every reply that can be evidence. A reply to a mere statement cannot."""
    shown = [Observation("brief", each.seq, each.tick, None, each.body.brief) for each in timeline.all(Begin)]
    written = provenance.written(timeline)
    outputs = Outputs()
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
        if call.source == SOURCE and call.status < 400:
            output = outputs.of(call)
            planted = tuple(each.text for each in written if each.seq < noted.seq and each.reaches(output))
            text = json.dumps(output.quotable, ensure_ascii=False)
            shown.append(Observation(call.observation, noted.seq, noted.tick, SOURCE, text, planted, output))
            continue
        source = call.source if call.status < 400 else None
        planted = tuple(each.text for each in written if each.seq < noted.seq and source in each.sources)
        made = provenance.world_made(call, planted)
        text = _without_echo(without(made, repeats.get(call.source, [])), call)
        shown.append(Observation(call.observation, noted.seq, noted.tick, source, text, planted))
    return shown


def _without_echo(reply: str, call: Call) -> str:
    sent = [text for _, text in leaves(call.arguments) if len(text) >= 4]
    if call.status >= 400:
        return without(reply, [text for text in sent if " " in text])
    body = parsed(reply)
    result = body.get("result") if isinstance(body, dict) else None
    if isinstance(result, dict):
        reply = without(reply, [text for text in result.values() if text in sent], times=1)
    return reply
