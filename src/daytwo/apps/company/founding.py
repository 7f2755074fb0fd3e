"""Draws a company from a seed. It is quick, since listing Scenarios draws many."""

import random

from daytwo.apps.company.model import Company, Flow, Role, Service, Style, Team, roles

IN_EVERY_COMPANY = 10
GENERAL_SHAPES = ("lookup", "history", "vendor", "recorder", "journal")
"""Many roles share each. Their callers' source treats them all alike."""
_BEGINNINGS = (
    "amber",
    "brindle",
    "cobalt",
    "dune",
    "fern",
    "harbor",
    "kiln",
    "lumen",
    "moss",
    "quill",
    "tarn",
)
_ENDINGS = ("cart", "goods", "lane", "market", "port", "stall", "supply", "trade", "ware", "yard")
_TEAM_NAMES = {
    "web": ("web", "storefront", "experience"),
    "checkout": ("checkout", "commerce", "purchase"),
    "payments": ("payments", "money", "finance"),
    "catalogue": ("catalog", "merch", "listings"),
    "identity": ("identity", "merchant", "onboarding"),
    "risk": ("risk", "trust", "safety"),
    "fulfilment": ("logistics", "fulfilment", "operations"),
    "growth": ("growth", "marketing", "engagement"),
}
_MERGES_INTO = {"catalogue": "web", "identity": "checkout", "risk": "payments", "growth": "web"}
_MERGES_INTO |= {"fulfilment": "checkout"}
_RETIRED = ("analytics", "clickstream", "legacy-stats", "beacon", "tracking")
_ORDER, _TENANT = frozenset(("order_id", "tenant")), frozenset(("tenant",))
_KNOWS = {
    **dict.fromkeys(("storefront", "checkout", "pricing", "orders"), _ORDER | {"sku"}),
    **dict.fromkeys(("billing", "payments", "receipts", "follower"), _ORDER),
    **dict.fromkeys(("accounts", "tax", "promotions"), _TENANT),
    "shipping": _TENANT | {"sku"},
    "catalogue": frozenset(("sku",)),
}
"""What a service of each shape can pass on. One of a general shape knows what its callers know."""
_ALSO_CALLS = {"storefront": "catalogue", "shipping": "catalogue", "promotions": "accounts"}


def _style(draw: random.Random, name: str) -> Style:
    return Style(
        framework=draw.choice(("keel", "chassis", "svckit", "trellis", "baseplate", "spindle")),
        source_folder=draw.choice(("services", "src", "components")),
        entry=draw.choice(("main.py", "app.py", "server.py")),
        route_prefix=draw.choice(("/v1", "/api", "/api/v2", "/internal")),
        health=draw.choice(("/healthz", "/health", "/ping", "/status")),
        url_setting=draw.choice(("URL", "ENDPOINT", "BASE_URL", "ADDR")),
        timeout_setting=draw.choice(("TIMEOUT_MS", "DEADLINE_MS")),
        database=draw.choice(("DB", "PG", "POSTGRES", "DATABASE")),
        valkey=draw.choice(("REDIS", "VALKEY", "KV")),
        s3=draw.choice(("S3", "BLOB", "STORAGE")),
        commits=draw.choice(("conventional", "ticket", "scoped")),
        store_namespace=draw.choice(("data", "storage", "infra", "datastores")),
        ticket_prefix=draw.choice((name[:3].upper(), "ENG", "OPS", "PLAT")),
    )


def _teams(draw: random.Random, company: str, size: int) -> dict[str, Team]:
    """By domain. The larger the company, the fewer domains share a team."""
    apart = ["web", "checkout", "payments", *draw.sample(sorted(_MERGES_INTO), min(size // 8, 5))]
    formats, teams = draw.sample(("json", "logfmt", "text"), 2), {}
    for domain in apart:
        name = draw.choice(_TEAM_NAMES[domain])
        teams[domain] = Team(
            f"{name}-team",
            company if domain == "web" else name,
            draw.choice((formats[0], *formats)),
            draw.choice((8080, 8000, 3000, 5000)),
            draw.choice(("Recreate", "RollingUpdate", "RollingUpdate")),
        )
    return {domain: teams.get(domain) or teams[_MERGES_INTO[domain]] for domain in _TEAM_NAMES}


def _knows(service: Service) -> frozenset[str]:
    if service.shape not in GENERAL_SHAPES:
        return _KNOWS.get(service.shape, frozenset())
    return _TENANT if service.role.is_optional else _knows(service.callers[0])


def _possible_callers(role: Role, present: dict[str, Service]) -> list[Service]:
    asked = ({role.key} if role.key else _ORDER) if role.shape in GENERAL_SHAPES else set()
    return [present[name] for name in role.callers if name in present and asked <= _knows(present[name])]


def _connect(caller: Service, called: Service) -> None:
    caller.calls.append(called)
    called.callers.append(caller)


def _flow(service: Service) -> Flow:
    if service.shape == "storefront":
        return "checkout"
    if service.role.is_optional:
        return "browsing"
    return "payment" if service.queue else service.callers[0].flow if service.callers else "none"


def _furnish(service: Service, draw: random.Random) -> None:
    role = service.role
    service.flow = _flow(service)
    service.is_needed = service.flow in ("checkout", "payment")
    service.vendors = draw.sample(role.vendors, draw.choice((1, 2))) if role.vendors else []
    if role.shape in ("lookup", "catalogue", "accounts"):
        service.caching = draw.choice(("", "valkey", "valkey", "memory" if role.shape == "lookup" else ""))
    elif role.vendors:
        service.caching = draw.choice(("", "valkey"))


def _share_leaves(present: dict[str, Service], draw: random.Random) -> None:
    """Some lookups get a second caller, so that the graph is no tree."""
    for service in present.values():
        if service.shape == "lookup" and not service.calls and draw.random() < 0.4:
            others = _possible_callers(service.role, present)
            for caller in [c for c in others if c not in service.callers and c.flow == service.flow][:1]:
                _connect(caller, service)


def _count_hops(storefront: Service) -> None:
    reached = [storefront]
    for service in reached:
        for called in service.calls:
            if called not in reached:
                called.hops = service.hops + 1
                reached.append(called)


def found(seed: int, fewest: int, most: int) -> Company:
    """With between so many services."""
    draw = random.Random(f"{seed}:company")
    name, size = draw.choice(_BEGINNINGS) + draw.choice(_ENDINGS), draw.randint(fewest, most)
    style, teams, present = _style(draw, name), _teams(draw, name, size), dict[str, Service]()
    every = list(roles().values())
    waiting = every[:IN_EVERY_COMPANY] + draw.sample(every[IN_EVERY_COMPANY:], len(every) - IN_EVERY_COMPANY)
    while len(present) < size:
        role = next(each for each in waiting if not each.callers or _possible_callers(each, present))
        waiting.remove(role)
        version = f"{draw.randint(0, 4)}.{draw.randint(1, 30)}.{draw.randint(0, 6)}"
        service = Service(draw.choice(role.names), role, teams[role.domain], style, version)
        if callers := _possible_callers(role, present):
            _connect(draw.choice(callers), service)
        _furnish(service, draw)
        present[role.id] = service
    for caller, called in _ALSO_CALLS.items():
        if caller in present:
            _connect(present[caller], present[called])
    _share_leaves(present, draw)
    _count_hops(present["storefront"])
    for role_id, retired in zip(
        ("storefront", "checkout"), draw.sample(_RETIRED, draw.randint(1, 2)), strict=False
    ):
        present[role_id].retired = retired
    return Company(seed, name, style, list(dict.fromkeys(teams.values())), list(present.values()))
