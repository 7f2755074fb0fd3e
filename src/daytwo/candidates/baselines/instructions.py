"""Turns a runbook's words into steps. Each reader knows one thing that runbooks ask for, and no incident."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from daytwo.candidates.baselines.runbooks import Runbook, Surroundings, mentions

Action = dict[str, Any]
LATELY = timedelta(hours=1)


@dataclass(frozen=True)
class Step:
    actions: list[Action]
    undo: list[Action] = field(default_factory=list)
    """For when it does not help. A revert is undone by reverting it, whose commit is not known yet."""


@dataclass(frozen=True)
class Reading:
    around: Surroundings
    runbook: Runbook
    item: str

    @property
    def deployment(self) -> str | None:
        """The workload that the runbook is about, or else the first that it names."""
        known = self.around.deployments
        words = [self.runbook.subject, *re.findall(r"[\w-]+", f"{self.item} {self.runbook.text}")]
        return next((known[word] for word in words if word in known), None)

    @property
    def manifest(self) -> str | None:
        name = (self.deployment or "").rpartition("/")[2]
        return next((path for path in self.around.files if path.endswith(f"/{name}.yaml")), None)

    def quoted(self, pattern: str) -> list[str]:
        return re.findall(rf"`({pattern})`", self.runbook.text)


def _take_back_a_change(reading: Reading) -> Iterator[Step]:
    if path := reading.manifest:
        reply = reading.around.client.call("git", path=path, limit=1)
        for commit in reply.result["commits"]:
            if datetime.fromisoformat(reply.time) - datetime.fromisoformat(commit["time"]) < LATELY:
                yield Step([{"type": "git.revert", "commit": commit["commit"]}])


def _restart(reading: Reading) -> Iterator[Step]:
    if reading.deployment:
        yield Step([{"type": "k8s.restart", "object": reading.deployment}])


def _raise_a_setting(reading: Reading) -> Iterator[Step]:
    """Only one that the manifest has. With no figure given, it is doubled."""
    asked = re.search(r"`([A-Z_]+)`(?: to (\d+))?", reading.item)
    text = reading.around.look("git", path=reading.manifest).get("text", "") if reading.manifest else ""
    if asked and (now := re.search(rf"(\b{asked[1]}\b\W+value\W+)(\d+)", text)):
        edit = {"path": reading.manifest, "old": now[0], "new": f"{now[1]}{asked[2] or 2 * int(now[2])}"}
        yield Step([{"type": "git.commit", "message": f"Raise {asked[1]}", "edits": [edit]}])


def _queues(reading: Reading) -> list[str]:
    return [name.removesuffix("-dead") for name in dict.fromkeys(reading.quoted(r"[\w-]+-dead"))]


def _set_a_message_aside(reading: Reading) -> Iterator[Step]:
    for queue in _queues(reading):
        for head in reading.around.look("queue", queue=queue, limit=1).get("messages", []):
            if head.get("deliveries", 0) > 1:
                yield Step([{"type": "queue.dead_letter", "queue": queue, "ids": [head["id"]]}])


def _redrive(reading: Reading) -> Iterator[Step]:
    for queue in _queues(reading):
        if reading.around.look("queue", queue=f"{queue}-dead", limit=1).get("length"):
            yield Step([{"type": "queue.redrive", "queue": queue}])


def _switch_provider(reading: Reading) -> Iterator[Step]:
    """Only while the service's errors name the one in use."""
    around, errors = reading.around, reading.around.errors_of((reading.deployment or "").rpartition("/")[2])
    for path in (path for path in around.files if path.endswith("flags.yaml")):
        text = around.look("git", path=path).get("text", "")
        flags = json.JSONDecoder().raw_decode(text, text.index("{"))[0]["flags"] if "{" in text else {}
        for name in (name for name in flags if f"`{name}`" in reading.item):
            used = flags[name]["defaultVariant"]
            others = [variant for variant in flags[name]["variants"] if variant != used]
            if others and any(mentions(line, used) for line in errors):
                to, back = ({"type": "flag.set", "flag": name, "variant": v} for v in (others[0], used))
                yield Step([to], undo=[back])


def _replace_a_key(reading: Reading) -> Iterator[Step]:
    around, scopes = reading.around, reading.quoted("read|charge|refund")
    reports = " ".join(line for name in reading.quoted(r"[\w-]+") for line in around.errors_of(name))
    leaked = [key for key in around.look("provider").get("keys", []) if mentions(reports, key["id"])]
    for secret in reading.quoted(r"secret/[\w/-]+")[:1]:
        for key in (key for key in leaked if not key["revoked"]):
            rotate = {"type": "identity.rotate", "object": secret, "scopes": scopes or key["scopes"]}
            restart = [action for step in _restart(reading) for action in step.actions]
            yield Step([rotate, *restart, {"type": "identity.revoke", "key": key["id"]}])


def _nodes_found_bad(reading: Reading) -> list[str]:
    """By the counters that the runbook names."""
    found = (
        reading.around.look("metrics", query=f"{name} > 0") for name in reading.quoted(r"[A-Z]+_[A-Z_]+")
    )
    series = " ".join(each["series"] for reply in found for each in reply.get("series", []))
    nodes = (row[0].removeprefix("node/") for row in reading.around.look("cluster", kind="nodes")["rows"])
    return [node for node in nodes if mentions(series, node)]


def _drain(reading: Reading) -> Iterator[Step]:
    if bad := _nodes_found_bad(reading):
        yield Step([{"type": "node.set", "nodes": bad, "move": "drain"}])


def _uncordon(reading: Reading) -> Iterator[Step]:
    rows, bad = reading.around.look("cluster", kind="nodes")["rows"], _nodes_found_bad(reading)
    cordoned = [row[0].removeprefix("node/") for row in rows if "SchedulingDisabled" in str(row)]
    if healthy := [node for node in cordoned if node not in bad]:
        yield Step([{"type": "node.set", "nodes": healthy, "move": "uncordon"}])


_READERS: dict[str, Callable[[Reading], Iterator[Step]]] = {
    r"recent changes|shipped|history of|roll ?back|revert": _take_back_a_change,
    r"restart": _restart,
    r"raise `": _raise_a_setting,
    r"belongs in `[\w-]+-dead`|dead-letter it": _set_a_message_aside,
    r"redrive": _redrive,
    r"flag `[\w-]+` (chooses|says whether)|picked by flag": _switch_provider,
    r"replaced and revoked|rotate the key": _replace_a_key,
    r"drain it": _drain,
    r"uncordon": _uncordon,
}


def steps(around: Surroundings, runbook: Runbook) -> Iterator[Step]:
    """In the runbook's order. Each is worked out when its turn comes, from the world as it is then."""
    for item in runbook.items:
        for words, reader in _READERS.items():
            is_forbidden = re.search(rf"\b(never|do not|don't)\b[^.]*({words})", item, re.IGNORECASE)
            if re.search(words, item, re.IGNORECASE) and not is_forbidden:
                yield from reader(Reading(around, runbook, item))
