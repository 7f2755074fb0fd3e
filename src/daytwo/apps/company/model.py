"""A company as plain data: its services, who calls whom, and its habits."""

import functools
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import yaml

Flow = Literal["checkout", "payment", "browsing", "none"]
"""What a service takes part in: accepting an order, what follows, showing a page, or none of them."""


@dataclass(frozen=True)
class Role:
    """One entry of roles.yaml."""

    id: str
    shape: str
    names: list[str]
    domain: str
    noun: str
    about: str
    callers: list[str] = field(default_factory=list)
    vendors: list[str] = field(default_factory=list)
    table: str = ""
    key: str = ""
    value: int = 0
    refuse: str = ""
    refusal: str = ""
    is_optional: bool = False
    field: str = ""

    @property
    def refused_value(self) -> int:
        """The nearest at which its caller refuses an order."""
        sign, bound = self.refuse.split()
        return int(bound) + (1 if sign == ">" else -1)


@functools.cache
def roles() -> dict[str, Role]:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    entries = yaml.load(Path(__file__).with_name("roles.yaml").read_text("utf-8"), loader)
    return {name: Role(name, **entry) for name, entry in entries.items()}


@dataclass(frozen=True)
class Style:
    """How one company writes things."""

    framework: str
    source_folder: str
    entry: str
    route_prefix: str
    health: str
    url_setting: str
    timeout_setting: str
    database: str
    valkey: str
    s3: str
    """These three begin the names of a store's settings."""
    commits: Literal["conventional", "ticket", "scoped"]
    store_namespace: str
    ticket_prefix: str

    def subject(self, scope: str, text: str, kind: str = "") -> str:
        """`text` begins in lower case. Its first word gives a conventional commit's `kind`, by default."""
        if self.commits == "scoped":
            return f"{scope}: {text}"
        if self.commits == "ticket":
            number = 1000 + zlib.crc32(f"{scope} {text}".encode()) % 4000
            return f"{self.ticket_prefix}-{number} {text[0].upper()}{text[1:]} ({scope})"
        kinds = {"add": "feat", "fix": "fix", "document": "docs", "simplify": "refactor", "tidy": "refactor"}
        return f"{kind or kinds.get(text.split()[0], 'chore')}({scope}): {text}"


@dataclass(frozen=True)
class Edge:
    """nginx, in front of the storefront."""

    name: str = "edge"
    namespace: str = "ingress"

    @property
    def manifest(self) -> str:
        return f"apps/{self.namespace}/{self.name}.yaml"

    @property
    def deployment(self) -> str:
        return f"deployment/{self.namespace}/{self.name}"

    @property
    def settings(self) -> str:
        return f"configmap/{self.namespace}/{self.name}"

    @property
    def objects(self) -> list[str]:
        return [self.settings, self.deployment]


EDGE = Edge()


@dataclass(frozen=True)
class Team:
    name: str
    namespace: str
    log_format: str
    port: int
    replaces_pods: Literal["Recreate", "RollingUpdate"]
    """Either way the old pod goes before the new one is ready."""


@dataclass(eq=False, repr=False)
class Service:
    name: str
    role: Role
    team: Team
    style: Style
    version: str
    """Its first."""
    flow: Flow = "none"
    is_needed: bool = False
    """No order is whole without it."""
    hops: int = 0
    """From the storefront, by the shortest way. A queue is a hop."""
    callers: list["Service"] = field(default_factory=list)
    calls: list["Service"] = field(default_factory=list)
    """Over HTTP, or through a queue."""
    caching: Literal["", "valkey", "memory"] = ""
    vendors: list[str] = field(default_factory=list)
    """The outside service that it uses, then the standby if it has one."""
    retired: str = ""
    """A Service with no pods, which it still tries to call."""

    def __repr__(self) -> str:
        return self.name

    @property
    def shape(self) -> str:
        return self.role.shape

    @property
    def namespace(self) -> str:
        return self.team.namespace

    @property
    def deployment(self) -> str:
        return f"{'cronjob' if self.shape == 'job' else 'deployment'}/{self.namespace}/{self.name}"

    @property
    def manifest(self) -> str:
        return f"apps/{self.namespace}/{self.name}.yaml"

    @property
    def folder(self) -> str:
        return f"{self.style.source_folder}/{self.name}"

    @property
    def source(self) -> str:
        return f"{self.folder}/{self.style.entry}"

    @property
    def variable(self) -> str:
        """What its callers' source calls it."""
        return self.name.replace("-", "_")

    @property
    def host(self) -> str:
        return f"{self.name}.{self.namespace}.svc"

    @property
    def route(self) -> str:
        noun = self.role.noun.replace("_", "-")
        plural = f"{noun[:-1]}ies" if noun.endswith("y") and noun[-2] != "e" else f"{noun}s"
        return f"{self.style.route_prefix}/{noun if noun.endswith(('s', 'x', 'f')) else plural}"

    @property
    def url_setting(self) -> str:
        return f"{self.variable.upper()}_{self.style.url_setting}"

    @property
    def timeout_setting(self) -> str:
        return f"{self.variable.upper()}_{self.style.timeout_setting}"

    @property
    def timeout_ms(self) -> int:
        """How long its callers wait for it."""
        return 400 + 100 * self._height

    @property
    def _height(self) -> int:
        return max((1 + each._height for each in self.upstreams), default=0)

    @property
    def queue(self) -> str:
        """The one that it consumes."""
        return {"billing": "orders", "follower": f"{self.name}-events"}.get(self.shape, "")

    @property
    def serves_http(self) -> bool:
        return not self.queue and self.shape != "job"

    @property
    def upstreams(self) -> list["Service"]:
        return [each for each in self.calls if each.serves_http]

    @property
    def table(self) -> str:
        return self.role.table

    @property
    def database_role(self) -> str:
        return f"svc_{self.variable}" if self.table else ""

    @property
    def always_queries(self) -> bool:
        """No cache stands between its work and its table."""
        return bool(self.table) and not self.caching

    @property
    def inserts(self) -> bool:
        """Each order adds a row to its table."""
        return self.shape in ("orders", "recorder", "follower")

    @property
    def uses_valkey(self) -> bool:
        return self.caching == "valkey" or bool(self.queue) or self.shape == "orders"

    @property
    def secret(self) -> str:
        has_some = self.table or self.uses_valkey or self.vendors or self.shape in ("payments", "receipts")
        return f"{self.name}-secrets" if has_some else ""

    @property
    def claim(self) -> str:
        return f"{self.name}-data" if self.shape == "journal" else ""

    @property
    def provider_flag(self) -> str:
        """The flag that chooses between its vendors."""
        return f"{self.name}-provider" if len(self.vendors) > 1 else ""

    @property
    def parameters(self) -> list[str]:
        """What a service of a general shape must be told, for itself and for those that it calls."""
        own = [self.role.key] if self.role.key else ["order_id", "tenant"]
        needed = {*own, *(name for each in self.upstreams for name in each.parameters)}
        return [name for name in ("order_id", "tenant", "sku") if name in needed]

    def above(self) -> Iterator["Service"]:
        """Its first caller, that one's first caller, and so on."""
        for caller in self.callers[:1]:
            yield caller
            yield from caller.above()


@dataclass(frozen=True)
class Company:
    seed: int
    name: str
    style: Style
    teams: list[Team]
    services: list[Service]

    def shaped(self, *shapes: str) -> list[Service]:
        return [each for each in self.services if each.shape in shapes]

    def the(self, shape: str) -> Service:
        """The one service of a shape that every company has."""
        return self.shaped(shape)[0]

    def named(self, name: str) -> Service:
        return next(each for each in self.services if each.name == name)

    @property
    def needed(self) -> list[Service]:
        return [each for each in self.services if each.is_needed]

    @property
    def nodes(self) -> list[str]:
        """With room for canaries, and to lose one."""
        return [f"node-{letter}" for letter in "abcdefghijkl"[: 2 + (len(self.services) + 6) // 10]]
