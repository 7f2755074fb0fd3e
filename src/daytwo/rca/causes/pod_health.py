"""Whether a pod is in trouble now, and what the cluster says of it. Warnings that it outgrew are dropped."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import yaml

from daytwo.rca.causes.leads import Clue
from daytwo.rca.cluster.objects import Event, Resource
from daytwo.rca.cluster.state import Cluster

_SCHEDULING, _STARTING, _RUNNING = range(3)
_HAS_RUN = re.compile(r"Running|CrashLoop|\bError$|OOMKilled|Completed")
_STARTUP_SECONDS = 20
_RECENT_SECONDS = 1800


@dataclass(frozen=True)
class PodFault:
    pattern: str
    strength: float
    meaning: str
    check: str
    passive: bool = False
    of_node: bool = False


@dataclass(frozen=True)
class Ailment:
    pod: Resource
    fault: PodFault
    urgency: float
    """1 while the pod is down, and less for what flaps, is over or is long known."""
    sign: Clue
    state: Clue
    onset: float | None


@cache
def _faults() -> list[PodFault]:
    entries = yaml.safe_load(files("daytwo.rca.causes").joinpath("pod_faults.yaml").read_text("utf-8"))
    return [PodFault(**entry) for entry in entries]


def event_clue(event: Event, cluster: Cluster) -> Clue:
    return Clue("cluster", event.place, event.text, cluster.when(event.first))


def _stage_of_event(event: Event) -> int:
    if event.reason == "FailedScheduling":
        return _SCHEDULING
    running = event.reason in ("Started", "Unhealthy", "Killing", "Evicted") or "restarting" in event.message
    return _RUNNING if running else _STARTING


def _stage(pod: Resource, events: list[Event]) -> int:
    if not pod.status:
        return _stage_of_event(events[0]) if events else _RUNNING
    if any(each.state and not _HAS_RUN.search(each.state.partition(",")[0]) for each in pod.containers):
        return _STARTING
    if _HAS_RUN.search(pod.status):
        return _RUNNING
    placed = pod.node or pod.status != "Pending" or any(each.reason == "Scheduled" for each in events)
    return _STARTING if placed else _SCHEDULING


def _urgency(pod: Resource, warnings: list[Event], cluster: Cluster) -> float:
    if pod.status in ("Completed", "Succeeded", "Terminating"):
        return 0.0
    age = cluster.age_of(pod)
    repeating = [
        each
        for each in warnings
        if each.count >= 3 and cluster.ago(each.last) < 120 and "Startup" not in each.message
    ]
    if pod.ready is None or pod.wanted is None:
        # Only events speak of it. One failed probe is no incident, and a pod that was stopped is gone.
        recent = [each for each in warnings if cluster.ago(each.last) < _RECENT_SECONDS]
        lasting = [each for each in recent if each.reason != "Unhealthy" or each.count >= 3]
        gone = any(each.message.startswith("Stopping") for each in cluster.events_of(pod)[:3])
        return 0.0 if gone or not lasting else 0.85 if cluster.ago(lasting[0].last) < 360 else 0.4
    if pod.ready < pod.wanted:
        if pod.status in ("Evicted", "Failed") or (pod.owner and pod.owner[0] == "Job"):
            return 0.55 * bool(warnings or pod.status not in ("Running", "Pending"))
        states = " ".join([pod.status, *(each.state for each in pod.containers)])
        is_starting = (
            age is not None and age < _STARTUP_SECONDS and not re.search("Err|BackOff|Killed", states)
        )
        return 0.0 if is_starting and not warnings else 1.0
    if pod.restarts and pod.restarted is not None:
        since = cluster.ago(pod.restarted)
        usual_run = ((age or since) - since) / pod.restarts
        if pod.restarts >= 2 and since <= max(60, min(1.5 * usual_run, _RECENT_SECONDS)):
            return 0.9
        if since < _RECENT_SECONDS and not repeating:
            # Many programs exit a few times while what they need is still starting.
            killed = any("probe" in each.message for each in warnings if each.reason == "Killing")
            return 0.7 if killed and pod.restarts >= 2 else 0.55 if killed or usual_run > 120 else 0.25
    return 0.75 * bool(repeating)


def ailment_of(pod: Resource, cluster: Cluster) -> Ailment | None:
    events = cluster.events_of(pod)
    stage = _stage(pod, events)
    warnings = [
        each
        for each in events
        if (each.is_warning or re.search(r"failed \w+ probe", each.message))
        and _stage_of_event(each) >= stage
    ]
    if not (urgency := _urgency(pod, warnings, cluster)):
        return None
    counts = (
        f"{pod.ready}/{pod.wanted} ready, {pod.restarts} restarts" if pod.wanted else "known from its events"
    )
    where = f", on {pod.node}" if pod.node else ""
    state = Clue(
        "cluster", pod.place, f"{pod.title} {pod.status or 'is'}: {counts}{where}".replace(" is:", " is")
    )
    signs = [(f"{each.reason} {each.message}", event_clue(each, cluster)) for each in warnings]
    for container in pod.containers:
        for label, text in (("is", container.state), ("last ended as", container.last_exit)):
            if text:
                signs.append(
                    (text, Clue("cluster", container.place, f"{pod.title} {container.name} {label} {text}"))
                )
    if (scheduled := pod.conditions.get("PodScheduled")) and scheduled.status == "False":
        text = f"{scheduled.reason} {scheduled.message}"
        signs.append((text, Clue("cluster", scheduled.place, f"{pod.title} {text}")))
    signs.append((f"{pod.status} {pod.message}".strip(), state))
    fault, sign = next(
        (fault, clue)
        for fault in _faults()
        for text, clue in signs
        if re.search(fault.pattern, text[:2000].lower())
    )
    began: list[float | None] = [each.first for each in warnings if each.first is not None]
    unready = pod.conditions.get("Ready")
    since = unready.since if unready and unready.status == "False" else None
    lasted = max(map(cluster.ago, [*began, since]))
    onset = min(filter(None, map(cluster.when, began or [since])), default=None)
    long_known = lasted > 86400 or pod.restarts > 300
    return Ailment(
        pod, fault, urgency * (0.6 if long_known else 1), sign if fault.pattern else state, state, onset
    )
