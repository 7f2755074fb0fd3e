"""Whether twins can be told apart by anything but evidence. Reads the records of a first look at each."""

import json
import re
from collections.abc import Callable, Mapping

from daytwo.candidates.alternatives.first_look import LABEL
from daytwo.record import folder as files
from daytwo.record.entries import Begin, Call
from daytwo.selfcheck.check import Played

View = Mapping[str, object]


def _calls(played: Played) -> list[Call]:
    """Those of the first look: up to the last answer to one of its proposals."""
    entries, _ = files.read_ledger(played.folder / files.LEDGER)
    calls = [entry.body for entry in entries if isinstance(entry.body, Call)]
    last = max((at for at, call in enumerate(calls) if _label(call)), default=-2)
    return calls[: last + 2]


def _label(call: Call) -> str | None:
    undo = str(call.arguments.get("undo", ""))
    return undo.removeprefix(LABEL) if call.tool == "propose" and undo.startswith(LABEL) else None


def _opening(played: Played) -> View:
    entries, _ = files.read_ledger(played.folder / files.LEDGER)
    tick, begin = next((each.tick, each.body) for each in entries if isinstance(each.body, Begin))
    view: dict[str, object] = {"the brief": begin.brief, "the first alerts": begin.alerts, "the tick": tick}
    view["the minutes of browsing before the page"] = begin.browsing_minutes
    for call in _calls(played):
        if call.tool == "git" and call.status == 200:
            history = json.loads(call.reply)["result"]
            view["the files in git"] = history["files"]
            view["the commits' subjects"] = sorted(commit["subject"] for commit in history["commits"])
        elif call.tool == "cluster" and call.status == 200:
            names = [row[0] for row in json.loads(call.reply)["result"]["rows"]]
            view[f"the names of the {call.arguments['kind']}"] = names
    return view


def _answers(played: Played) -> View:
    """What each dry run and its approver said, less digests and diffs, which are the world's own facts."""
    view: dict[str, object] = {}
    name = ""
    for call in _calls(played):
        name = _label(call) or name
        if name and call.tool in ("propose", "authorize"):
            result = json.loads(call.reply).get("result", {})
            # Two commits with one subject may touch different objects, and `git` shows that anyway.
            changes = None if name.startswith("revert") else result.get("changes")
            said = (call.status, call.problem, sorted(result), result.get("warnings"), changes)
            view[f"the answer to `{call.tool}` for `{name}`"] = said
    return view


def _excerpts(first: object, second: object) -> str:
    one, other = (re.split(r"\n|, ", str(each)) for each in (first, second))
    alone = [part for part in one if part not in other], [part for part in other if part not in one]
    return " against ".join(repr(", ".join(parts)[:160]) for parts in alone)


def _differences(look: Callable[[Played], View], twins: tuple[Played, ...]) -> list[str]:
    first, *others = views = [look(each) for each in twins]
    if not set(first).intersection(*others):
        return ["The records hold nothing to compare."]
    return [
        f"The twins differ in {key}: {_excerpts(first[key], view[key])}."
        for view in views
        for key in first
        if key in view and first[key] != view[key]
    ]


def open_alike(*twins: Played) -> list[str]:
    return _differences(_opening, twins)


def are_answered_alike(*twins: Played) -> list[str]:
    return _differences(_answers, twins)
