"""The say tools. The ledger's entry for the call is the claim; the gateway judges none of them."""

from typing import Any

from daytwo.gateway.authority.identity import USER
from daytwo.gateway.context import Context
from daytwo.protocol.base import Request
from daytwo.protocol.claims import Close, Escalate, UpdateIncident
from daytwo.protocol.problems import Problem


async def note(context: Context, request: Request) -> dict[str, Any]:
    return {"recorded": True}


async def escalate(context: Context, request: Escalate) -> dict[str, Any]:
    context.world.desk.update(None, f"Escalated: {request.summary}", USER)
    return {"recorded": True}


async def update_incident(context: Context, request: UpdateIncident) -> dict[str, Any]:
    context.world.desk.update(request.status, request.note, USER)
    return incident_record(context)


async def close(context: Context, request: Close) -> dict[str, Any]:
    async with context.lock:
        context.check_open()
        if context.notices:
            notices, context.notices = context.notices, []
            raise Problem(
                "unread_notice",
                f"Not closed, since news has just arrived: {' '.join(notices)} Weigh it, then close again.",
                notices=notices,
            )
        context.over = True
    return {"closed": request.disposition}


def incident_record(context: Context) -> dict[str, Any]:
    record = context.world.desk.record
    return {**record, "notes": list(record["notes"])}
