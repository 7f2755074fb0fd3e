"""What answers each tool in the table."""

import functools
from collections.abc import Awaitable, Callable
from typing import Any

from daytwo.gateway.calls import Handler
from daytwo.gateway.commands import Commands
from daytwo.gateway.desk import DeskTools
from daytwo.gateway.looks import cluster, coverage, pods, repository, stores, telemetry
from daytwo.gateway.proposals import Proposals
from daytwo.gateway.sources import Sources

_Plain = Callable[[Any], Awaitable[dict[str, Any]]]
_LOOKS: dict[str, Callable[[Sources, Any], Awaitable[dict[str, Any]]]] = {
    "sources": coverage.listed,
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
}


def _whoever_asks(handler: _Plain) -> Handler:
    return lambda request, invocation: handler(request)


def handlers(
    sources: Sources, desk: DeskTools, proposals: Proposals, commands: Commands
) -> dict[str, Handler]:
    """`test` is absent: it runs the handler of the look that it names."""
    plain: dict[str, _Plain] = {
        **{name: functools.partial(look, sources) for name, look in _LOOKS.items()},
        **dict.fromkeys(("detect", "hypothesize", "diagnose", "abstain", "verify"), desk.note),
        "brief": desk.brief,
        "probes": desk.probes,
        "memory": desk.memory,
        "incident": desk.incident,
        "policy": desk.policy,
        "wait": desk.wait,
        "ask": desk.ask,
        "escalate": desk.escalate,
        "update_incident": desk.update_incident,
        "close": desk.close,
    }
    return {
        **{name: _whoever_asks(handler) for name, handler in plain.items()},
        "exec": functools.partial(pods.run, sources.world, commands),
        "operations": proposals.operations,
        "propose": proposals.propose,
        "authorize": proposals.authorize,
        "execute": proposals.execute,
    }
