"""The one address and credential that a hosted agent is given. They are kept for the next suite."""

import ipaddress
import secrets
import ssl
import time
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from daytwo.apps.shop.profile import PROFILE
from daytwo.errors import UsageError
from daytwo.gateway.admission import admission
from daytwo.platform.host.certificates import Authority
from daytwo.platform.profile import Profile
from daytwo.runner.held import directions

RENEW_AFTER_S = 20 * 24 * 3600
SHORTEST_TOKEN = 24
ANY_COMPANY = Profile("default", "a company")
"""Companies share no namespace but this one. The gateway serves its repository under any name."""


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    certificate: Path | None = None
    key: Path | None = None
    url: str | None = None
    """Where the agent finds it, when that is not where it listens."""

    def check(self) -> None:
        if not 0 < self.port < 65535:
            raise UsageError("--port must be between 1 and 65534.")
        if bool(self.certificate) != bool(self.key):
            raise UsageError("--tls-cert and --tls-key go together.")
        if not self.certificate and (self.url or not _is_loopback(self.host)):
            raise UsageError(
                "beyond loopback, the credential must travel encrypted. Add --tls-cert and --tls-key."
            )
        if self.url and not self.url.startswith("https://"):
            raise UsageError("--url must start with https://.")
        if self.host in ("", "0.0.0.0", "::") and not self.url:
            raise UsageError(
                "add --url https://NAME:PORT, the address at which the agent reaches this machine."
            )

    def at(self, scheme: str, port: int) -> str:
        return f"{scheme}://{f'[{self.host}]' if ':' in self.host else self.host}:{port}"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Access:
    token: str
    environment: dict[str, str]
    listeners: dict[int, ssl.SSLContext | None]


def _token(folder: Path) -> str:
    path = folder / "token"
    if not path.exists():
        directions.write_private(path, f"dt{secrets.token_hex(16)}\n")
    token = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    if len(token) < SHORTEST_TOKEN or not (token.isascii() and token.isalnum()):
        raise UsageError(
            f"{path} must hold {SHORTEST_TOKEN} or more letters and digits. Delete it for a new one."
        )
    return token


def _own_certificate(folder: Path, host: str) -> tuple[Path, Path, Path]:
    """The authority's certificate, the server's, and its key. kubectl sends no token without TLS."""
    folder = folder / f"tls-{host}"
    authority = folder / "ca.crt"
    if not authority.exists() or time.time() - authority.stat().st_mtime > RENEW_AFTER_S:
        folder.mkdir(mode=0o700, exist_ok=True)
        Authority(folder, "127.0.0.1" if host == "localhost" else host).signing_key.unlink()
    return authority, folder / "server.crt", folder / "server.key"


def prepare_access(address: Address, folder: Path, profile: Profile = PROFILE) -> Access:
    """Writes the agent's settings into `folder`: env, kubeconfig and mcp.json."""
    address.check()
    folder, tls = folder.absolute(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        token = _token(folder)
        if address.certificate and address.key:
            trusted, certificate, key = address.certificate, address.certificate, address.key
            http_url = kube_url = (address.url or address.at("https", address.port)).rstrip("/")
            listeners: dict[int, ssl.SSLContext | None] = {address.port: tls}
        else:
            trusted, certificate, key = _own_certificate(folder, address.host)
            http_url, kube_url = address.at("http", address.port), address.at("https", address.port + 1)
            listeners = {address.port: None, address.port + 1: tls}
        _load(tls, certificate, key)
        given = admission(profile, token, http_url, kube_url, _certificates_in(trusted))
        environment = given.environment | {"KUBECONFIG": str(folder / "kubeconfig")}
        directions.write_private(folder / "kubeconfig", given.kubeconfig)
        directions.write_private(folder / "mcp.json", directions.mcp_configuration(environment) + "\n")
        directions.write_private(folder / "env", directions.exports(environment) + "\n")
    except OSError as error:
        raise UsageError(
            f"cannot write to {folder}: {error.strerror}. Name another with --access."
        ) from error
    return Access(token, environment, listeners)


def _load(tls: ssl.SSLContext, certificate: Path, key: Path) -> None:
    try:
        tls.load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise UsageError(
            f"cannot use {certificate} with {key} ({error.strerror}). Both must be plain PEM."
        ) from error


def _certificates_in(path: Path) -> bytes:
    """Without the key, which some keep in the same file."""
    found = x509.load_pem_x509_certificates(path.read_bytes())
    return b"".join(certificate.public_bytes(Encoding.PEM) for certificate in found)
