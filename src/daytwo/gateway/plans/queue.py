"""Plans for the order queue. Each step is one Valkey transaction."""

from collections.abc import Iterable

import pydantic_core

from daytwo.gateway import limits, stores
from daytwo.gateway.context import Context
from daytwo.gateway.plans.plan import Plan, single
from daytwo.protocol import actions
from daytwo.protocol.problems import Problem
from daytwo.record.entries import Change

LIVE, DEAD = "orders", "orders-dead"


async def _messages(context: Context, queue: str, ids: list[str]) -> dict[str, str]:
    async with stores.streams(context) as client:
        held = {key: fields.get("body", "") for key, fields in await client.xrange(queue)}
    if missing := [key for key in ids if key not in held]:
        raise Problem(
            "not_found", f"{queue} holds no message {missing[0]!r}. The `queue` tool lists their ids."
        )
    return {key: body for key, body in held.items() if not ids or key in ids}


def _tenants(bodies: Iterable[str]) -> list[str]:
    found = set()
    for body in bodies:
        try:
            found.add(str(pydantic_core.from_json(body)["tenant"]))
        except (ValueError, LookupError, TypeError):
            continue
    return sorted(found)


def _plan(verb: str, queue: str, removed: dict[str, str], source: str, added: list[str], into: str) -> Plan:
    name = f"queue/{queue}"
    commands = [["XADD", into, "*", "body", body] for body in added]
    if removed:
        commands += [["XACK", source, stores.GROUP, *removed], ["XDEL", source, *removed]]
    diff = "".join(f"- {source} {key} {body}\n" for key, body in removed.items())
    diff += "".join(f"+ {into} {body}\n" for body in added)
    aliases = [f"queue/{source}", f"queue/{into}"]
    if not commands:
        return Plan([], f"{source} is empty\n", aliases)
    change = Change(object=name, verb=verb, tenants=_tenants([*removed.values(), *added]))
    return Plan(
        single("valkey", {"commands": commands, "verb": verb, "object": name}, change, "").steps,
        diff,
        aliases,
    )


async def dead_letter(context: Context, action: actions.DeadLetter) -> Plan:
    moved = await _messages(context, LIVE, action.ids)
    return _plan("dead_letter", LIVE, moved, LIVE, list(moved.values()), DEAD)


async def redrive(context: Context, action: actions.Redrive) -> Plan:
    moved = await _messages(context, DEAD, action.ids)
    return _plan("redrive", LIVE, moved, DEAD, list(moved.values()), LIVE)


async def publish(context: Context, action: actions.Publish) -> Plan:
    held = [body for queue in (LIVE, DEAD) for body in (await _messages(context, queue, [])).values()]
    bodies = held + action.bodies
    if len(bodies) > limits.QUEUE_MESSAGES or sum(map(len, bodies)) > limits.QUEUE_CHARACTERS:
        raise Problem(
            "too_large",
            f"The queues may hold {limits.QUEUE_MESSAGES:,} messages of {limits.QUEUE_CHARACTERS:,} "
            "characters in all. Publish less.",
        )
    return _plan("publish", LIVE, {}, LIVE, action.bodies, LIVE)


async def purge(context: Context, action: actions.Purge) -> Plan:
    return _plan(
        "purge", action.queue, await _messages(context, action.queue, []), action.queue, [], action.queue
    )
