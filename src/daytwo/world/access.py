"""Addresses and credentials of one world, in a form that can be handed to a child process."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class S3Settings:
    endpoint: str
    access_key: str
    secret_key: str
    bucket: str = "receipts"
    region: str = "us-east-1"


@dataclass(frozen=True)
class Access:
    kube_url: str
    kube_ca: Path
    kube_tokens: dict[str, str]
    """For admin, executor and candidate."""
    kube_audit_log: Path
    git: Path
    git_dir: Path
    postgres: dict[str, str]
    """Connection strings for admin, operator and reader."""
    postgres_log: Path
    valkey_url: str
    s3: S3Settings
    provider_url: str
    provider_token: str
    prometheus_url: str
    jaeger_url: str
