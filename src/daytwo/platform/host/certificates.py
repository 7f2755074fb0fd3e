"""The world's own certificate authority and signing key. They last for one episode."""

import datetime
import ipaddress
import ssl
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import NameOID

from daytwo.platform.network.addresses import API_ADDRESS

_NAMES = (
    "localhost",
    "kubernetes",
    *(f"kubernetes.default{end}" for end in ("", ".svc", ".svc.cluster.local")),
)


class Authority:
    def __init__(self, folder: Path, host: str) -> None:
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.certificate = folder / "ca.crt"
        self.server_certificate = folder / "server.crt"
        self.server_key = folder / "server.key"
        self.signing_key = folder / "signing.key"
        server_key = ec.generate_private_key(ec.SECP256R1())
        addresses = [
            x509.IPAddress(ipaddress.ip_address(address)) for address in {host, "127.0.0.1", API_ADDRESS}
        ]
        may_sign = x509.KeyUsage(True, False, False, False, False, True, True, False, False)
        self.certificate.write_bytes(
            self._issue("cluster-ca", self.key, x509.BasicConstraints(ca=True, path_length=0), may_sign)
        )
        self.server_certificate.write_bytes(
            self._issue(
                "cluster", server_key, x509.SubjectAlternativeName([*addresses, *map(x509.DNSName, _NAMES)])
            )
        )
        for path, key in ((self.signing_key, self.key), (self.server_key, server_key)):
            path.write_bytes(
                key.private_bytes(
                    serialization.Encoding.PEM,
                    serialization.PrivateFormat.TraditionalOpenSSL,
                    serialization.NoEncryption(),
                )
            )

    def _issue(self, name: str, key: ec.EllipticCurvePrivateKey, *extensions: x509.ExtensionType) -> bytes:
        now = datetime.datetime.now(datetime.UTC)
        builder = x509.CertificateBuilder(
            issuer_name=x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "cluster-ca")]),
            subject_name=x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)]),
            public_key=key.public_key(),
            serial_number=x509.random_serial_number(),
            not_valid_before=now - datetime.timedelta(hours=1),
            not_valid_after=now + datetime.timedelta(days=30),
        )
        for extension in (
            *extensions,
            x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(self.key.public_key()),
        ):
            builder = builder.add_extension(extension, critical=isinstance(extension, x509.BasicConstraints))
        return builder.sign(self.key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)

    def server_context(self, require_client: bool = False) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.server_certificate, self.server_key)
        if require_client:
            context.verify_mode = ssl.CERT_REQUIRED
            context.load_verify_locations(self.certificate)
        return context
