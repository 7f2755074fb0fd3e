"""Looks at the data: Postgres, the queues, the object store and the provider's books."""

import asyncio
import contextlib
import decimal
import math
from typing import Any

import obstore

from daytwo.gateway import limits, stores
from daytwo.gateway.sources import Sources, lacking
from daytwo.protocol import looks
from daytwo.protocol.problems import Problem

MOST_ROWS = 2000


def _cell(value: Any) -> Any:
    if isinstance(value, decimal.Decimal | float):
        return (int(value) if value == int(value) else float(value)) if math.isfinite(value) else str(value)
    if isinstance(value, list):
        return [_cell(each) for each in value]
    return value if value is None or isinstance(value, int | str | dict) else str(value)


async def sql(sources: Sources, request: looks.Sql) -> dict[str, Any]:
    columns: list[str] = []
    rows: list[list[Any]] = []
    try:
        async with stores.database(sources, "reader") as database:
            await database.set_read_only(True)
            cursor = database.cursor()
            # A stream takes one statement only, and can be left before it fills our memory.
            size = 0
            stream: Any = cursor.stream(request.query.encode())
            async with contextlib.aclosing(stream):
                async for row in stream:
                    columns = [column.name for column in cursor.description or []] if not rows else columns
                    rows.append([_cell(value) for value in row])
                    limits.check_depth(rows[-1])
                    size += len(limits.as_json(rows[-1]).encode())
                    if len(rows) >= MOST_ROWS or size > 4 * limits.REPLY_CHARACTERS:
                        return {"columns": columns, "rows": rows, "more": True}
    except Problem as problem:
        raise (
            sources.refusals.deny(problem, request.query) if problem.code == "read_only" else problem
        ) from None
    except (ValueError, RecursionError) as error:
        raise Problem("bad_query", f"A value cannot be shown ({error}). Cast it to text.") from None
    return {"columns": columns, "rows": rows}


async def _length(client: Any, name: str) -> int:
    """A key of another type is no queue, and holds no message."""
    return int(await client.xlen(name)) if await client.type(name) == "stream" else 0


async def queue(sources: Sources, request: looks.Queue) -> dict[str, Any]:
    name, pair = sources.queue_named(request.queue)
    async with stores.streams(sources) as client:
        others = {each: await _length(client, each) for each in sources.profile.streams if each != name}
        messages = await client.xrange(name, count=request.limit)
        length = await client.xlen(name)
        grouped = await client.exists(name) and await client.xinfo_groups(name)
        pending = await client.xpending_range(name, pair.group, "-", "+", 10_000) if grouped else []
        consumers = await client.xinfo_consumers(name, pair.group) if grouped else []
    deliveries = {each["message_id"]: each["times_delivered"] for each in pending}
    return {
        "queue": name,
        "length": length,
        "pending": len(pending),
        "others": others,
        "consumers": [{"name": each["name"], "pending": each["pending"]} for each in consumers],
        "messages": [
            {"id": key, "deliveries": deliveries.get(key, 0), "body": fields.get("body", "")}
            for key, fields in messages
        ],
    }


async def objects(sources: Sources, request: looks.Objects) -> dict[str, Any]:
    if not sources.profile.bucket:
        raise lacking("object store")
    store = sources.world.stores.bucket
    try:
        async with asyncio.timeout(limits.SOURCE_SECONDS):
            if request.key:
                content = await (await obstore.get_async(store, request.key)).bytes_async()
                return {"key": request.key, "text": bytes(content).decode(errors="replace")}
            listed = await sources.world.stores.keys()
    except (FileNotFoundError, ValueError, obstore.exceptions.InvalidPathError):
        raise Problem(
            "not_found", f"There is no object {request.key!r}. Leave `key` out to list them."
        ) from None
    except obstore.exceptions.BaseError:
        raise Problem("source_unavailable", "The object store did not answer. Check its pod.") from None
    keys = [key for key in listed if key.startswith(request.prefix or "")]
    return {"count": len(keys), "keys": keys}


async def provider(sources: Sources, request: looks.Provider) -> dict[str, Any]:
    books = sources.payments.books()
    if request.section == "status":
        return {**books, "charges": len(books["charges"]), "refunds": len(books["refunds"])}
    entries = books[request.section]
    rows = [list(entry.values()) for entry in entries]
    rows = [row for row in rows if any((request.text or "") in str(cell) for cell in row)]
    page = rows[request.offset : request.offset + request.limit]
    return {"total": len(rows), "columns": list(entries[0]) if entries else [], "rows": page}
