"""Decides what NetworkPolicies allow."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from ipaddress import ip_address

from daytwo import cidrs
from daytwo.label_selectors import selects
from daytwo.platform.kube.refs import Object
from daytwo.platform.network.addresses import ServedPort

NAME_LABEL = "kubernetes.io/metadata.name"


@dataclass(frozen=True)
class Party:
    """One end of a connection."""

    address: str
    pod: Object | None = None
    """None beyond the cluster."""


def port_named(pod: Object | None, name: int | str) -> int | None:
    if isinstance(name, int) or pod is None:
        return name if isinstance(name, int) else None
    containers = (*pod["spec"]["containers"], *pod["spec"].get("initContainers", []))
    ports = (port for container in containers for port in container.get("ports", []))
    return next((port["containerPort"] for port in ports if port.get("name") == name), None)


def allowed(policies: Iterable[Object], source: Party, target: Party, port: ServedPort) -> bool:
    if source.address == target.address:
        return True
    sides = ((source, "Egress", "egress", "to", target), (target, "Ingress", "ingress", "from", source))
    for own, direction, rules, peers, other in sides:
        binding = [
            each for each in policies if direction in each["spec"]["policyTypes"] and _binds(each, own)
        ]
        if binding and not any(
            _covers(rule.get("ports"), target, port) and _names(rule.get(peers), policy, other)
            for policy in binding
            for rule in policy["spec"].get(rules) or []
        ):
            return False
    return True


def _labels(pod: Object) -> Mapping[str, str]:
    return pod["metadata"].get("labels") or {}


def _binds(policy: Object, party: Party) -> bool:
    return (
        party.pod is not None
        and party.pod["metadata"]["namespace"] == policy["metadata"]["namespace"]
        and selects(policy["spec"].get("podSelector", {}), _labels(party.pod))
    )


def _covers(ports: list[Object] | None, target: Party, port: ServedPort) -> bool:
    def holds(entry: Object) -> bool:
        first = port_named(target.pod, entry.get("port", port[1]))
        return (
            entry["protocol"] == port[0]
            and first is not None
            and first <= port[1] <= entry.get("endPort", first)
        )

    return not ports or any(map(holds, ports))


def _names(peers: list[Object] | None, policy: Object, party: Party) -> bool:
    return not peers or any(_is(peer, policy["metadata"]["namespace"], party) for peer in peers)


def _is(peer: Object, home: str, party: Party) -> bool:
    if block := peer.get("ipBlock"):
        address = ip_address(party.address)
        inside = [address in cidrs.network(each) for each in (block["cidr"], *block.get("except", []))]
        return inside[0] and not any(inside[1:])
    if party.pod is None:
        return False
    namespace = party.pod["metadata"]["namespace"]
    chosen = peer.get("namespaceSelector", {"matchLabels": {NAME_LABEL: home}})
    return selects(chosen, {NAME_LABEL: namespace}) and selects(
        peer.get("podSelector", {}), _labels(party.pod)
    )
