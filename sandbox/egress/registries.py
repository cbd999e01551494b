"""A package registry, and which requests to it may carry the operator's credentials."""

import base64
import re
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote, urlsplit, urlunsplit

from sandbox.egress.path_tokens import PathToken
from sandbox.protocol import SandboxError

CA_VARIABLES = (
    *("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"),
    *("CARGO_HTTP_CAINFO", "CONDA_SSL_VERIFY", "GIT_SSL_CAINFO"),
)

_DEFAULT_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?|[0-9a-f]*:[0-9a-f:.]+")
_PACKAGE_FILE = re.compile(r"[-_]\d[^/]{0,200}\.(whl|whl\.metadata|tgz|tar\.gz|zip)$")
# GitLab and Gitea serve any repository's source under such a name.
_SOURCE_ARCHIVE = re.compile(r"/(archive|artifacts|raw|releases)/")


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int

    @classmethod
    def of(cls, url: str) -> "Origin":
        """Parses an address. Raises ValueError."""
        parts = urlsplit(url)
        host = parts.hostname or ""
        # A further proxy might read anything else in a name as the end of it.
        if parts.scheme not in _DEFAULT_PORTS or len(host) > 253 or not _HOST.fullmatch(host):
            raise ValueError("not an http or https address")
        return cls(parts.scheme, host, parts.port or _DEFAULT_PORTS[parts.scheme])

    @property
    def is_loopback(self) -> bool:
        return self.host in ("localhost", "127.0.0.1")

    @property
    def name(self) -> str:
        """The host and any unusual port, as an operator would list it."""
        return self.authority.removesuffix(f":{_DEFAULT_PORTS[self.scheme]}")

    @property
    def authority(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


@dataclass(frozen=True, slots=True)
class Registry:
    url: str
    """As the sandbox knows it: with no credentials."""
    authorization: str | None = field(default=None, repr=False)
    path_token: PathToken | None = None

    @classmethod
    def at(cls, url: str, authorization: str | None = None) -> "Registry":
        """Builds a registry, moving any user and password from the address to `authorization`."""
        parts = urlsplit(url)
        bare = urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path, "", ""))
        try:
            Origin.of(bare)
        except ValueError:
            raise SandboxError(
                f"A {parts.scheme or 'package'} registry in the worker's configuration has no "
                "valid address. Percent-encode any / ? or # in its password."
            ) from None
        if parts.username:
            authorization = basic(unquote(parts.username), unquote(parts.password or ""))
        return cls(bare, authorization)

    @property
    def origin(self) -> Origin:
        return Origin.of(self.url)

    @property
    def is_private(self) -> bool:
        return bool(self.authorization or self.path_token)

    @property
    def url_with_token(self) -> str:
        parts = urlsplit(self.url)
        real = self.path_token.add_to(parts.path) if self.path_token else None
        return parts._replace(path=real).geturl() if real else self.url

    @property
    def folder(self) -> str:
        """The path that it serves, less `simple`: a Python index keeps its files beside that."""
        return re.sub(r"/\+?simple$", "", unquote(urlsplit(self.url).path).rstrip("/")) + "/"

    def secrets(self) -> list[bytes]:
        """Every form in which a reply might repeat the credentials."""
        scheme, _, value = (self.authorization or "").partition(" ")
        forms = [value.encode()]
        if scheme == "Basic":
            user, _, password = base64.b64decode(value + "==").partition(b":")
            forms.append(password or user)
        return [form for form in forms if len(form) >= 8]


def basic(user: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


def is_plain_path(target: str) -> bool:
    """Whether every server would take the path for the folder that it seems to be in."""
    return not re.search(r"(^|/)\.\.?(/|$)|[\\;%#]|//", unquote(target.partition("?")[0]))


def credentials_for(target: str, registries: list[Registry]) -> Registry | None:
    """Picks, among the registries of one origin, the one whose credentials a request gets.

    GitLab and Artifactory serve their whole API beside their packages, to the same token. So it
    goes only with requests within the registry's folder, and for package files, which some keep
    elsewhere.
    """
    if not is_plain_path(target):
        return None
    path = unquote(target.partition("?")[0])
    for registry in sorted(registries, key=lambda registry: -len(registry.folder)):
        if (path + "/").startswith(registry.folder):
            is_account = path.startswith(registry.folder + "-/")  # npm's tokens and users.
            return None if is_account else registry
    is_source = path.endswith((".tar.gz", ".zip")) and _SOURCE_ARCHIVE.search(path)
    return registries[0] if registries and _PACKAGE_FILE.search(path) and not is_source else None
