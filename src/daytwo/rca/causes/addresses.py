"""Leads from settings and routes that point at a Service which is not there, or at the wrong one."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache

from daytwo.rca.case import Case
from daytwo.rca.causes.graph import Address
from daytwo.rca.causes.leads import Clue, Lead
from daytwo.rca.cluster.objects import Resource, Setting
from daytwo.rca.source import Place
from daytwo.rca.terms import mentions

# A route's two halves, as nginx, Envoy, HAProxy, Traefik and Spring's gateway write them.
_PATH = re.compile(r"(?i)\b(?:location(?: [~=^*]+)?|path\w*|prefix)[\s:=(`\"']+\^?(/[\w/.-]+)")
_BACKEND = re.compile(r"(?i)\b(?:proxy_pass|uri|url|cluster|use_backend|upstream)[\s:\"']+(\S+)")
_GENERIC = re.compile(r"(?:service|svc|api|server|addr|address|host|url|endpoint)+$")


def address_leads(case: Case) -> Iterator[Lead]:
    cluster = case.scene.cluster
    for namespace in sorted({each.namespace for each in case.graph.addresses}):
        if cluster.lists("Service", namespace):
            services = [each.name for each in cluster.all("Service", namespace=namespace)]
            for address in (each for each in case.graph.addresses if each.namespace == namespace):
                yield from _wrong_address(address, services, case)
    for holder in cluster.all("Ingress", "ConfigMap"):
        routes = holder.routes or [route for entry in holder.settings for route in _routes_in(entry, holder)]
        yield from _wrong_routes(holder, routes, case)


@lru_cache(maxsize=4096)
def _core(name: str) -> str:
    """`tax` for `TAX_SERVICE_ADDR`, `taxservice` and `tax-api`."""
    return _GENERIC.sub("", re.sub(r"[\W_]", "", name.lower())[:100])


def _named_by(word: str, services: list[str]) -> str | None:
    """The one Service that this word names, perhaps without a prefix that most of them share."""
    prefixes = [name.partition("-")[0] for name in services if "-" in name]
    shared = next(
        (f"{each}-" for each in set(prefixes) if prefixes.count(each) > max(2, len(services) / 2)), ""
    )
    named = [name for name in services if _core(word) and _core(word) == _core(name.removeprefix(shared))]
    return named[0] if len(named) == 1 else None


def _wrong_address(address: Address, services: list[str], case: Case) -> Iterator[Lead]:
    cluster, setting, host = case.scene.cluster, address.setting, address.host
    service = cluster.find("Service", host, address.namespace)
    written = f"{host}:{address.port}" if address.port else host
    complaints = [
        each
        for each in case.timeline.findings[:500]
        if each.kind == "trouble"
        and each.ongoing
        and mentions(f"{each.sample.text} {each.sample.detail}", host)
    ]
    meant = _named_by(setting.name, services)
    component = address.caller
    if service is None and host in cluster.workload_names:
        component, strength, why = host, 0.8, f"but {host} has no Service"
    elif service is None:
        meant = meant or next(iter(get_close_matches(host, services, 1, 0.85)), None)
        # An address of something optional that was never installed is common.
        strength = 0.85 if meant else 0.7 if complaints else 0.1
        why = "and there is no such Service" + (f"; there is {meant}" if meant else "")
    elif (
        address.port
        and service.address
        and service.ports
        and address.port not in [each.number for each in service.ports]
    ):
        strength, why = (
            0.8,
            f"but that Service offers port {', '.join(each.number for each in service.ports)}",
        )
    elif meant and meant != host and _core(meant) not in _core(host):
        strength, why = 0.5, f"though its name says {meant}"
    else:
        return
    said = f"{setting.name} of {address.caller} is {written}, {why}"
    yield Lead(
        component,
        "cluster",
        strength,
        f"An address leads nowhere, or to the wrong place ({component}): {said}.",
        f"Correct {setting.name} in {address.caller}, or the Service that it names.",
        [Clue("cluster", setting.place, said), *complaints[:1]],
        affected=[address.caller],
    )


def _routes_in(entry: Setting, holder: Resource) -> Iterator[Setting]:
    """Paths and backends pair up in the order in which the file gives them, whichever comes first."""
    path, backend = "", ""
    for number, line in enumerate(entry.value.split("\n")):
        if found := _PATH.search(line[:500]):
            path = found[1]
        if found := _BACKEND.search(line[:500]):
            hosts = re.findall(r"[a-z][a-z\d-]+", found[1].rpartition("://")[2].partition("/")[0])
            backend = next(iter(hosts), "")
        if path and backend:
            # A manifest has one place for the whole object.
            place = (
                entry.place
                if entry.place == holder.place
                else Place(entry.place.file, entry.place.line + number)
            )
            yield Setting(path, backend, place)
            path, backend = "", ""


def _wrong_routes(holder: Resource, routes: list[Setting], case: Case) -> Iterator[Lead]:
    """A route, like a Service, belongs to the workload that it is meant to reach."""
    cluster = case.scene.cluster
    if not (routes and cluster.lists("Service", holder.namespace)):
        return
    services = [each.name for each in cluster.all("Service", namespace=holder.namespace)]
    meant = {
        route: next(filter(None, (_named_by(part, services) for part in route.name.split("/"))), None)
        for route in routes
    }
    backends = {route: route.value.partition(":")[0] for route in routes}
    regular = sum(meant[route] == backends[route] for route in routes)
    for route in routes:
        name, (backend, _, port) = meant[route], route.value.partition(":")
        service = cluster.find("Service", backend, holder.namespace)
        offered = [key for each in service.ports for key in (each.number, each.name)] if service else []
        if holder.kind == "Ingress" and (
            service is None or (offered and port.isdigit() and port not in offered)
        ):
            name = backend if service else next(iter(get_close_matches(backend, services, 1, 0.85)), backend)
            strength, why = 0.75, "which no Service offers"
        elif name and name not in backends.values() and regular >= max(2, len(routes) / 3):
            strength, why = (
                0.7,
                f"while the other routes go to the Service that their path names, and none to {name}",
            )
        else:
            continue
        component = case.graph.names.aliases.get(name, name)
        said = f"{holder.title} sends {route.name} to {route.value}, {why}"
        yield Lead(
            component,
            "cluster",
            strength,
            f"Requests that are meant for it are routed elsewhere ({component}): {said}.",
            f"Correct the route for {route.name} in {holder.title}.",
            [Clue("cluster", route.place, said)],
        )
