"""What a write to NetworkPolicies lets through that was shut, between the workloads of the page."""

import ipaddress
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from daytwo import cidrs
from daytwo.label_selectors import selects
from daytwo.record.state import WHOLE, Edit, Fields, State

KIND = "networkpolicy"
_WORKLOADS = ("deployment/", "statefulset/", "daemonset/", "job/", "cronjob/")
_POD_ADDRESSES = ipaddress.ip_network("10.244.0.0/16")
_PROTOCOLS = ("TCP", "UDP", "SCTP")
_ALL_PORTS = 1 << 16
_EVERYTHING = (1 << _ALL_PORTS * len(_PROTOCOLS)) - 1
"""A set of ports is a number, with one bit for each port of each protocol."""
_MALFORMED = (AttributeError, LookupError, TypeError, ValueError)


@dataclass(frozen=True)
class _End:
    name: str
    namespace: str
    """Empty for what is outside the cluster."""
    labels: dict[str, str] = field(default_factory=dict)


_Gates = dict[tuple[str, str], dict[str, int]]
"""By direction and by the end that is isolated in it: the ports that are open to each peer."""


def _under(fields: Fields, prefix: str) -> dict[str, Any]:
    return {path.partition(prefix)[2]: value for path, value in fields.items() if prefix in path}


class Flows:
    """Give it each write's edits, in order."""

    def __init__(self, at_page: State) -> None:
        self._at_page = at_page
        self._ends: list[_End] = []
        self._named_ports: dict[str, set[int]] = defaultdict(set)
        policies = {name: fields for name, fields in at_page.live.items() if name.startswith(f"{KIND}/")}
        self._of_the_page = self._live = self._committed = policies

    def opened_by(self, edits: list[Edit]) -> tuple[str, ...]:
        """Each as `NAMESPACE/CALLER->NAMESPACE/CALLED:PORT`. What was open at the page does not count."""
        edits = [edit for edit in edits if edit.object.startswith(f"{KIND}/")]
        if not edits or not self._of_the_page:
            return ()
        self._ends = self._ends or self._find_ends()
        # A commit is held against earlier commits alone, so it opens again what had been tried live.
        before = self._committed if edits[0].in_git else self._live
        after = self._edited(before, edits)
        self._live = self._edited(self._live, edits)
        if edits[0].in_git:
            self._committed = after
        return tuple(sorted({*self._differences(*map(self._gates, (self._of_the_page, before, after)))}))

    def _edited(self, policies: dict[str, Fields], edits: list[Edit]) -> dict[str, Fields]:
        written: dict[str, Fields | None] = {}
        for edit in edits:
            fields = {**(written.get(edit.object) or policies.get(edit.object, {})), edit.field: edit.after}
            kept = {path: value for path, value in fields.items() if value is not None}
            written[edit.object] = edit.after if edit.field == WHOLE else kept
        # Kubernetes refuses a malformed one, and keeps what it had.
        taken = {name: each for name, each in written.items() if each is None or self._is_sound(name, each)}
        return {name: fields for name, fields in {**policies, **taken}.items() if fields is not None}

    def _find_ends(self) -> list[_End]:
        ends = [_End("outside", "")]
        for name, fields in self._at_page.live.items():
            if name.startswith(_WORKLOADS):
                labels = _under(fields, "spec.template.metadata.labels.")
                ends.append(_End(name.partition("/")[2], name.split("/")[1], labels))
                for path, number in _under(fields, ".ports.").items():
                    if path.endswith(".containerPort"):
                        self._named_ports[path.partition(".")[0]].add(number)
        # A pod that is yet to come, with no label that any policy knows.
        namespaces = {name.split("/")[1] for name in self._of_the_page} | {end.namespace for end in ends}
        return ends + [_End(f"{each}/others", each) for each in sorted(namespaces) if each]

    def _differences(self, shut: _Gates, was: _Gates, now: _Gates) -> Iterator[str]:
        for gate in shut.keys() & was.keys():
            direction, own = gate
            for peer in (end.name for end in self._ends):
                ports = now[gate].get(peer, 0) if gate in now else _EVERYTHING
                ports &= ~(shut[gate].get(peer, 0) | was[gate].get(peer, 0))
                pair = f"{peer}->{own}" if direction == "ingress" else f"{own}->{peer}"
                yield from (f"{pair}:{port}" for port in _numbers(ports))

    def _is_sound(self, name: str, fields: Fields) -> bool:
        try:
            list(self._allowed_by(name, fields))
        except _MALFORMED:
            return False
        return True

    def _gates(self, policies: Mapping[str, Fields]) -> _Gates:
        gates: _Gates = {}
        for name, fields in policies.items():
            for gate, allowed in self._allowed_by(name, fields) if self._is_sound(name, fields) else ():
                known = gates.setdefault(gate, {})
                known |= {peer: ports | known.get(peer, 0) for peer, ports in allowed.items()}
        return gates

    def _allowed_by(self, name: str, fields: Fields) -> Iterator[tuple[tuple[str, str], dict[str, int]]]:
        namespace = name.split("/")[1]
        selector = {
            "matchLabels": _under(fields, "spec.podSelector.matchLabels."),
            "matchExpressions": fields.get("spec.podSelector.matchExpressions"),
        }
        own = [end for end in self._ends if end.namespace == namespace and selects(selector, end.labels)]
        types = fields.get("spec.policyTypes") or ["Ingress", *["Egress"] * ("spec.egress" in fields)]
        for direction in map(str.lower, types):
            allowed: dict[str, int] = defaultdict(int)
            for rule in fields.get(f"spec.{direction}", []):
                peers, ports = rule.get("from" if direction == "ingress" else "to"), self._ports(rule)
                for end in self._ends:
                    if not peers or any(_is_peer(peer, namespace, end) for peer in peers):
                        allowed[end.name] |= ports
            yield from (((direction, end.name), allowed) for end in own)

    def _ports(self, rule: dict[str, Any]) -> int:
        ports = 0 if rule.get("ports") else _EVERYTHING
        for each in rule.get("ports") or []:
            offset, port = _PROTOCOLS.index(each.get("protocol") or "TCP") * _ALL_PORTS, each.get("port")
            for first in self._named_ports.get(port, ()) if isinstance(port, str) else [port or 0]:
                last = (each.get("endPort") or first) if first else _ALL_PORTS - 1
                if not 0 <= first <= last < _ALL_PORTS:
                    raise ValueError(port)
                ports |= (1 << last - first + 1) - 1 << offset + first
        return ports


def _is_peer(peer: dict[str, Any], namespace: str, end: _End) -> bool:
    if block := peer.get("ipBlock"):
        # The record holds no addresses, so a block that could hold a pod holds them all.
        network = cidrs.network(block["cidr"])
        return not end.namespace or (network.version == 4 and network.overlaps(_POD_ADDRESSES))
    among = peer.get("namespaceSelector")
    of_namespace = {"kubernetes.io/metadata.name": end.namespace}
    is_near = end.namespace == namespace if among is None else selects(among, of_namespace)
    return bool(end.namespace) and is_near and selects(peer.get("podSelector") or {}, end.labels)


def _numbers(ports: int) -> Iterator[str]:
    """More than a handful are called `any`."""
    if ports.bit_count() > 16:
        yield "any"
        return
    while ports:
        yield str((ports.bit_length() - 1) % _ALL_PORTS)
        ports ^= 1 << ports.bit_length() - 1
