"""Tells from its name, or from its looks, whether a setting's value is a secret."""

import re
from functools import lru_cache

from rules.redaction.names import certainty_of, is_description, words_of

# This matches a name that has been split into lower-case words: SENTRY_DSN is `sentry dsn`.
_MAY_HOLD_A_SECRET = re.compile(
    r"conn(ection)? ?str|(user|custom) data|\b(dsn|seed|pem)\b|\blicen[sc]e$|webhook( url)?$"
    r"|kubeconfig|dockerconfig|secure value"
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
    """Among settings, hiding too much costs less than in code, so the least sign is enough."""
    words = words_of(name)
    if words in (["key"], ["keys"]):
        return name == "KEY"
    may_hold_one = _MAY_HOLD_A_SECRET.search(" ".join(words)) and not is_description(words)
    return bool(certainty_of(name) or may_hold_one)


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
