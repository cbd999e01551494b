"""Finds a token in the path of a registry's address, and the path to show instead."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from urllib.parse import unquote

PLACEHOLDER = "autofix-hidden-token"
"""Replaces a token in a path, where the registry has no known address without it."""

# Where vendors put the token, and the address at which they take it as a password instead.
_VENDORS = (
    (r"dl\.cloudsmith\.io", r"/(?!public/|basic/)(?P<token>[^/]+)(/[^/]+/[^/]+)", r"/basic\2"),
    (r".+\.fury\.io", r"/(?P<token>[^/]+)(/(?!simple/?$)[^/]+)", r"\2"),
    (r"packagecloud\.io", r"/priv/(?P<token>[^/]+)(/[^/]+/[^/]+)", r"\2"),
    (r".+\.myget\.org", r"(/F/[^/]+)/auth/(?P<token>[^/]+)", r"\1"),
    (r".+", r"(.*?)/t/(?P<token>[^/]+)(.*?)(?=(?:/simple)?/?$)", r"\1\3"),  # conda's servers
)
# These name feeds and projects by ids that look like tokens, and take no token in the path.
_WITHOUT_TOKENS = re.compile(
    r"[^/]*(\.pkg\.dev|\.cloudsmith\.io|\.fury\.io|\.codeartifact\.[^/]+)/"
    r"|[^/]*/(artifactory|repository|nexus|api/v4|api/packages)/|.*/_packaging/"
)
_WORD = re.compile(
    r"[a-z]{1,15}\d{0,4}|[A-Z]{1,8}\d{0,4}|([a-z]{3,})?([A-Z][a-z]{2,})+\d{0,4}|\d{0,8}|[a-z\d]{1,4}"
)
_SAYS_SECRET = re.compile(r"(?i)token|secret|passw|api.?key")
_MIN_LENGTH = 8


@dataclass(frozen=True, slots=True)
class PathToken:
    """Paths that begin with `shown` inside the sandbox begin with `real` at the registry."""

    shown: str
    real: str = field(repr=False)
    tokens: tuple[str, ...] = field(repr=False)

    def add_to(self, target: str) -> str | None:
        """Puts the token into a target, or returns None if that is outside `shown`."""
        rest = target.removeprefix(self.shown)
        fits = target.startswith(self.shown) and rest[:1] in ("", "/", "?")
        return self.real + rest if fits else None


def find_path_token(
    host: str, path: str, known_secrets: Collection[str] = (), placeholder: str = PLACEHOLDER
) -> PathToken | None:
    """Finds a token by the vendor's layout, or else as each part that is no plain name."""
    for hosts, layout, shown in _VENDORS:
        if re.fullmatch(hosts, host) and (found := re.match(layout, path)):
            return PathToken(found.expand(shown), found[0], (found["token"],))
    only_names = _WITHOUT_TOKENS.match(host + path)
    parts = path.split("/")
    secret = [
        len(part) >= _MIN_LENGTH and (part in known_secrets or not (only_names or _is_name(part)))
        for part in map(unquote, parts)
    ]
    if not any(secret):
        return None
    head = list(zip(parts, secret, strict=True))[: len(secret) - secret[::-1].index(True)]
    return PathToken(
        shown="/".join(placeholder if is_secret else part for part, is_secret in head),
        real="/".join(part for part, _ in head),
        tokens=tuple(part for part, is_secret in head if is_secret),
    )


def _is_name(part: str) -> bool:
    words = re.split(r"[-_.+@~/ ]", part)
    return all(map(_WORD.fullmatch, words)) and not _SAYS_SECRET.search(part)
