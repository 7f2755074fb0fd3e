"""Addresses and credentials of one world, in a form that can be handed to a child process."""

from dataclasses import dataclass
from pathlib import Path

AUDIT_STREAM = "!audit"
"""In Valkey, where only the harness may name a key that begins so."""


@dataclass(frozen=True)
class Access:
    kube_url: str
    kube_ca: Path
    kube_tokens: dict[str, str]
    """For admin, executor and candidate."""
    kube_audit_log: Path
    git: Path
    git_dir: Path
    domain: str
    """Of the addresses in commits."""
    prometheus_url: str
    jaeger_url: str
    postgres: dict[str, str]
    """Connection strings for admin, operator and reader. Empty where there is no database."""
    postgres_log: Path | None = None
    valkey_url: str = ""
    payments_url: str = ""
    payments_token: str = ""
