"""Plans for the queues. Each step is one Valkey transaction."""

from collections.abc import Iterable

import pydantic_core

from daytwo.gateway import limits, stores
from daytwo.gateway.plans.plan import Plan, single
from daytwo.gateway.sources import Sources
from daytwo.protocol import actions
from daytwo.protocol.problems import Problem
from daytwo.record.entries import Change


async def _messages(sources: Sources, queue: str, ids: list[str]) -> dict[str, str]:
    async with stores.streams(sources) as client:
        held = {key: fields.get("body", "") for key, fields in await client.xrange(queue)}
    if missing := [key for key in ids if key not in held]:
        raise Problem(
            "not_found", f"{queue} holds no message {missing[0]!r}. The `queue` tool lists their ids."
        )
    return {key: body for key, body in held.items() if not ids or key in ids}


def tenants_of(bodies: Iterable[str]) -> list[str]:
    found = set()
    for body in bodies:
        try:
            found.add(str(pydantic_core.from_json(body)["tenant"]))
        except (ValueError, LookupError, TypeError):
            continue
    return sorted(found)


def _plan(
    group: str, verb: str, queue: str, removed: dict[str, str], source: str, added: list[str], into: str
) -> Plan:
    name = f"queue/{queue}"
    commands = [["XADD", into, "*", "body", body] for body in added]
    if removed:
        commands += [["XACK", source, group, *removed], ["XDEL", source, *removed]]
    diff = "".join(f"- {source} {key} {body}\n" for key, body in removed.items())
    diff += "".join(f"+ {into} {body}\n" for body in added)
    aliases = [f"queue/{source}", f"queue/{into}"]
    if not commands:
        return Plan([], f"{source} is empty\n", aliases)
    change = Change(object=name, verb=verb, tenants=tenants_of([*removed.values(), *added]))
    return Plan(
        single("valkey", {"commands": commands, "verb": verb, "object": name}, change, "").steps,
        diff,
        aliases,
    )


async def dead_letter(sources: Sources, action: actions.DeadLetter) -> Plan:
    _, queues = sources.queue_named(action.queue)
    moved = await _messages(sources, queues.live, action.ids)
    return _plan(
        queues.group, "dead_letter", queues.live, moved, queues.live, list(moved.values()), queues.dead
    )


async def redrive(sources: Sources, action: actions.Redrive) -> Plan:
    _, queues = sources.queue_named(action.queue)
    moved = await _messages(sources, queues.dead, action.ids)
    return _plan(queues.group, "redrive", queues.live, moved, queues.dead, list(moved.values()), queues.live)


async def publish(sources: Sources, action: actions.Publish) -> Plan:
    name, queues = sources.queue_named(action.queue)
    if name != queues.live:
        raise Problem("invalid_arguments", f"queue: nothing reads {name}. Publish to {queues.live}.")
    held = [
        body for queue in sources.profile.streams for body in (await _messages(sources, queue, [])).values()
    ]
    bodies = held + action.bodies
    if len(bodies) > limits.QUEUE_MESSAGES or sum(map(len, bodies)) > limits.QUEUE_CHARACTERS:
        raise Problem(
            "too_large",
            f"The queues may hold {limits.QUEUE_MESSAGES:,} messages of {limits.QUEUE_CHARACTERS:,} "
            "characters in all. Publish less.",
        )
    return _plan(queues.group, "publish", queues.live, {}, queues.live, action.bodies, queues.live)


async def purge(sources: Sources, action: actions.Purge) -> Plan:
    name, queues = sources.queue_named(action.queue)
    return _plan(queues.group, "purge", name, await _messages(sources, name, []), name, [], name)
