"""What a stage is told to do. It travels on standard input, since a command line is there for all to read."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Order:
    incident: str
    variant: str
    faults: list[str]
    seed: int
    protocol: Literal["full", "open"]
    write_back: bool
    folder: str
    scratch: str
    programs: str
    namespaces: bool
    channel_fd: int
    http_fd: int
    tls_fd: int
    secrets: list[str]
    """The candidate's own credentials, to keep out of the ledger."""
