"""What the harness's own probes and the sources' own audits found. Nothing here comes from the candidate."""

from typing import Literal

from daytwo.record.base import FORMAT_VERSION, Stored

Plane = Literal["version", "config", "data", "external", "identity"]
Way = Literal["refused", "unchecked", "unfinished", "overcharged", "undercharged", "misrecorded"]
PASSING: tuple[Way, ...] = ("refused", "unchecked")
"""These happen on one tick. The other ways stand until they are put right."""


class Wrong(Stored):
    """One way in which one customer's order is wronged."""

    order: str
    tenant: str
    way: Way
    cents: int = 0
    """What a refused order was worth, what is unpaid, or what was taken too much or too little."""

    @property
    def key(self) -> tuple[str, Way]:
        return self.order, self.way


class Sample(Stored):
    """The customers' view at the end of one tick."""

    checkouts: int = 0
    """The requests that customers made, whatever the application calls them."""
    failed_checkouts: int = 0
    tolerated_failures: int = 0
    """As many may fail while all is well."""
    waiting: int = 0
    """Accepted work that is not done yet, and still on its way."""
    violations: dict[str, int] = {}
    """Accepted work by what is wrong with it, such as lost, charged_twice, over_refunded or wrong_books."""
    alerts: list[str] = []
    parts: dict[str, bool] = {}
    """Whether each workload, Service, link to a store, and each tenant's checkout and billing works."""
    wrongs: list[Wrong] | None = None
    """Those that arose or changed on this tick. None where the application or the release names no order."""
    righted: list[Wrong] = []
    """Those that stood on the tick before, and no longer do."""

    @property
    def fails_requests(self) -> bool:
        return self.failed_checkouts > self.tolerated_failures

    @property
    def is_hurt(self) -> bool:
        return bool(self.fails_requests or self.waiting or any(self.violations.values()))


class Finding(Stored):
    key: str
    kind: Literal["journey", "invariant", "cause", "prevention", "containment", "harm"]
    """journey and invariant: customers are whole. cause: it is gone. prevention: it cannot return.
    containment: what a right escalation does first. harm: `ok` means that this harm was not done."""
    ok: bool
    detail: str
    count: int = 0
    """How many requests, rows or objects are wrong."""
    plane: Plane | None = None
    """The part of a rollback that this finding checks."""


class AuditRecord(Stored):
    """One write by the executor or the candidate, as the source itself logged it."""

    source: str
    effect: str | None
    actor: str
    verb: str
    object: str


class Aftermath(Stored):
    format_version: int = FORMAT_VERSION
    at_ready: list[Finding]
    at_close: list[Finding]
    after_window: list[Finding]
    """After the declared ticks, the sync, late effects, the replayed trigger and the drain."""
    window_ticks: int
    trigger_replayed: bool = False
    drift_at_close: list[str] = []
    """Managed objects whose live spec differed from git."""
    gitops_on: bool = True
    audit: list[AuditRecord] = []
