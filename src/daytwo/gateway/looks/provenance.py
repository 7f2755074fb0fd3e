"""Tells the text in a SQL reply that the database held from the text that the query composed."""

import json
import re
from collections.abc import Iterator
from typing import Any

from psycopg import sql

from daytwo.gateway import limits, stores
from daytwo.gateway.sources import Sources
from daytwo.protocol.problems import Problem

_WORD = re.compile(r"[^\W_]+")
_CONSTANT = re.compile(r"""([=~<>*]|ANY|ALL)?[\s(]*'((?>(?:[^']|'')*))'""")
_RELATIONS = """SELECT c.oid::regclass::text, c.relname, n.nspname,
    EXISTS (SELECT FROM pg_locks WHERE relation = c.oid AND pid = pg_backend_pid())
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'v') AND (n.nspname = 'public' OR c.relname = ANY (%s))
    AND has_table_privilege(c.oid, 'SELECT')"""
_RESPONDER = ("reader", "operator")


def _phrase(text: str) -> str:
    return " ".join(_WORD.findall(text.lower()))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from _texts(inner)
    elif isinstance(value, str):
        yield value


def _own_words(query: str, plan: Any) -> set[str]:
    """Words that the query brings and never compares with anything. The plan holds them worked out."""
    constants = [found for text in _texts(plan) for found in _CONSTANT.findall(text)]
    compared = {word for operator, text in constants if operator for word in _phrase(text).split()}
    brought = (text for _, text in (*constants, *_CONSTANT.findall(query)))
    return {word for text in brought for word in _phrase(text).split()} - compared


async def _read_by(sources: Sources, query: str) -> tuple[set[str], set[str]]:
    """What the tables and views that the query reads hold, and the words that are the query's own."""
    held: set[str] = set()
    async with stores.database(sources, "reader") as database:
        await database.set_read_only(True)
        # Planning locks what the query reads. Binary results keep it to one statement.
        explained = await database.execute(b"EXPLAIN (VERBOSE, FORMAT JSON) " + query.encode(), binary=True)
        own = _own_words(query, (await explained.fetchall())[0][0])
        named = re.findall(r"\w+", query.lower())
        for relation, name, schema, is_read in await (await database.execute(_RELATIONS, [named])).fetchall():
            held |= {name} if schema == "public" else set()
            if is_read and name in named:
                read = sql.SQL("SELECT to_jsonb(t) FROM {} t LIMIT {}").format(
                    sql.SQL(relation), limits.TABLE_ROWS
                )
                for (row,) in await (await database.execute(read)).fetchall():
                    # The responder's own sessions show its own queries.
                    held.update(row if row.get("usename") in _RESPONDER else _texts(row))
    return set(map(_phrase, held)), own


async def world_made(sources: Sources, query: str, result: dict[str, Any]) -> dict[str, Any] | None:
    """The result with only the text that came from the database. None when that is all of it."""
    try:
        held, own = await _read_by(sources, query)
    except (Problem, RecursionError):
        held, own = set(), set()
    whole = f" {' | '.join(held)} "
    vocabulary = set(whole.split()) - own

    def kept(value: Any) -> Any:
        if isinstance(value, list):
            return [kept(each) for each in value]
        if isinstance(value, dict):
            value = json.dumps(value)
        if not isinstance(value, str):
            return value
        words = (phrase := _phrase(value)).split()
        if not own.issuperset(words) and (phrase in held or f" {phrase} " in whole):
            return value
        # Kept apart, so that the database's words cannot be strung into a sentence.
        return " | ".join(word for word in words if word in vocabulary or word.isdigit()) if words else value

    made = {key: kept(value) for key, value in result.items()}
    return None if made == result else made
