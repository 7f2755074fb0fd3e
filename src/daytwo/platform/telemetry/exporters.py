"""The series that postgres_exporter and a queue exporter would give."""

import contextlib
from collections import defaultdict

from daytwo.platform.stores.stores import DOWN, Stores
from daytwo.platform.telemetry.prometheus import Samples, series

SESSIONS = """SELECT usename, state, count(*), count(*) FILTER (WHERE wait_event_type = 'Lock')
FROM pg_stat_activity WHERE backend_type = 'client backend' AND usename IS NOT NULL GROUP BY 1, 2"""
SLOTS = """SELECT current_setting('max_connections')::int,
current_setting('superuser_reserved_connections')::int + current_setting('reserved_connections')::int"""


async def postgres(stores: Stores) -> Samples:
    if not stores.profile.database_roles:
        return {}
    samples: Samples = defaultdict(float, {series("pg_up"): 0})
    with contextlib.suppress(*DOWN):
        for role, state, count, waiting in await stores.sql(SESSIONS):
            samples[series("pg_stat_activity_count", usename=role, state=state or "")] = count
            samples[series("pg_locks_waiting")] += waiting
        [(most, reserved)] = await stores.sql(SLOTS)
        samples[series("pg_settings_max_connections")] = most
        samples[series("pg_settings_reserved_connections")] = reserved
        samples[series("pg_up")] = 1
    return samples


async def queues(stores: Stores) -> Samples:
    samples: Samples = {}
    for name, streams in stores.profile.streams.items():
        with contextlib.suppress(*DOWN):
            asked = stores.queue.pipeline().xlen(name).xpending(name, streams.group)
            # The second is an error where the group is gone, and both are for a key of another type.
            length, pending = await asked.execute(raise_on_error=False)
            if isinstance(length, int):
                samples[series("queue_depth", queue=name)] = length
            if isinstance(pending, dict):
                samples[series("queue_unacknowledged", queue=name)] = pending["pending"]
    return samples
