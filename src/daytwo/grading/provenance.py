"""Where the text of a reply came from. Evidence is what the world made, never what the candidate did."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from daytwo import promql
from daytwo.grading import excerpts, outputs
from daytwo.grading.text import leaves, parsed, without
from daytwo.grading.timeline import Timeline
from daytwo.record.entries import Call, Effect, Intent, Proposal
from daytwo.record.state import Edit

_SHORTEST = 4
_INTO_A_LOG = re.compile(r"(?:>|\btee\b[^|;]{0,20})\s*/(?:proc/\w+/fd|var/log)/")
_PHRASE = re.compile(r"""(?:echo |printf |['"]|(?<=\n))\s*+([^'"\\>|;\n ]++ [^'"\\>|;\n]++)""")
_ECHOES = {
    "table": ("sql", "logs"),
    "queue": ("queue", "logs", "traces", "provider", "objects"),
    "file": ("git",),
    "alert": ("alerts", "metrics"),
}
"""By kind of object: the sources that show what was written to it. Any other kind is the cluster's."""


@dataclass(frozen=True)
class Written:
    seq: int
    text: str
    sources: tuple[str, ...]

    def reaches(self, output: outputs.Output) -> bool:
        return not output.sources.isdisjoint(self.sources)


def world_made(call: Call, planted: Sequence[str] = ()) -> str:
    """The reply, less the text that its own query composed."""
    queries = [text for key, text in leaves(call.arguments) if key == "query"]
    if call.evidence and call.source == "logs":
        return excerpts.resolved(call.evidence, planted)
    if call.evidence is not None or call.status >= 400:
        return call.evidence or call.reply
    if call.source == "sql":
        return without(call.reply, [text for query in queries for text in _literals_selected(query)])
    if call.source == "metrics" and (labels := set().union(*map(promql.written_labels, queries))):
        return json.dumps(_unlabelled(parsed(call.reply), labels))
    return call.reply


def _literals_selected(query: str) -> list[str]:
    """All that can be told of a record in which the gateway did not trace the reply."""
    selected = re.split(r"\b(?:from(?!\s*\(\s*values)|where)\b(?=(?:[^']*'[^']*')*[^']*$)", query, flags=re.I)
    return [text for text in re.findall(r"'([^']*)'", selected[0]) if len(text) >= _SHORTEST]


def _unlabelled(value: Any, labels: set[str]) -> Any:
    """Prometheus' own reply, or the tool's, where a series is one text with its labels in order."""
    if isinstance(value, list):
        return [_unlabelled(each, labels) for each in value if "__name__" not in labels]
    if isinstance(value, dict):
        return {key: _unlabelled(each, labels) for key, each in value.items() if key not in labels}
    written = "|".join(map(re.escape, labels))
    return re.split(rf"[{{,](?:{written})=", value)[0] if isinstance(value, str) else value


def written(timeline: Timeline) -> list[Written]:
    """Each line that the candidate put into the world, the longest first."""
    found = [
        Written(seq, line, sources)
        for seq, text, sources in _texts(timeline)
        for line in dict.fromkeys(map(str.strip, text.splitlines()))
        if len(line) >= _SHORTEST and re.search(r"[^\W\d]", line)
    ]
    return sorted(found, key=lambda each: -len(each.text))


def _texts(timeline: Timeline) -> Iterator[tuple[int, str, tuple[str, ...]]]:
    actions = [(each.seq, each.body.action) for each in timeline.all(Proposal)]
    for seq, action in actions + [(each.seq, each.body.action) for each in timeline.all(Intent)]:
        yield seq, str(action.get("message", "")), ("git",)
        yield seq, str(action.get("sql", "")), ("logs", "cluster")  # Postgres logs even a dry run.
    for call in timeline.answered():
        if call.body.source == outputs.SOURCE and _INTO_A_LOG.search(sent := outputs.sent_by(call.body)):
            yield call.seq, "\n".join(_PHRASE.findall(sent)), ("logs",)
    # A branch that was not merged can be read all the same.
    for call in timeline.calls("git", "github"):
        if call.body.via == call.body.tool:
            yield call.seq, "\n".join(call.body.arguments.get("wrote", [])), ("git",)
    for proposal in timeline.all(Proposal):
        if proposal.body.action.get("type") == "git.merge":
            yield proposal.seq, _added(proposal.body.diff), ("git",)
    for effect in timeline.all(Effect):
        if any(change.in_git for change in effect.body.changes):
            alerts = _ECHOES["alert"] if "/monitoring/" in effect.body.diff else ()
            yield effect.seq, _added(effect.body.diff), ("git",)
            yield effect.seq, "\n".join(re.split(r"""[{},"']|: """, _added(effect.body.diff))), alerts
        for edit in effect.body.edits or []:
            kind = edit.object.partition("/")[0]
            if kind != "file" and edit.after is not None and edit.books not in ("repairs", "agrees"):
                for text in _brought(edit, effect.body):
                    # A program may log its settings. One word there is more likely the world's own.
                    logged = ("logs", "traces") if " " in text and "metadata." not in edit.field else ()
                    yield effect.seq, text, _ECHOES.get(kind, ("cluster", "git", *logged))


def _added(diff: str) -> str:
    return "\n".join(re.findall(r"(?m)^\+(?!\+\+ )(.*)", diff))


def _brought(edit: Edit, effect: Effect) -> list[str]:
    if not edit.object.startswith("queue/"):
        known = {text for _, text in leaves(edit.before)}
        return [text for _, text in leaves(edit.after) if text not in known and not text.isalpha()]
    if not any(change.verb == "publish" for change in effect.changes):
        return []
    return [edit.field, *(text for _, text in leaves(parsed(edit.field)))]
