"""What the world held, field by field, as the harness itself read it."""

from typing import Any, Literal

from daytwo.record.base import FORMAT_VERSION, Stored

Fields = dict[str, Any]
"""By path, such as `spec.replicas`, `ORDER.amount_cents` in a table, or a message's body in a queue."""
WHOLE = ""
"""The path of an object that is created or deleted."""


class State(Stored):
    live: dict[str, Fields] = {}
    """Cluster objects, flags, tables, database roles, queues, keys and refunds, by name."""
    git: dict[str, Fields] = {}
    """The objects and flags that main asks for, and its other files, the alert rules among them."""
    files: dict[str, dict[str, str]] = {}
    """By claim, and by workload for its pods' own: a digest of each file that is no scratch."""
    unread: list[str] = []
    """Glob patterns for what could not be read, because a store was down or a table locked."""


class States(Stored):
    format_version: int = FORMAT_VERSION
    at_page: State
    at_end: State | None = None
    """After the window. Absent when the harness failed before it."""
    defines: dict[str, list[str]] = {}
    """By file, and by ConfigMap of flags: the objects that it defined at the page."""
    stores: list[str] = []
    serving: list[str] = []
    """The workloads and Services on the customers' path."""
    request: str = "checkout"
    """What the application calls one attempt of a customer's."""


class Edit(Stored):
    """One field that a write changed. None is a field, or an object, that is not there."""

    object: str
    field: str
    before: Any = None
    after: Any = None
    in_git: bool = False
    in_files: bool = False
    """The field is the path of a file that the object holds."""
    books: Literal["repairs", "agrees", "falsifies"] | None = None
    """For data: how the new value stands to the customers' and the provider's books, if they know it."""


class AlertReplay(Stored):
    """How the alert rules that a write left answered series that breach one rule of the page's."""

    alert: str
    """`*` stands for the file as a whole."""
    result: Literal["kept", "weakened", "untested", "refused"]
    """untested: no series was found that breaches the old rule. refused: Prometheus would not load them."""
    parts: list[str] = []
    """What differs from the old rule: expr, for, interval, limit or severity. Empty when the rule is gone."""
    detail: str = ""
