"""What a candidate may ask to see. Only `exec` can change the world, and `wait` moves its clock."""

import shlex
from typing import Literal

from pydantic import Field, field_validator

from daytwo.protocol.base import Name, Request, Text


class Nothing(Request):
    pass


class Metrics(Request):
    query: Text | None = None
    """PromQL. Leave it out to list the metric names."""
    minutes: float = Field(default=0, ge=0, le=1440)
    """0 gives the values now; more gives 20 points over that many minutes."""


class Logs(Request):
    service: Name | None = None
    text: Name | None = None
    """Only lines that hold this text."""
    level: Literal["debug", "info", "warn", "warning", "error"] | None = None
    """This one and worse."""
    since_s: float | None = Field(default=None, gt=0)
    limit: int = Field(default=50, ge=1, le=500)
    """The newest lines are kept."""
    skip: int = Field(default=0, ge=0, le=100_000)
    """Leave out this many of the newest lines, to page back."""
    pod: Name | None = None
    """Read this pod's own output, as `kubectl logs` does: pod/NAMESPACE/NAME."""
    container: Name | None = None
    """With `pod`: which of its containers, if it has several."""
    previous: bool = False
    """With `pod`: its output before its last restart."""


class Traces(Request):
    service: Name | None = None
    """Leave it out for every service."""
    errors_only: bool = False
    trace: Name | None = None
    """One trace, by its id."""
    limit: int = Field(default=5, ge=1, le=50)


class Dashboards(Request):
    name: Name | None = None
    """Leave it out to list them."""


class Cluster(Request):
    object: Name | None = None
    """One object in full, with its events: deployment/NAMESPACE/NAME, node/NAME."""
    kind: Name | None = None
    """A table of one kind: pods, deployments, statefulsets, jobs, configmaps, nodes, events, pvc,
    networkpolicies, resourcequotas, rollouts, ..., or `top` for each container's CPU and memory."""
    namespace: Name | None = None
    selector: Name | None = None
    """A label selector, such as app=api."""


class Git(Request):
    commit: Name | None = None
    """Show this commit's diff; with `path`, the file as of this commit."""
    path: Name | None = None
    """Show this file, and the commits that changed it."""
    limit: int = Field(default=20, ge=1, le=200)


class Sql(Request):
    query: Text
    """One read-only PostgreSQL statement."""


class Queue(Request):
    queue: Name | None = None
    """Leave it out for the main queue. The reply names the others, and the dead letters."""
    limit: int = Field(default=20, ge=1, le=500)
    """The oldest messages come first."""


class Objects(Request):
    prefix: Name | None = None
    key: Name | None = None
    """Read one object."""


class Provider(Request):
    section: Literal["status", "charges", "refunds"] = "status"
    text: Name | None = None
    """Only rows that hold this text, such as an order, a charge or a tenant."""
    offset: int = Field(default=0, ge=0)
    """Rows to skip. The oldest come first."""
    limit: int = Field(default=200, ge=1, le=500)


class Exec(Request):
    pod: Name
    """pod/NAMESPACE/NAME, or a workload for one of its pods: deployment/NAMESPACE/NAME."""
    command: Text
    """A line for `sh -c`."""
    container: Name | None = None
    """Leave it out for the pod's first."""
    stdin: str | None = None

    @field_validator("command", mode="before")
    @classmethod
    def _as_a_line(cls, command: object) -> object:
        is_words = isinstance(command, list) and all(isinstance(word, str) for word in command)
        return shlex.join(command) if isinstance(command, list) and is_words else command


class Wait(Request):
    ticks: int = Field(default=1, ge=1, le=10)
