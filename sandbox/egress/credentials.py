"""Puts the operator's credentials into requests, and takes them out of what comes back."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urljoin, urlsplit

from sandbox.egress.path_tokens import PLACEHOLDER, PathToken
from sandbox.egress.registries import Origin, Registry, credentials_for, is_plain_path

_USER_IN_ADDRESS = re.compile(rb"(https?://)[^/\s\"'<>@]{1,4096}@")
# npm's accounts, and git's objects, which are compressed and so cannot be scrubbed.
_NOT_PACKAGES = re.compile(r"/-/(npm/v1/(tokens|user)|user/|whoami|org/|team/)|\.git/")
_IN_LINK = f"{PLACEHOLDER}-0"  # The registries' own addresses count from 1.
_MAX_LINK = 2048
_BEFORE_LINK = b" \t\r\n\"'<>"


@dataclass(frozen=True, slots=True)
class AuthorizedRequest:
    target: str = field(repr=False)
    authorization: str | None = field(default=None, repr=False)


class RegistryCredentials:
    def __init__(self, registries: Iterable[Registry]) -> None:
        self._private = [registry for registry in registries if registry.is_private]
        self._path_tokens = [
            (each.origin, each.path_token) for each in self._private if each.path_token
        ]
        self._links: dict[tuple[Origin, str], str] = {}
        """Tokens that a registry has put elsewhere in links, by what came before them there."""

    def private_at(self, origin: Origin) -> list[Registry]:
        return [registry for registry in self._private if registry.origin == origin]

    def authorize(self, origin: Origin, target: str) -> AuthorizedRequest | None:
        """Adds credentials to a request, or returns None where it gets none."""
        here = self.private_at(origin)
        owner = credentials_for(target, [each for each in here if each.authorization])
        real = self._with_token(origin, target) if _is_for_packages(target) else None
        if not (owner or real):
            return None
        return AuthorizedRequest(real or target, owner.authorization if owner else None)

    def scrub(self, text: bytes, source: str | None, *, has_links: bool) -> bytes:
        """Removes credentials from a reply. Links in one with a `source` will still work."""
        if has_links:
            text = _USER_IN_ADDRESS.sub(rb"\1", text)
        for origin, each in self._path_tokens:
            text = _with_public_paths(text, origin, each)
        for token in (token for _, each in self._path_tokens for token in each.tokens):
            text = self._without_token(text, token, source)
        for secret in (secret for each in self._private for secret in each.secrets()):
            text = text.replace(secret, b"redacted")
        return text

    def _with_token(self, origin: Origin, target: str) -> str | None:
        before, placeholder, after = target.partition(_IN_LINK)
        if placeholder and (token := self._links.get((origin, before))):
            return before + token + after
        here = [each for at, each in self._path_tokens if at == origin]
        # A repository that holds the token itself, as in a lockfile, needs nothing added.
        if any(token in target for each in here for token in each.tokens):
            return None
        longest_first = sorted(here, key=lambda each: -len(each.shown))
        return next(filter(None, (each.add_to(target) for each in longest_first)), None)

    def _without_token(self, text: bytes, token: str, source: str | None) -> bytes:
        forms = {token, unquote(token), quote(token, safe=""), quote(unquote(token), safe="")}
        pattern = b"|".join(re.escape(form.encode()) for form in sorted(forms, key=len)[::-1])
        *heads, tail = re.split(pattern, text, flags=re.IGNORECASE)
        for head in heads if source else ():
            self._remember_link(head[-_MAX_LINK:], token, str(source))
        return _IN_LINK.encode().join([*heads, tail])

    def _remember_link(self, before: bytes, token: str, source: str) -> None:
        start = before[max(map(before.rfind, _BEFORE_LINK)) + 1 :].decode("latin-1")
        try:
            link = urljoin(source, start.replace("\\/", "/").replace("&amp;", "&") + _IN_LINK)
            origin = Origin.of(link)
        except ValueError:
            return
        target = urlsplit(link)._replace(scheme="", netloc="").geturl()
        if start and target.endswith(_IN_LINK):
            self._links[origin, target.removesuffix(_IN_LINK)] = token


def _is_for_packages(target: str) -> bool:
    return is_plain_path(target) and not _NOT_PACKAGES.search(unquote(target))


def _with_public_paths(text: bytes, origin: Origin, token: PathToken) -> bytes:
    """Hides the token in links to the origin, whole or from its root. JSON may escape slashes."""
    for slash in ("/", "\\/"):
        host, real, shown = (
            part.replace("/", slash).encode()
            for part in (f"//{origin.name}", token.real, token.shown)
        )
        starts = rb"(?:(?<=%b)|(?<![^\s\"'<>]))" % re.escape(host)
        if real in text:
            text = shown.join(re.split(starts + re.escape(real) + rb"(?![\w.%-])", text))
    return text
