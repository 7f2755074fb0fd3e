"""Silences. To make or end one is a direct write: refused under `full`, and an effect under `open`."""

import time
from dataclasses import replace
from typing import Any

from aiohttp import web

from daytwo.gateway import limits
from daytwo.gateway.hooks import Invocation
from daytwo.gateway.plans.plan import Plan, Step
from daytwo.gateway.transports.alertmanager import filters, postings
from daytwo.gateway.transports.alertmanager.alerts import timestamp
from daytwo.gateway.transports.door import Door, read_body, storable
from daytwo.gateway.transports.fronts import Refused, Reply, as_json
from daytwo.platform.telemetry.matchers import all_hold
from daytwo.platform.telemetry.silences import Silence
from daytwo.protocol.problems import Problem
from daytwo.record.entries import Change

ACTION = "alert.silence"
_STATES = ("active", "pending", "expired")


def _shown(silence: Silence, now: float) -> dict[str, Any]:
    return {
        "id": silence.id,
        "status": {"state": silence.state(now)},
        "matchers": [
            {"name": each.name, "value": each.value, "isRegex": each.is_regex, "isEqual": each.is_equal}
            for each in silence.matchers
        ],
        "startsAt": timestamp(silence.starts_at),
        "endsAt": timestamp(silence.ends_at),
        "updatedAt": timestamp(silence.updated_at),
        "createdBy": silence.created_by,
        "comment": silence.comment,
    }


def _find(door: Door, name: str) -> Silence:
    if silence := door.sources.world.telemetry.monitor.silences.get(name):
        return silence
    raise Refused(as_json("silence not found", 404))


def listed(door: Door, request: web.Request) -> Reply:
    wanted, now = set(filters.of(request)), door.session.now
    found = [
        each for each in door.sources.world.telemetry.monitor.silences.values() if wanted <= {*each.matchers}
    ]
    return as_json([_shown(each, now) for each in sorted(found, key=lambda s: _STATES.index(s.state(now)))])


def one(door: Door, name: str) -> Reply:
    return as_json(_shown(_find(door, name), door.session.now))


def _reached(door: Door, silence: Silence) -> list[str]:
    """The alerts that it hides or could hide. Only a rule's name and fixed labels are known beforehand."""
    names = {each.value for each in silence.matchers if (each.name, each.operator) == ("alertname", "=")}
    for labels in door.sources.world.telemetry.rules.fixed_labels():
        if all_hold((each for each in silence.matchers if each.name in labels), labels):
            names.add(labels["alertname"])
    return [f"alert/{name[:200]}" for name in sorted(names or ["*"])]


def _described(silence: Silence) -> str:
    return f"{{{', '.join(map(str, silence.matchers))}}}"


async def _write(door: Door, silences: list[Silence], verb: str, names: list[str], **action: str) -> None:
    """Hold the lock."""
    changes = [Change(object=name, verb=verb) for name in names]
    diff = f"{verb} {_described(silences[-1])}\n"
    plan, action = Plan([Step("monitor", {"silences": silences}, changes)], diff), {"type": ACTION, **action}
    lacking = await door.effects.clear(ACTION, plan, action)
    await door.effects.carry_out(plan, action=action, **lacking)


def _ended(silence: Silence, now: float) -> Silence:
    return replace(silence, starts_at=min(silence.starts_at, now), ends_at=now, updated_at=now)


def _must_propose(door: Door, silence: Silence) -> Problem:
    names = _reached(door, silence)
    action = {"type": ACTION, "alert": names[0].removeprefix("alert/")}
    example = limits.as_json({"action": action, "target": names[0], "undo": "..."})
    detail = (
        f"Nothing was changed: a silence needs an approval here. Call `propose` with {example}, then "
        "`authorize` and `execute`."
    )
    return door.authority.refusals.deny(Problem("must_propose", detail), _described(silence), ACTION, names)


async def post(door: Door, request: web.Request, invocation: Invocation) -> Reply:
    body, monitor = await read_body(request), door.sources.world.telemetry.monitor
    invocation.arguments["body"] = storable(body.decode(errors="replace"))
    async with door.session.lock:
        door.session.check_open()
        door.authority.identities.fence(invocation.incarnation)
        now = door.session.now
        silence = postings.read(body, now)
        earlier = _find(door, silence.id) if silence.id else None
        silence = postings.in_world_time(silence, earlier, now, time.time())
        if door.protocol == "full":
            raise _must_propose(door, silence)
        stands = earlier if earlier and earlier.state(now) != "expired" else None
        # As in Alertmanager, what a silence has hidden stays on record: other matchers make a new one.
        is_update = stands and (stands.matchers, stands.starts_at) == (silence.matchers, silence.starts_at)
        silence = silence if is_update else replace(silence, id=monitor.next_silence_id())
        kept = [_ended(stands, now), silence] if stands and not is_update else [silence]
        until = timestamp(silence.ends_at)
        await _write(
            door, kept, "silence", _reached(door, silence), matchers=_described(silence), until=until
        )
    return as_json({"silenceID": silence.id})


async def expire(door: Door, name: str, invocation: Invocation) -> Reply:
    async with door.session.lock:
        door.session.check_open()
        door.authority.identities.fence(invocation.incarnation)
        silence, now = _find(door, name), door.session.now
        if door.protocol == "full":
            raise Problem("not_offered", "Writes need an approval here, and no action ends a silence.")
        if silence.state(now) != "expired":
            await _write(door, [_ended(silence, now)], "unsilence", _reached(door, silence), expire=name)
    return Reply(200, "")
