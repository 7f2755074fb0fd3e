"""Plans for indexes and sequences. Each is one call of a procedure in platform/stores/upkeep.sql."""

from collections.abc import Collection

from psycopg import sql

from daytwo.errors import near_matches
from daytwo.gateway import limits, stores
from daytwo.gateway.plans.plan import Plan, Step, fingerprint
from daytwo.gateway.sources import Sources
from daytwo.platform.stores import schema
from daytwo.protocol import actions
from daytwo.protocol.problems import Problem
from daytwo.record.entries import Change

_COLUMNS = """SELECT relname, array_agg(attname::text) FROM pg_class JOIN pg_attribute ON attrelid = oid
WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace AND attnum > 0 AND NOT attisdropped
GROUP BY 1"""
_LONGEST_NAME = 63


def _known(kind: str, given: str, names: Collection[str]) -> str:
    if (name := given.removeprefix(f"{kind}/").removeprefix("public.")) not in names:
        raise Problem("not_found", f"There is no {kind} {given!r}. {near_matches(name, names)}")
    return name


async def _tried(database: stores.Database, change: Change, procedure: str, *arguments: object) -> Step:
    """Postgres has its say in a transaction that is never committed."""
    call = sql.SQL("CALL {}({})").format(
        sql.Identifier("upkeep", procedure), sql.SQL(", ").join(map(sql.Literal, arguments))
    )
    statement = call.as_string(database)
    await database.execute(statement.encode(), binary=True)
    return Step("postgres", {"statement": statement, "verb": change.verb, "object": change.object}, [change])


def _index_name(table: str, columns: list[str], taken: Collection[str]) -> str:
    name = "_".join((table, *columns, "idx"))
    if len(name) > _LONGEST_NAME or name in taken:
        return f"{name[: _LONGEST_NAME - 13]}_{fingerprint([table, columns])[:8]}_idx"
    return name


async def index(sources: Sources, action: actions.Index) -> Plan:
    async with stores.database(sources, "operator") as database:
        tables: dict[str, list[str]] = dict(await (await database.execute(_COLUMNS)).fetchall())
        table = _known("table", action.table, tables)
        columns = [_known("column", each, tables[table]) for each in action.columns]
        every = await schema.indexes(database)
        own = {name: each["columns"] for name, each in every.items() if each["table"] == table}
        same = next((name for name in reversed(own) if own[name] == columns), None)
        on, aliases = f"{table} ({', '.join(columns)})", [f"table/{table}"]
        if action.drop != bool(same):
            return Plan([], f"{on} has {f'the index {same}' if same else 'no plain index'}\n", aliases)
        if same:
            step = await _tried(database, Change(object=f"index/{same}", verb="delete"), "drop_index", same)
            return Plan([step], f"- index {same} on {on}\n", aliases)
        if len(own) >= limits.TABLE_INDEXES:
            raise Problem(
                "too_large", f"A table may have {limits.TABLE_INDEXES} plain indexes. Drop one first."
            )
        name = _index_name(table, columns, every)
        change = Change(object=f"index/{name}", verb="create")
        step = await _tried(database, change, "create_index", name, table, columns)
    return Plan([step], f"+ index {name} on {on}\n", aliases)


async def sequence(sources: Sources, action: actions.AlterSequence) -> Plan:
    if not action.widen and action.restart is None:
        raise Problem("invalid_arguments", "db.sequence needs `widen`, `restart` or both.")
    async with stores.database(sources, "operator") as database:
        every = await schema.sequences(database)
        name = _known("sequence", action.object, every)
        # Its next number moves on with each order, and so is no part of its version.
        version = fingerprint(every[name] | {"next": None})[:12]
        change = Change(object=f"sequence/{name}", verb="update", before=version)
        step = await _tried(database, change, "alter_sequence", name, action.widen, action.restart)
        was, now = every[name], (await schema.sequences(database))[name]
    diff = "".join(
        f"{field} of {name}: {was[field]} -> {now[field]}\n" for field in was if was[field] != now[field]
    )
    return Plan([step] if diff else [], diff, [change.object])
