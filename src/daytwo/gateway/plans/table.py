"""The planner for each type of action."""

from collections.abc import Awaitable, Callable
from typing import Any

from daytwo.gateway.plans import cache, cluster, database, outside, queue, repository, schema
from daytwo.gateway.plans.plan import Plan
from daytwo.gateway.sources import Sources

PLANNERS: dict[str, Callable[[Sources, Any], Awaitable[Plan]]] = {
    "git.revert": repository.revert,
    "git.commit": repository.commit,
    "flag.set": repository.set_flag,
    "k8s.patch": cluster.patch,
    "k8s.apply": cluster.apply,
    "k8s.delete": cluster.delete,
    "k8s.scale": cluster.scale,
    "k8s.restart": cluster.restart,
    "k8s.undo": cluster.undo,
    "rollout.steer": cluster.steer,
    "db.terminate": database.terminate,
    "db.limit": database.limit,
    "db.write": database.write,
    "db.index": schema.index,
    "db.sequence": schema.sequence,
    "cache.delete": cache.delete,
    "queue.dead_letter": queue.dead_letter,
    "queue.redrive": queue.redrive,
    "queue.publish": queue.publish,
    "queue.purge": queue.purge,
    "identity.renew": cluster.renew_token,
    "identity.rotate": outside.rotate,
    "identity.revoke": outside.revoke,
    "payments.refund": outside.refund,
    "node.set": cluster.move_nodes,
    "breaker.reset": cluster.reset_breaker,
    "alert.silence": outside.silence,
}
