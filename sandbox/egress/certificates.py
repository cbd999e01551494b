"""Certificates: those that the worker trusts, and the proxy's own.

The proxy has to read a request to tell a download from an upload, and to add credentials. It could
hand out plain local addresses instead, but lockfiles would come back naming those.
"""

import ipaddress
import re
import ssl
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12
from cryptography.x509.oid import ExtendedKeyUsageOID

from sandbox.host import memory_file

SYSTEM_BUNDLES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt")
_PEM = serialization.Encoding.PEM
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")
_SIGNS_CERTIFICATES = x509.KeyUsage(
    key_cert_sign=True,
    crl_sign=False,
    digital_signature=False,
    content_commitment=False,
    key_encipherment=False,
    data_encipherment=False,
    key_agreement=False,
    encipher_only=False,
    decipher_only=False,
)


def client_context(files: Iterable[str]) -> ssl.SSLContext:
    """Trusts the system's authorities, and those in the files."""
    found: list[bytes] = []
    for file in dict.fromkeys([*SYSTEM_BUNDLES, *files]):
        with suppress(OSError):
            found += _CERTIFICATE.findall(Path(file).expanduser().read_bytes())
    context = ssl.create_default_context(cadata=b"\n".join(dict.fromkeys(found)).decode() or None)
    # Python 3.13 would turn down company authorities that every package manager accepts.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


class CertificateAuthority:
    """Signs the proxy's certificates for one command. Its key is never stored."""

    def __init__(self) -> None:
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._certificate = (
            _certificate("Autofix sandbox", self._key, self._key)
            .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
            .add_extension(_SIGNS_CERTIFICATES, critical=True)
            .sign(self._key, hashes.SHA256())
        )

    def as_pem(self) -> bytes:
        return self._certificate.public_bytes(_PEM)

    def as_java_store(self) -> bytes:
        entry = pkcs12.PKCS12Certificate(self._certificate, b"autofix")
        return pkcs12.serialize_java_truststore([entry], serialization.NoEncryption())

    def server_context(self, *hosts: str) -> ssl.SSLContext:
        key = ec.generate_private_key(ec.SECP256R1())
        certificate = (
            _certificate("Autofix proxy", key, self._key)
            .add_extension(x509.SubjectAlternativeName(map(_general_name, hosts)), critical=False)
            .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
            .sign(self._key, hashes.SHA256())
        )
        form = serialization.PrivateFormat.PKCS8
        secret = key.private_bytes(_PEM, form, serialization.NoEncryption())
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        with memory_file(certificate.public_bytes(_PEM) + secret) as file:
            context.load_cert_chain(f"/proc/self/fd/{file.fileno()}")
        return context


def _certificate(
    name: str, key: ec.EllipticCurvePrivateKey, signer: ec.EllipticCurvePrivateKey
) -> x509.CertificateBuilder:
    now = datetime.now(UTC)
    return (
        x509.CertificateBuilder(
            issuer_name=x509.Name.from_rfc4514_string("CN=Autofix sandbox"),
            subject_name=x509.Name.from_rfc4514_string(f"CN={name}"),
            public_key=key.public_key(),
            serial_number=x509.random_serial_number(),
        )
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=7))
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
        .add_extension(
            x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), False
        )
    )


def _general_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)
