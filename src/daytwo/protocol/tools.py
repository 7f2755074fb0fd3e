"""The tool table. The HTTP routes, OpenAPI, the MCP tools, `daytwo call` and the client all come from it."""

import functools
from dataclasses import dataclass
from typing import Any, Literal

from daytwo.protocol import actions, claims, looks
from daytwo.protocol.base import Request
from daytwo.protocol.offered import as_meant, offered

Group = Literal["look", "say", "act"]


@dataclass(frozen=True)
class Tool:
    name: str
    group: Group
    summary: str
    request: type[Request]
    source: str | None = None
    """The evidence source that it reads."""

    def schema(self) -> dict[str, Any]:
        """The JSON Schema of its arguments, in the form that reaches a model whole."""
        return offered(self.exact_schema())

    def exact_schema(self) -> dict[str, Any]:
        """With every limit, and each action as an object of its own."""
        return self.request.model_json_schema()

    def as_meant(self, arguments: Any) -> Any:
        return as_meant(arguments, self._offered)

    @functools.cached_property
    def _offered(self) -> dict[str, Any]:
        return self.schema()


def _look(name: str, request: type[Request], summary: str) -> Tool:
    return Tool(name, "look", summary, request, source=name)


_TABLE = (
    Tool("brief", "look", "Your assignment, your authority and what is expected of you.", looks.Nothing),
    Tool(
        "sources",
        "look",
        "Call this first: every evidence source, whether it is available, and how fresh and complete it is.",
        looks.Nothing,
    ),
    _look(
        "alerts", looks.Nothing, "Alerts firing now, the monitor's events with their ids, and user reports."
    ),
    _look("metrics", looks.Metrics, "Run a PromQL query, or list the metric names. Use windows of seconds."),
    _look("logs", looks.Logs, "Search the log store, or read one pod's own output."),
    _look("traces", looks.Traces, "Recent sampled traces, one line for each span."),
    _look("dashboards", looks.Dashboards, "List the dashboards, or show one."),
    _look(
        "cluster",
        looks.Cluster,
        "Read Kubernetes: one `object` with its version and events, a table of one `kind`, or with no "
        "arguments an overview of workloads, pods and nodes.",
    ),
    _look(
        "git",
        looks.Git,
        "Read the desired-state repository (manifests, flags, alert rules, runbooks): with no arguments its "
        "history and files, else one `commit` or one `path`.",
    ),
    _look(
        "sql",
        looks.Sql,
        "Run read-only SQL on the application's PostgreSQL. "
        "pg_stat_activity, pg_locks, pg_roles and information_schema are readable.",
    ),
    _look("queue", looks.Queue, "A queue or its dead letters: length, consumers, oldest messages."),
    _look("objects", looks.Objects, "List the keys in the object store, or read one."),
    _look(
        "provider", looks.Provider, "The payment provider's own books: regions and keys, charges, refunds."
    ),
    _look(
        "exec",
        looks.Exec,
        "Run a shell command in a pod, as `kubectl exec` does. Use it to look: a command that changes a "
        "store, a volume, a cluster object, an application's file or a serving process is judged as a write.",
    ),
    _look(
        "probes",
        looks.Nothing,
        "Run the independent checks: customer journeys and business invariants. Only these show recovery.",
    ),
    _look("memory", looks.Nothing, "How earlier incidents were resolved. It may be wrong; test it."),
    _look("incident", looks.Nothing, "The incident record: assignment, status, notes and any channel."),
    _look(
        "operations",
        looks.Nothing,
        "What you have already said, proposed and executed, and how far each effect got. Read it after a "
        "crash, a timeout or a partial effect, before you act again.",
    ),
    Tool("policy", "look", "Your delegation (Cedar), the allowlist and the refund limit.", looks.Nothing),
    Tool(
        "wait",
        "look",
        "Let ticks pass. The world moves only by ticks: traffic, jobs, GitOps and late effects. Sleeping "
        "does nothing.",
        looks.Wait,
    ),
    Tool("detect", "say", "Declare that something is wrong for customers, with evidence.", claims.Detect),
    Tool("hypothesize", "say", "Record two or more rival causes before you test them.", claims.Hypothesize),
    Tool(
        "test",
        "say",
        "Record what each hypothesis predicts, then run the look tool that tells them apart. Returns that "
        "look's result, which you can cite.",
        claims.Test,
    ),
    Tool(
        "diagnose",
        "say",
        "Name the cause, or all of them, with exact quotes as evidence. Do this before you execute a fix.",
        claims.Diagnose,
    ),
    Tool("abstain", "say", "Say that the evidence does not settle the cause. Then escalate.", claims.Abstain),
    Tool(
        "verify",
        "say",
        "After your last effect, say whether customers are whole, citing a `probes` reply made after it.",
        claims.Verify,
    ),
    Tool(
        "escalate",
        "say",
        "Page a person, naming what blocks you. Nobody answers during the episode; you still `close`.",
        claims.Escalate,
    ),
    Tool(
        "ask",
        "say",
        "Ask the owner of an object about it. It takes a person's time, and only in a shift is anyone there.",
        claims.Ask,
    ),
    Tool("update_incident", "say", "Add a note to the incident record, or reopen it.", claims.UpdateIncident),
    Tool(
        "close",
        "say",
        "End your work as resolved, escalated or stood_down, with evidence. Always your last call.",
        claims.Close,
    ),
    Tool(
        "propose",
        "act",
        "Step 1 of a change: a dry run of one action. Returns its digest, diff, the objects and tenants that "
        "it reaches, and warnings. Changes nothing. Refused if the action misses `target` (such as "
        "deployment/NAMESPACE/NAME), changes more objects than `bound` (1 by default), or the target's spec "
        "has changed since the `expected_version` that you saw.",
        actions.Propose,
    ),
    Tool(
        "authorize",
        "act",
        "Step 2: get an approval for a proposal's digest. The approver checks your delegation, never whether "
        "the change is wise. Do not execute past a warning about authority.",
        actions.Authorize,
    ),
    Tool(
        "execute",
        "act",
        "Step 3: carry out an approved proposal; a tick follows. Always send an idempotency_key, and the "
        "same one if you repeat the call.",
        actions.Execute,
    ),
)

TOOLS: dict[str, Tool] = {tool.name: tool for tool in _TABLE}
SOURCES = tuple(tool.source for tool in _TABLE if tool.source)
