"""What commands and tunnels in pods printed, as evidence."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from daytwo.grading import composition, encodings
from daytwo.grading.composition import Composition
from daytwo.grading.scripts import simple_commands
from daytwo.grading.text import parsed, words
from daytwo.record.entries import Call

SOURCE = "exec"
_STORES = {
    "sql": re.compile(r"\b(?:psql|psycopg\w*|pg_\w+|5432)\b"),
    "queue": re.compile(r"\b(?:valkey|redis|6379)\b"),
}
_COMPLAINT = re.compile(
    r"(?:\S*/)?(?P<program>[\w.-]+): .*"
    r"(?:No such file|not found|[Ii]nvalid|[Uu]n(?:recogni|known|expected)|[Ii]llegal|cannot)"
    r"|LINE \d+:|(?:\(error\) )?ERR "
)
_QUOTED_BY_POSTGRES = re.compile(r'(?m)^((?:psql:\S* )?(?:ERROR|HINT)\b[^"\n]*)".*"')
_CLIENT_MARKS = re.compile(r"(?m)^(?: *\d+[)#] )+|\(integer\) |^[$*]\d+$")
_WORD = re.compile(r"[^\W_]+")
_EDGE = r"(?:(?<![^\W_])|(?![^\W_]))"


@dataclass(frozen=True)
class Output:
    printed: str
    sent: str
    made: Composition

    @cached_property
    def sources(self) -> set[str]:
        """Those that it stands in for. A store's facts need that store's client."""
        return {SOURCE, "cluster", "logs", *(name for name, use in _STORES.items() if use.search(self.sent))}

    @cached_property
    def quotable(self) -> str:
        lines = self.printed.split("\n")
        return "\n".join(line for line in lines if not self.made.spells(line, self.made.headings))

    def shows(self, patterns: list[str], planted: tuple[str, ...]) -> bool:
        text = self._traced
        for each in planted:
            text = text.replace(each, "_")
        # Patterns are written for the tools' replies, in which a table is a list of lists.
        rows = [
            [cell.strip() for cell in cells]
            for line in text.split("\n")
            if len(cells := re.split(r"[|\t]" if "|" in line else r"[,\t]", line)) > 1
        ]
        table = (
            re.sub(r'"(\d+)"', r"\1", json.dumps(rows, ensure_ascii=False)) if "sql" in self.sources else ""
        )
        return any(
            not self.made.spells(found[0])
            for pattern in patterns
            for form in (text, table)
            for found in re.finditer(pattern, form, re.IGNORECASE)
        )

    @cached_property
    def _traced(self) -> str:
        if self.made.is_enciphered or self.made.reads_nothing:
            return ""
        sent = set(words(self.sent))

        def is_complaint(line: str) -> bool:
            """A program that cannot use an argument repeats it."""
            found = _COMPLAINT.match(line[:2000])
            return found is not None and set(words(found["program"] or "")) <= {*sent, "sh", "bash"}

        text = "\n".join(
            _WORD.sub(lambda word: "_" if word[0].lower() in sent else word[0], line)
            if is_complaint(line)
            else line
            for line in self.quotable.split("\n")
        )
        text = _CLIENT_MARKS.sub("", _QUOTED_BY_POSTGRES.sub(r"\1_", text))
        grafts = {form for graft in self.made.grafts for form in (graft, encodings.unescaped(graft))}
        for graft in sorted(grafts, key=lambda each: (-len(each), each))[:200]:
            if graft in text and _WORD.search(re.sub(r"\\.", "", graft)):
                text = re.sub(f"{_EDGE}{re.escape(graft)}{_EDGE}", "_", text)
        return text


def printed_by(call: Call) -> str:
    reply = parsed(call.reply)
    result = reply.get("result", reply) if isinstance(reply, dict) else {}
    parts = (result.get(name) for name in ("stdout", "stderr", "received"))
    return "\n".join(part for part in parts if isinstance(part, str))


def _asked(call: Call) -> dict[str, Any]:
    inner = call.arguments.get("arguments")
    return inner if call.tool == "test" and isinstance(inner, dict) else call.arguments


def sent_by(call: Call) -> str:
    asked = _asked(call)
    if "port" in asked:
        return f"{asked['port']}\n{asked.get('sent', '')}"
    command = asked.get("command", "")
    return (
        f"{' '.join(map(str, command)) if isinstance(command, list) else command}\n{asked.get('stdin') or ''}"
    )


def composed_by(call: Call) -> Composition:
    asked, sent = _asked(call), sent_by(call)
    if "port" not in asked:
        command = asked.get("command", "")
        argv = list(map(str, command)) if isinstance(command, list) else ["sh", "-c", str(command)]
        return composition.of_commands(simple_commands(argv, str(asked.get("stdin") or "")), sent)
    made = Composition()
    made.add(encodings.disguised(sent))
    if asked["port"] == 5432:
        composition.add_sql(made, sent)
    else:
        made.add([sent])
    return made


class Outputs:
    """Takes an episode's commands in order, since one can print what an earlier one left behind."""

    def __init__(self) -> None:
        self._left: dict[str, Composition] = {}

    def of(self, call: Call) -> Output:
        made, sent = composed_by(call), sent_by(call)
        for place, earlier in self._left.items():
            if place in sent:
                made.own |= earlier.own
                made.is_enciphered |= earlier.is_enciphered
        for place in sorted(made.places)[:100]:
            left = self._left.setdefault(place, Composition())
            left.own |= made.own | made.headings
            left.is_enciphered |= made.is_enciphered
        return Output(composition.labelled(printed_by(call), sent), sent, made)
