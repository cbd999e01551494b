"""Tells from its name, or from its looks, whether a setting's value is a secret."""

import re
from functools import lru_cache

# These match a name that has been split into lower-case words: DB_PASSWORD is `db password`.
_SECRET = re.compile(
    r"passw|passphrase|passcode|secret|token|credential|conn(ection)? ?str|(user|custom) data"
    r"|(?<!by)(?<!com)pass\b|pwd?\b|\b(pat|sas|dsn|creds?|salt|pepper|seed|jwt|bearer|pin|pem)\b"
    r"|(?<!mon)(?<!hot)keys?\b|\b(auth|authorization|cookie|signature|licen[sc]e)( header)?$"
    r"|webhook( url)?$|kubeconfig|dockerconfig|secure value"
)
# These name, place or tune a secret, or complain of one (`KeyError`), and are not one.
_ABOUT_A_SECRET = re.compile(
    r"^keys?$|\b(topology|public|partition|routing|cache|label|idempotency|sort) keys?$"
    r"|\b(names?|namespace|ref|file|path|dir|type|mode|enabled|ttl|timeout|seconds|expiry|count"
    r"|expiration|length|size|version|algorithm|class|source|time|prefix|issuer|audience|endpoint"
    r"|host|port|policy|state|status|provider|arn|error|exception|warning)$"
    r"|\b(token|vault) (url|uri|id)$"
    r"|\b(pull|mountable|tls|existing) secrets?$|\b(max|input|output|total) tokens$"
)
_HARMLESS = re.compile(
    r"(?i)['\"]?(|true|false|yes|no|on|off|none|null|enabled|disabled|\$[({]\w+[)}]"
    r"|<(set to|none|nil|unset).*|\(v1:[\w.\[\]'/-]+\)|[{\[][\]}]?)['\"]?,?"
)
_RANDOM = re.compile(
    r"(?=\S*[a-z]\d)(?=\S*\d[A-Z])(?=\S*[A-Z][a-z])[A-Za-z0-9+_~-][\w+/~-]{19,}=*"
    r"|[0-9a-f]{32}|[0-9a-f]{48,}",
    re.ASCII,
)
_IDENTIFIER = re.compile(r"(?i)(sha\d*|hash|digest|id|name|version|revision|tag)$|checksum")
_COLLECTION = re.compile(r"(?i)passwords|secrets|credentials|tokens|api_?keys")


@lru_cache(maxsize=4096)
def names_a_secret(name: str) -> bool:
    words = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()
    return name == "KEY" or bool(_SECRET.search(words) and not _ABOUT_A_SECRET.search(words))


def is_named_secret(name: str, value: object) -> bool:
    """A switch, or a reference to a secret, may be the very fault, and is not one."""
    return names_a_secret(name) and not _HARMLESS.fullmatch(str(value))


def is_secret_setting(name: str, value: object) -> bool:
    """For variables and the like, where a value that looks random is hidden under any name."""
    looks_random = isinstance(value, str) and _RANDOM.fullmatch(value)
    return bool(looks_random and not _IDENTIFIER.search(name)) or is_named_secret(name, value)


def names_many_secrets(name: str) -> bool:
    return bool(_COLLECTION.fullmatch(name))


def as_variable(name: str) -> str:
    """A field called `key` points to something. A variable called so holds one."""
    return "KEY" if name.lower() == "key" else name
