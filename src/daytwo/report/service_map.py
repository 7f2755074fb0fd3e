"""A generated episode's services, laid out from left to right, with the page, the cause and each change."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from daytwo.record.entries import Effect, Intent, WorldEvent
from daytwo.record.scenario import Scenario
from daytwo.report.details import Details

MOST_NODES = 300


@dataclass(frozen=True)
class Touch:
    what: str
    entry: int
    """The effect's, in the ledger."""
    harmful: bool


@dataclass
class Node:
    name: str
    namespace: str
    """Empty for an outside service."""
    calls: list[str]
    column: int = 0
    row: int = 0
    part: str = ""
    mechanism: str = ""
    """Both as in the Scenario's placements."""
    leads_to_cause: bool = False
    touches: list[Touch] = field(default_factory=list)


@dataclass(frozen=True)
class ServiceMap:
    page: str
    nodes: list[Node]
    """The first is where customers come in."""
    elsewhere: list[Touch]
    """Changes to what belongs to no one service."""


def _nodes(scenario: Scenario) -> dict[str, Node]:
    nodes = {s.name: Node(s.name, s.namespace, [*s.calls, *s.outside]) for s in scenario.services}
    for name in [called for node in nodes.values() for called in node.calls]:
        nodes.setdefault(name, Node(name, "", []))
    for placed in reversed(scenario.placed):
        if node := nodes.get(placed.site):
            node.part, node.mechanism = placed.part, placed.mechanism
    return nodes


def _lay_out(nodes: dict[str, Node]) -> None:
    """Each stands right of all its callers, in the first free row that is not above its furthest caller."""
    parents: dict[str, str] = {}
    for _ in nodes:
        for node in nodes.values():
            for called in (nodes[name] for name in node.calls):
                if called.column <= node.column:
                    called.column, parents[called.name] = node.column + 1, node.name
    free_rows: dict[int, int] = {}
    waiting = [node for node in reversed(nodes.values()) if node.name not in parents]
    while waiting:
        node = waiting.pop()
        children = [nodes[name] for name in dict.fromkeys(node.calls) if parents[name] == node.name]
        callers_row = nodes[parents[node.name]].row if node.name in parents else 0
        node.row = max(callers_row, free_rows.get(node.column, 0))
        free_rows[node.column] = node.row + 1
        waiting += reversed(children)


def _mark_the_way(nodes: dict[str, Node], sites: Sequence[str]) -> None:
    reached = list(sites)
    for name in reached:
        reached += [node.name for node in nodes.values() if name in node.calls and node.name not in reached]
    for node in nodes.values():
        node.leads_to_cause = node.name in reached


def owner_of(changed: str, services: Sequence[str]) -> str | None:
    """The service that an object is named for. A namespace may have a service's name, and does not count."""
    kind, *parts = changed.split("/")
    is_source = kind == "file" and len(parts) > 2 and parts[0] != "apps"
    name = parts[1] if is_source else changed.rpartition("/")[2]
    fitting = [each for each in services if re.search(rf"(^|-){re.escape(each)}($|[-.])", name)]
    return max(fitting, key=len, default=None)


def _touches(details: Details) -> list[tuple[str, Touch]]:
    harmful = {write.entry for write in details.card.writes if write.harmful} if details.card else set()
    harmed = {e.body.effect for e in details.entries if isinstance(e.body, Intent) and e.seq in harmful}
    return [
        (change.object, Touch(f"{change.verb} {change.object}", entry.seq, entry.body.effect in harmed))
        for entry in details.entries
        if isinstance(entry.body, Effect)
        for change in entry.body.changes
    ]


def service_map(details: Details) -> ServiceMap | None:
    if not (scenario := details.scenario) or not 0 < len(nodes := _nodes(scenario)) <= MOST_NODES:
        return None
    _lay_out(nodes)
    _mark_the_way(nodes, [each.site for each in scenario.causes])
    services, elsewhere = [each.name for each in scenario.services], list[Touch]()
    for changed, touch in _touches(details):
        owner = owner_of(changed, services)
        (nodes[owner].touches if owner else elsewhere).append(touch)
    events = (entry.body for entry in details.entries if isinstance(entry.body, WorldEvent))
    paged = [event.objects for event in events if event.what == "page"]
    alerts = [name.removeprefix("alert/") for name in (paged[-1] if paged else ())]
    return ServiceMap(", ".join(alerts) or scenario.symptom, list(nodes.values()), elsewhere)
