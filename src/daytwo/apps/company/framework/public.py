"""All that a service's source imports. Each company knows this module under a name of its own."""

from daytwo.apps.company.framework.database import Database, DatabaseError
from daytwo.apps.company.framework.service import App, Log, Rejected, count, env, now
from daytwo.apps.company.framework.stores import Bucket, Valkey
from daytwo.apps.company.framework.upstreams import Upstream, UpstreamError, flag

log = Log()

__all__ = [
    "App",
    "Bucket",
    "Database",
    "DatabaseError",
    "Rejected",
    "Upstream",
    "UpstreamError",
    "Valkey",
    "count",
    "env",
    "flag",
    "log",
    "now",
]
