"""A company's own certificate authority, and the change that puts one of its services behind TLS."""

import re
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import NameOID

from daytwo.apps.company import edits
from daytwo.apps.company.model import Service
from daytwo.platform.blueprint import Blueprint
from daytwo.platform.network import mesh_tls

LIFETIME = timedelta(days=90)
AUTHORITY_SECRET = "mesh-ca"


def can_be_secured(service: Service) -> bool:
    return service.is_needed and service.serves_http and len(service.callers) == 1 and not service.claim


def _name(common: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common)])


class Issuer:
    def __init__(self, blueprint: Blueprint) -> None:
        self._blueprint, self._subject = blueprint, _name(f"{blueprint.profile.name} mesh CA")
        self._key = ec.generate_private_key(ec.SECP256R1())
        may_sign = x509.KeyUsage(True, False, False, False, False, True, True, False, False)
        is_authority = x509.BasicConstraints(ca=True, path_length=0)
        self._certificate = self._sign(
            self._subject, self._key, LIFETIME - timedelta(1), is_authority, may_sign
        )

    def _sign(
        self, subject: x509.Name, key: ec.EllipticCurvePrivateKey, left: timedelta, *more: x509.ExtensionType
    ) -> str:
        ends = datetime.now(UTC) + left  # OpenSSL goes by the wall.
        builder = x509.CertificateBuilder(
            self._subject, subject, key.public_key(), x509.random_serial_number(), ends - LIFETIME, ends
        )
        for extension in (
            *more,
            x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()),
        ):
            builder = builder.add_extension(extension, critical=isinstance(extension, x509.BasicConstraints))
        return builder.sign(self._key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()

    def issue(self, *hosts: str, days_left: float = 60) -> dict[str, str]:
        """The content of a TLS Secret."""
        key, names = ec.generate_private_key(ec.SECP256R1()), [*map(x509.DNSName, hosts)]
        certificate = self._sign(
            _name(hosts[0]), key, timedelta(days_left), x509.SubjectAlternativeName(names)
        )
        private = key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        return {"tls.crt": certificate, "tls.key": private.decode()}

    def secure(self, service: Service, secret: str, content: dict[str, str]) -> list[edits.Edit]:
        """Makes the Secrets, and gives the edits. Call it before the boot."""
        [caller] = service.callers
        self._blueprint.secrets[f"{service.namespace}/{secret}"] = content
        self._blueprint.secrets[f"{caller.namespace}/{AUTHORITY_SECRET}"] = {"ca.crt": self._certificate}
        mounted = (
            rf"      volumes:\n        - name: tls\n          secret: {{secretName: {secret}}}\n\1"
            rf"          volumeMounts:\n            - {{name: tls, mountPath: {mesh_tls.FOLDER}}}\n"
        )
        trusted = f"valueFrom: {{secretKeyRef: {{name: {AUTHORITY_SECRET}, key: ca.crt}}}}"
        return [
            edits.manifest(service, re.compile(r"(      containers:\n.*\n.*\n)"), mounted),
            edits.manifest(service, re.compile(r"\{port: 80,"), f"{{port: {mesh_tls.PORT},"),
            edits.setting(caller, service.url_setting, f"https://{service.host}"),
            edits.setting(caller, "TLS_CA", ""),
            edits.manifest(caller, re.compile(r"(- name: TLS_CA\n +)value.*"), rf"\1{trusted}"),
        ]
