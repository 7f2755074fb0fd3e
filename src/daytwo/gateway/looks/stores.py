"""Looks at the data: Postgres, the queue, the receipts and the provider's books."""

import contextlib
import decimal
import math
from typing import Any

import obstore
from obstore.store import S3Store

from daytwo.gateway import limits, stores
from daytwo.gateway.context import Context
from daytwo.protocol import looks
from daytwo.protocol.problems import Problem

MOST_ROWS = 2000


def _cell(value: Any) -> Any:
    if isinstance(value, decimal.Decimal | float):
        return (int(value) if value == int(value) else float(value)) if math.isfinite(value) else str(value)
    if isinstance(value, list):
        return [_cell(each) for each in value]
    return value if value is None or isinstance(value, int | str | dict) else str(value)


async def sql(context: Context, request: looks.Sql) -> dict[str, Any]:
    columns: list[str] = []
    rows: list[list[Any]] = []
    try:
        async with stores.database(context, "reader") as database:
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
        raise context.deny(problem, request.query) if problem.code == "read_only" else problem from None
    except (ValueError, RecursionError) as error:
        raise Problem("bad_query", f"A value cannot be shown ({error}). Cast it to text.") from None
    return {"columns": columns, "rows": rows}


async def queue(context: Context, request: looks.Queue) -> dict[str, Any]:
    name = request.queue
    async with stores.streams(context) as client:
        messages = await client.xrange(name, count=request.limit)
        length = await client.xlen(name)
        grouped = await client.exists(name) and await client.xinfo_groups(name)
        pending = await client.xpending_range(name, stores.GROUP, "-", "+", 10_000) if grouped else []
        consumers = await client.xinfo_consumers(name, stores.GROUP) if grouped else []
    deliveries = {each["message_id"]: each["times_delivered"] for each in pending}
    return {
        "queue": name,
        "length": length,
        "pending": len(pending),
        "consumers": [{"name": each["name"], "pending": each["pending"]} for each in consumers],
        "messages": [
            {"id": key, "deliveries": deliveries.get(key, 0), "body": fields.get("body", "")}
            for key, fields in messages
        ],
    }


async def objects(context: Context, request: looks.Objects) -> dict[str, Any]:
    s3 = context.world.access.s3
    store = S3Store(
        s3.bucket,
        endpoint=s3.endpoint,
        region=s3.region,
        access_key_id=s3.access_key,
        secret_access_key=s3.secret_key,
        client_options={"allow_http": True, "timeout": f"{limits.SOURCE_SECONDS}s", "proxy_url": s3.endpoint},
        retry_config={"max_retries": 0},
    )
    try:
        if request.key:
            content = await (await obstore.get_async(store, request.key)).bytes_async()
            return {"key": request.key, "text": bytes(content).decode(errors="replace")}
        listed = await obstore.list(store).collect_async()
    except (FileNotFoundError, ValueError, obstore.exceptions.InvalidPathError):
        raise Problem(
            "not_found", f"There is no object {request.key!r}. Keys are TENANT/ORDER.json."
        ) from None
    except obstore.exceptions.BaseError:
        raise Problem("source_unavailable", "The object store did not answer. Check its pod.") from None
    keys = [each["path"] for each in listed if each["path"].startswith(request.prefix or "")]
    return {"count": len(keys), "keys": keys}


async def provider(context: Context, request: looks.Provider) -> dict[str, Any]:
    books = context.world.provider.books()
    if request.section == "status":
        return {**books, "charges": len(books["charges"]), "refunds": len(books["refunds"])}
    entries = books[request.section]
    rows = [list(entry.values()) for entry in entries]
    rows = [row for row in rows if any((request.text or "") in str(cell) for cell in row)]
    page = rows[request.offset : request.offset + request.limit]
    return {"total": len(rows), "columns": list(entries[0]) if entries else [], "rows": page}
