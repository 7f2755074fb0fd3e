"""Lists of what was changed and of what has fired: deploys, flag changes and alerts."""

import re
from dataclasses import dataclass
from typing import Literal

from daytwo.rca.logs.fields import plain_name
from daytwo.rca.logs.sources import workload
from daytwo.rca.signals.rows import TIME, time_in
from daytwo.rca.source import Place, Source, Tree

_SUBJECT = "service servicename app application deployment workload component release"
_COMMIT = "commitsha sha commit gitsha gitcommit commitid revision"
_VERSION = "version tag image chart ref"
_FLAG = "flag flagkey flagname featureflag feature toggle"
_HOW = {"change", "action", "to", "new", "newvalue", "value", "enabled", "state", "rollout"}
_FIRED = "firedat startsat activeat triggeredat"
_ALERT = "alertname alert monitor rule"


@dataclass(frozen=True)
class Change:
    kind: Literal["deploy", "flag"]
    time: float | None
    service: str
    text: str
    commit: str
    """Its id, or a version that may be its tag."""
    place: Place


@dataclass(frozen=True)
class Alert:
    time: float | None
    subject: str
    text: str
    is_firing: bool
    place: Place


def is_deploy(row: Tree) -> bool:
    named = row.named(_SUBJECT) or row.named("environment chart")
    requests = row.named("path route method event traceid requestid statuscode") or row.named("status").number
    return bool(
        row.named(f"deployedat {TIME}") and named and row.named(f"{_COMMIT} {_VERSION}") and not requests
    )


def read_deploy(row: Tree, place: Place, source: Source) -> Change:
    commit, version = row.named(_COMMIT).text, row.named(_VERSION).text
    commit = commit if re.fullmatch(r"[\da-f]{7,40}", commit) else ""
    service = row.named(_SUBJECT).text.lower() or re.sub(r"-v?\d.*", "", row.named("chart").text)
    text = " ".join(filter(None, [service, "deployed", version, commit and f"commit {commit[:10]}"]))
    time = time_in(row.named(f"deployedat {TIME}"), source)
    return Change("deploy", time, service, text, commit or version.rpartition(":")[2], place)


def is_flag_change(row: Tree) -> bool:
    return bool(
        row.named(f"changedat {TIME}")
        and row.named(_FLAG).text
        and _HOW & set(map(plain_name, row.members()))
    )


def read_flag_change(row: Tree, place: Place, source: Source) -> Change:
    old, new = (
        row.named("from old oldvalue previous").text,
        row.named("to new newvalue value enabled state rollout").text,
    )
    how = row.named("change action").text or (f"{old}->{new}" if old else new)
    service = row.named(_SUBJECT).text.lower()
    text = f"flag {row.named(_FLAG).text} changed {how}" + (f" for {service}" if service else "")
    return Change("flag", time_in(row.named(f"changedat {TIME}"), source), service, text, "", place)


def is_alert(row: Tree) -> bool:
    return bool(row.named(_FIRED) or row["labels"]["alertname"] or row.named("alertname"))


def read_alert(row: Tree, place: Place, source: Source) -> Alert:
    fields = Tree(row.texts | row["labels"].texts | row["annotations"].texts)
    pod = fields.named("pod").text
    subject = (pod and workload(pod)) or fields.named(f"{_SUBJECT} entryservice node instance job").text
    said = [
        fields.named(names).text
        for names in (f"{_ALERT} name title", "summary description message", "detail")
    ]
    # An alert of no known layout is still worth showing.
    text = ": ".join(filter(None, said)) or " ".join(f"{key}={value}" for key, value in fields.texts.items())
    state = (row["status"]["state"] or row.named("state status")).text.lower()
    time = time_in(row.named(f"{_FIRED} {TIME}"), source)
    return Alert(time, subject, text, state not in ("resolved", "inactive", "ok", "pending"), place)
