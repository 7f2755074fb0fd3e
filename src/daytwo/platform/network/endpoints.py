"""Which containers a Service's port leads to, and which of them a caller may reach."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from daytwo.platform.kube.refs import Object
from daytwo.platform.network.addresses import ServedPort
from daytwo.platform.network.links import Rule
from daytwo.platform.network.policies import Party, allowed, port_named
from daytwo.platform.node.container import Container, Sandbox


@dataclass(frozen=True)
class Endpoint:
    container: Container
    port: ServedPort

    def admits(self, policies: list[Object], caller: Party) -> bool:
        return allowed(policies, caller, party(self.container.sandbox), self.port)


def party(sandbox: Sandbox) -> Party:
    return Party(sandbox.ip, sandbox.pod)


def ports_of(service: Object) -> Iterator[ServedPort]:
    return ((port["protocol"], port["port"]) for port in service["spec"].get("ports", []))


def behind(service: Object, port: ServedPort, sandboxes: Iterable[Sandbox]) -> list[Endpoint]:
    """The ready pods that it selects, where something listens on the port that it targets."""
    spec, found = service["spec"], []
    entry = next((each for each in spec.get("ports", []) if (each["protocol"], each["port"]) == port), None)
    if entry is None or not spec.get("selector"):
        return []
    for sandbox in sandboxes:
        is_selected = spec["selector"].items() <= sandbox.labels.items()
        if is_selected and sandbox.ref.namespace == service["metadata"]["namespace"]:
            target = (port[0], port_named(sandbox.pod, entry["targetPort"]) or 0)
            container = sandbox.listening_on(target)
            if container and (sandbox.ready or spec.get("publishNotReadyAddresses")):
                found.append(Endpoint(container, target))
    return found


def rules_for(destination: str, port: ServedPort, may: dict[str, bool]) -> set[Rule]:
    """`may` says it by pod address. The rules name those that may, or those that may not: the fewer."""
    is_closed = 2 * sum(may.values()) < len(may)
    rules = {Rule(source, destination, port, allows) for source, allows in may.items() if allows == is_closed}
    return rules | ({Rule("", destination, port, allows=False)} if is_closed else set())
