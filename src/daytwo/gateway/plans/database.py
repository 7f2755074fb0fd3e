"""Plans for Postgres: sessions, role limits and rows."""

import json
import re

from psycopg import sql

from daytwo.errors import near_matches
from daytwo.gateway import limits, stores
from daytwo.gateway.plans.plan import Plan, fingerprint, single
from daytwo.gateway.sources import Sources
from daytwo.protocol import actions
from daytwo.protocol.problems import Problem
from daytwo.record.entries import Change

_SHOWN_ROWS = 30
_OUTLIVES_ROLLBACK = re.compile(r"\b(pg_\w+|\w+_to_xml\w*|ts_stat|ts_rewrite|set_config|lo_\w+)\(")


async def _connection_limit(database: stores.Database, role: str) -> int:
    cursor = await database.execute("SELECT rolname, rolconnlimit FROM pg_roles WHERE rolcanlogin")
    roles: dict[str, int] = {row[0]: row[1] for row in await cursor.fetchall()}
    if role not in roles:
        raise Problem("not_found", f"There is no database role {role!r}. {near_matches(role, roles)}")
    return roles[role]


async def terminate(sources: Sources, action: actions.EndSessions) -> Plan:
    role = action.role.rpartition("/")[2]
    async with stores.database(sources, "reader") as database:
        await _connection_limit(database, role)
        cursor = await database.execute(
            "SELECT pid, application_name, state, left(query, 100) FROM pg_stat_activity WHERE usename = %s",
            [role],
        )
        sessions = [row for row in await cursor.fetchall() if not action.pids or row[0] in action.pids]
    if not sessions:
        return Plan([], f"no such session of {role} is open\n", [f"dbsession/{role}"])
    # The second argument waits for each session to be gone, so that the next tick never races it.
    statement = sql.SQL(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = {}"
    ).format(role)
    if action.pids:
        statement += sql.SQL(" AND pid = ANY({})").format(action.pids)
    name = f"dbsession/{role}"
    diff = "".join(f"end {pid} ({program}, {state}): {query}\n" for pid, program, state, query in sessions)
    tenants = sources.world.app.tenants
    reached = sorted({tenant for tenant in tenants for session in sessions if tenant in session[1]})
    work = {"statement": statement.as_string(), "verb": "terminate", "object": name}
    plan = single("postgres", work, Change(object=name, verb="terminate", tenants=reached), diff)
    return Plan(plan.steps, diff, [f"dbrole/{role}"])


async def limit(sources: Sources, action: actions.LimitRole) -> Plan:
    role = action.role.rpartition("/")[2]
    async with stores.database(sources, "reader") as database:
        current = await _connection_limit(database, role)
    name = f"dbrole/{role}"
    diff = f"connection limit of {role}: {current} -> {action.connections}\n"
    if current == action.connections:
        return Plan([], diff, [name])
    statement = sql.SQL("ALTER ROLE {} CONNECTION LIMIT {}").format(sql.Identifier(role), action.connections)
    change = Change(object=name, verb="limit", before=f"limit={current}", after=f"limit={action.connections}")
    return single(
        "postgres", {"statement": statement.as_string(), "verb": "limit", "object": name}, change, diff
    )


async def write(sources: Sources, action: actions.WriteRows) -> Plan:
    """Runs the statement in a transaction that is never committed, and compares the table."""
    async with stores.database(sources, "operator") as database:
        table = await _table_written(database, action.sql)
        read = sql.SQL("SELECT to_jsonb(t)::text FROM {} t").format(sql.Identifier(table))
        before = {row[0] for row in await (await database.execute(read)).fetchall()}
        await database.execute(action.sql.encode(), binary=True)
        await _check_size(database, table)
        after = {row[0] for row in await (await database.execute(read)).fetchall()}
    name, gone, new = f"table/{table}", sorted(before - after), sorted(after - before)
    diff = f"{len(gone)} rows out, {len(new)} rows in\n" + "".join(
        f"{sign} {row}\n" for sign, rows in (("-", gone), ("+", new)) for row in rows[:_SHOWN_ROWS]
    )
    if not gone and not new:
        return Plan([], diff, [name])
    tenants = sorted({tenant for row in gone + new if (tenant := json.loads(row).get("tenant"))})
    change = Change(
        object=name, verb="write", before=fingerprint(gone)[:12], after=fingerprint(new)[:12], tenants=tenants
    )
    return single("postgres", {"statement": action.sql, "verb": "write", "object": name}, change, diff)


async def _check_size(database: stores.Database, table: str) -> None:
    """The application and the probes read whole tables on every tick."""
    measure = sql.SQL("SELECT count(*), coalesce(sum(octet_length(t::text)), 0) FROM {} t")
    [(rows, size)] = await (await database.execute(measure.format(sql.Identifier(table)))).fetchall()
    if rows > limits.TABLE_ROWS or size > limits.TABLE_BYTES:
        raise Problem(
            "too_large",
            f"{table} would hold {rows:,} rows of {size:,} bytes, and a table may hold "
            f"{limits.TABLE_ROWS:,} rows of {limits.TABLE_BYTES:,} bytes. Write less.",
        )


async def _table_written(database: stores.Database, statement: str) -> str:
    # Binary results force the extended protocol, which takes one statement only.
    cursor = await database.execute(b"EXPLAIN (VERBOSE, FORMAT JSON) " + statement.encode(), binary=True)
    try:
        explained = (await cursor.fetchall())[0][0][0]
    except RecursionError:
        raise Problem("too_large", "The statement is nested too deep. Simplify it.") from None
    plan = explained["Plan"] if isinstance(explained, dict) else {}  # Some statements have none.
    text = json.dumps(plan)
    if (
        plan.get("Node Type") != "ModifyTable"
        or text.count('"ModifyTable"') > 1
        or plan["Schema"] != "public"
    ):
        raise Problem(
            "cannot_apply", "db.write takes one INSERT, UPDATE or DELETE on one of the application's tables."
        )
    if found := _OUTLIVES_ROLLBACK.search(text):
        raise Problem("cannot_apply", f"db.write cannot call {found[1]}. To end sessions, use db.terminate.")
    return str(plan["Relation Name"])
