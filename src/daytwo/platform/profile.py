"""The names by which the platform, the gateway and the grader know an application. Plain data."""

from dataclasses import dataclass

from daytwo.platform.kube.refs import Ref

OWN_NAMESPACES = ("platform", "observe")


@dataclass(frozen=True)
class Queues:
    """Valkey streams."""

    live: str
    dead: str
    group: str
    """The consumer group of both."""

    @property
    def names(self) -> tuple[str, str]:
        return self.live, self.dead


@dataclass(frozen=True)
class Profile:
    name: str
    """Also that of its repository, its Application, its database and its main namespace."""
    title: str
    """What the brief calls it, with its article."""
    more_namespaces: tuple[str, ...] = ()
    store_namespace: str = ""
    database_roles: tuple[str, ...] = ()
    """Those of its workloads. Postgres runs only if it has some, as Valkey and S3 do for what follows."""
    queues: Queues | None = None
    bucket: str = ""
    request: str = "request"
    """What a verdict calls one attempt of a customer's."""
    more_queues: tuple[Queues, ...] = ()
    database_connections: int = 0
    """The most that Postgres takes at first. 0 is its usual limit here."""
    caches: tuple[str, ...] = ()
    """Valkey's keys `NAME:KEY` with these names are copies, which the application makes again."""

    def cache_of(self, key: str) -> str | None:
        name, colon, _ = key.partition(":")
        return name if colon and name in self.caches else None

    @property
    def streams(self) -> dict[str, Queues]:
        """Every queue and its dead letters, each with the pair that it is one of."""
        pairs = (self.queues, *self.more_queues) if self.queues else ()
        return {name: pair for pair in pairs for name in pair.names}

    @property
    def namespaces(self) -> tuple[str, ...]:
        return self.name, *self.more_namespaces, *OWN_NAMESPACES

    @property
    def domain(self) -> str:
        return f"{self.name}.example"

    @property
    def registry(self) -> str:
        return f"registry.{self.domain}"

    @property
    def repository_url(self) -> str:
        """Inside the world."""
        return f"http://git.platform.svc/{self.name}.git"

    @property
    def application(self) -> Ref:
        return Ref("application", "platform", self.name)

    @property
    def flags(self) -> Ref:
        return Ref("configmap", self.name, "flags")
