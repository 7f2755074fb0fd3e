"""Reads each source of the world's state, with the harness's own credentials."""

import asyncio
import contextlib
import itertools
import time
from collections import Counter
from collections.abc import Iterable, Mapping

import psycopg
from psycopg import sql

from daytwo.platform.access import AUDIT_STREAM
from daytwo.platform.app import Payments
from daytwo.platform.delivery import desired
from daytwo.platform.kube.client import Kube
from daytwo.platform.kube.refs import Ref
from daytwo.platform.kube.system import DNS_OBJECTS
from daytwo.platform.profile import Profile
from daytwo.platform.programs.specs import minio
from daytwo.platform.stores import schema
from daytwo.platform.stores.room import MOST_READ
from daytwo.platform.stores.stores import DOWN, Stores
from daytwo.platform.witness.fields import laid_out
from daytwo.platform.yaml_files import ManifestError
from daytwo.record.state import Edit, Fields, State

KINDS = (*desired.SYNCED_KINDS, "application", "node", "secret", "role", "rolebinding")
KEYSPACE = "keyspace/valkey"
_EXPIRES = " until "
_ROLES = """SELECT rolname, jsonb_strip_nulls(jsonb_build_object(
    'connection_limit', rolconnlimit, 'login', nullif(rolcanlogin, true),
    'inherits', nullif(rolinherit, true), 'creates_roles', nullif(rolcreaterole, false),
    'password', left(md5(rolpassword), 12), 'valid_until', rolvaliduntil,
    'member_of', (SELECT array_agg(DISTINCT roleid::regrole::text) FROM pg_auth_members
        WHERE member = r.oid AND (inherit_option OR set_option))
)), ARRAY(SELECT unnest(setconfig) FROM pg_db_role_setting WHERE setrole = r.oid ORDER BY setdatabase)
FROM pg_authid r WHERE rolname !~ '^pg_'"""
_TABLES = """SELECT c.relname, array_agg(a.attname::text) FILTER (WHERE a.attname IS NOT NULL),
    EXISTS (SELECT FROM pg_locks WHERE relation = c.oid AND mode = 'AccessExclusiveLock')
FROM pg_class c LEFT JOIN pg_index i ON i.indrelid = c.oid AND i.indisprimary
LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = ANY (i.indkey)
WHERE c.relkind = 'r' AND c.relnamespace = 'public'::regnamespace GROUP BY c.oid, c.relname"""


def joined(states: Iterable[State]) -> State:
    whole = State()
    for state in states:
        whole = State(
            live=whole.live | state.live,
            git=whole.git | state.git,
            files=whole.files | state.files,
            unread=whole.unread + state.unread,
        )
    return whole


async def cluster(profile: Profile, kube: Kube, only: Iterable[Ref] | None = None) -> State:
    if only is None:
        objects = [obj for listed in await asyncio.gather(*map(kube.list, KINDS)) for obj in listed]
    else:
        found = await asyncio.gather(*(kube.find(ref) for ref in only if ref.kind in KINDS))
        objects = list(filter(None, found))
    ours = (
        obj for obj in objects if (ref := Ref.of(obj)) in DNS_OBJECTS or not ref.namespace.startswith("kube-")
    )
    return State(live={name: fields for obj in ours for name, fields in laid_out(obj, profile.flags).items()})


def defined_in(profile: Profile, files: Mapping[str, str]) -> dict[str, dict[str, Fields]]:
    """By file: the objects and flags that it asks for."""
    by_file: dict[str, dict[str, Fields]] = {}
    for path, text in files.items():
        # A file that cannot be synced may be the incident itself. It defines nothing.
        with contextlib.suppress(ManifestError):
            for manifest in desired.manifests(profile, {path: text}).values():
                by_file.setdefault(path, {}).update(laid_out(manifest, profile.flags))
    return by_file


def repository(profile: Profile, files: Mapping[str, str]) -> State:
    by_file = defined_in(profile, files)
    others = {f"file/{path}": {"text": text} for path, text in files.items() if path not in by_file}
    return State(git={name: each for defined in by_file.values() for name, each in defined.items()} | others)


async def _connect(stores: Stores) -> schema.Connection:
    return await psycopg.AsyncConnection.connect(
        stores.dsn("admin"),
        autocommit=True,
        application_name="postgres-exporter",
        options="-c lock_timeout=1s",
    )


async def database(stores: Stores) -> State:
    if not stores.profile.database_roles:
        return State()
    live: dict[str, Fields] = {}
    unread = []
    try:
        async with await _connect(stores) as connection:
            for role, attributes, settings in await (await connection.execute(_ROLES)).fetchall():
                live[f"dbrole/{role}"] = attributes | dict(
                    f"settings.{each}".split("=", 1) for each in settings
                )
            for table, key, locked in await (await connection.execute(_TABLES)).fetchall():
                if locked:
                    unread.append(f"table/{table}")
                    continue
                read = sql.SQL("SELECT to_jsonb(t) FROM {} t").format(sql.Identifier(table))
                live[f"table/{table}"] = {
                    f"{','.join(str(row[column]) for column in key or row)}.{column}": value
                    for (row,) in await (await connection.execute(read)).fetchall()
                    for column, value in row.items()
                    if value is not None
                }
    except DOWN:
        return State(unread=["table/*", "dbrole/*"])
    return State(live=live, unread=unread)


async def indexes_and_sequences(stores: Stores) -> State:
    """Apart from the rows, since a sequence that moves on for a new row is no change of its own."""
    if not stores.profile.database_roles:
        return State()
    try:
        async with await _connect(stores) as connection:
            found = {
                "index": await schema.indexes(connection),
                "sequence": await schema.sequences(connection),
            }
    except DOWN:
        return State(unread=["index/*", "sequence/*"])
    return State(live={f"{kind}/{name}": each for kind in found for name, each in found[kind].items()})


async def queues(stores: Stores) -> State:
    """A message is known by its body, since each move gives it a new id."""
    try:
        held = {name: await stores.messages(name) for name in stores.profile.streams}
    except DOWN:
        return State(unread=["queue/*"])
    return State(
        live={f"queue/{name}": dict(Counter(body or " " for body in bodies)) for name, bodies in held.items()}
    )


async def keyspace(stores: Stores) -> State:
    """All that Valkey holds but the queues' messages: its keys, and how far each group has got."""
    if not (streams := stores.profile.streams):
        return State()
    client, live = stores.queue, {f"cache/{name}": Fields() for name in stores.profile.caches}
    try:
        # As bytes, since a name that is no text could not be asked for again.
        names = sorted(
            {*await client.execute_command("KEYS", "*", NEVER_DECODE=True)} - {AUDIT_STREAM.encode()}
        )
        names = [*(name.encode() for name in streams), *names[:MOST_READ]]
        asked = client.pipeline(transaction=False)
        for name in names:
            asked.type(name).pexpiretime(name).execute_command("DEBUG", "DIGEST-VALUE", name)
        answers, keys = iter(await asked.execute()), Fields()
        for name in (each.decode(errors="backslashreplace") or " " for each in names):
            kind, expires_ms, (digest,) = itertools.islice(answers, 3)
            is_queue = name in streams and kind == "stream"
            if kind != "none":
                held = live[f"cache/{cache}"] if (cache := stores.profile.cache_of(name)) else keys
                held[name] = kind if is_queue else f"{kind} {str(digest)[:12]}"
                held[name] += f"{_EXPIRES}{expires_ms}" if expires_ms > 0 else ""
            for group in await client.xinfo_groups(name) if is_queue else []:
                progress = {"delivered": group["last-delivered-id"], "pending": group["pending"]}
                live[f"consumergroup/{name}:{group['name']}"] = progress
        if more := max(0, await client.dbsize() - MOST_READ):
            keys["(more keys)"] = more
    except DOWN:
        return State(unread=["keyspace/*", "cache/*", "consumergroup/*"])
    return State(live=live | {KEYSPACE: keys})


def has_expired(key: object) -> bool:
    _, expires, at_ms = str(key).partition(_EXPIRES)
    return bool(expires) and int(at_ms) <= time.time() * 1000


async def bucket(stores: Stores, earlier: State) -> State:
    if not stores.profile.bucket:
        return State()
    name = f"bucket/{stores.profile.bucket}"
    try:
        return State(live={name: await stores.objects()})
    except DOWN:
        if not stores.is_running(minio.SPEC):
            return State(unread=[name])
    # One name that is no path spoils the whole list.
    mark = {"(objects that cannot be listed)": hash(stores.bucket_mark())}
    return State(live={name: earlier.live.get(name, {}) | mark})


async def with_contents(stores: Stores, state: State, edits: Iterable[Edit]) -> State:
    """The state holds only each object's ETag. In this one, the bucket holds the text of those edited."""
    name, texts = f"bucket/{stores.profile.bucket}", Fields()
    for key in [each.field for each in edits if each.object == name and each.after][:MOST_READ]:
        with contextlib.suppress(*DOWN, FileNotFoundError, ValueError):
            texts[key] = await stores.beginning_of(key)
    return state.model_copy(update={"live": state.live | {name: texts}})


def payments(provider: Payments | None) -> State:
    if provider is None:
        return State()
    books, refunded = provider.books(), Counter[str]()
    for refund in books["refunds"]:
        refunded[refund["charge"]] += refund["amount_cents"] * (refund["status"] != "failed")
    keys = {f"key/{key['id']}": {"scopes": key["scopes"], "revoked": key["revoked"]} for key in books["keys"]}
    charges = {f"charge/{each['id']}": {"refunded_cents": refunded[each["id"]]} for each in books["charges"]}
    return State(live=keys | charges)
