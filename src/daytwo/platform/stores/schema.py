"""Reads the parts of a database's schema that a responder may change: plain indexes, and sequences."""

from typing import Any

import psycopg
from psycopg import sql

Connection = psycopg.AsyncConnection[tuple[Any, ...]]
ByName = dict[str, dict[str, Any]]

_INDEXES = """SELECT own.relname, indexed.relname, ARRAY(
    SELECT attname::text FROM unnest(indkey) WITH ORDINALITY AS key (number, place)
    JOIN pg_attribute ON attrelid = indrelid AND attnum = number ORDER BY place
) FROM pg_index JOIN pg_class own ON own.oid = indexrelid JOIN pg_class indexed ON indexed.oid = indrelid
WHERE own.relnamespace = 'public'::regnamespace AND NOT indisunique ORDER BY 1"""
_SEQUENCES = """SELECT relname, seqtypid::regtype::text, seqmax, seqincrement, (
    SELECT min(atttypid::regtype::text) FROM pg_depend
    JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
    WHERE classid = 'pg_class'::regclass AND objid = seqrelid AND deptype IN ('a', 'i')
) FROM pg_sequence JOIN pg_class ON oid = seqrelid WHERE relnamespace = 'public'::regnamespace"""


async def indexes(connection: Connection) -> ByName:
    """A unique index is a constraint, and is left out."""
    found = await (await connection.execute(_INDEXES)).fetchall()
    return {name: {"table": table, "columns": columns} for name, table, columns in found}


async def sequences(connection: Connection) -> ByName:
    found: ByName = {}
    for name, kind, most, step, column in await (await connection.execute(_SEQUENCES)).fetchall():
        read = sql.SQL("SELECT last_value, is_called FROM {}").format(sql.Identifier("public", name))
        [(last, is_taken)] = await (await connection.execute(read)).fetchall()
        found[name] = {"type": kind, "max": most, "next": last + step * is_taken}
        found[name] |= {"column_type": column} if column else {}
    return found
