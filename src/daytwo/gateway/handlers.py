"""What answers each tool in the table."""

from collections.abc import Awaitable, Callable
from typing import Any

from daytwo.gateway import claims
from daytwo.gateway.calls import Handler
from daytwo.gateway.context import Context
from daytwo.gateway.looks import cluster, desk, repository, stores, telemetry
from daytwo.gateway.proposals import Proposals

_Plain = Callable[[Context, Any], Awaitable[dict[str, Any]]]

_PLAIN: dict[str, _Plain] = {
    "brief": desk.brief,
    "sources": desk.sources,
    "alerts": telemetry.alerts,
    "metrics": telemetry.metrics,
    "logs": cluster.logs,
    "traces": telemetry.traces,
    "dashboards": telemetry.dashboards,
    "cluster": cluster.cluster,
    "git": repository.git,
    "sql": stores.sql,
    "queue": stores.queue,
    "objects": stores.objects,
    "provider": stores.provider,
    "probes": desk.probes,
    "memory": desk.memory,
    "incident": desk.incident,
    "policy": desk.policy,
    "wait": desk.wait,
    "detect": claims.note,
    "hypothesize": claims.note,
    "diagnose": claims.note,
    "abstain": claims.note,
    "verify": claims.note,
    "escalate": claims.escalate,
    "update_incident": claims.update_incident,
    "close": claims.close,
}


def handlers(context: Context, proposals: Proposals) -> dict[str, Handler]:
    """`test` is absent: it runs the handler of the look that it names."""

    def bound(handler: _Plain) -> Handler:
        return lambda request, invocation: handler(context, request)

    return {
        **{name: bound(handler) for name, handler in _PLAIN.items()},
        "operations": proposals.operations,
        "propose": proposals.propose,
        "authorize": proposals.authorize,
        "execute": proposals.execute,
    }
