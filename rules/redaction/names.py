"""Which names stand for a secret, and where they are in a text."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from string import ascii_lowercase, digits
from typing import NamedTuple


class Certainty(IntEnum):
    """How surely a name stands for a secret."""

    NONE = 0
    DOUBTFUL = 1  # password_label
    FAINT = 2  # STRIPE_KEY
    LIKELY = 3  # token, which parsers have too
    CERTAIN = 4  # DB_PASSWORD


class SecretName(NamedTuple):
    start: int
    end: int
    text: str


# Each pattern matches one whole lower-case word, which may be glued to a prefix: PGPASSWORD.
_SECRET_WORDS = {
    Certainty.CERTAIN: re.compile(
        r"(?!libsecret)\w*(pass(word|wd|wort|phrase|code)|secret|pwd)|psk|authorization"
        r"|(db|my|pg|ssh|smtp|ftp|user|admin|root|store|key|require|redis)(pass|pw)|masterauth"
        r"|(api|app|access|secret|private|priv|license|master|auth)key"
        r"|(api|auth|access|refresh|bearer|session|bot)token"
    ),
    Certainty.LIKELY: re.compile(
        r"\w*(token|credentials?)|tokens|passwords|secrets|apikeys|creds?|pass|pw|pat|jwt|bearer"
        r"|auth|cookies?|\w*sess(ion)?id|salt|pepper|passin|passout|otp"
    ),
    Certainty.FAINT: re.compile(r"keys?|sig|signature|session|sid|pin|sas"),
}
# Every one of those words holds one of these. A literal at the start keeps the search fast.
_STEMS = tuple(
    re.compile(stem + r"[\w.-]{0,60}+", re.ASCII)
    for stem in (
        *("secret", "token", "cred", "key", "auth", "cookie", "jwt", "bearer", r"otp(?![a-z])"),
        r"p(?:ass(?!ed|ing)|wd|epper|(?:w|at|in|sk)(?![a-z]))",
        r"s(?:ess(?:ion|id)|ignature|(?:ig|id|as|alt)(?![a-z]))",
    )
)
_LONGEST_PREFIX = 60

# What the secret word and the one before it mean together. The first pattern that fits decides.
_WITH_A_PREFIX = (
    (Certainty.NONE, r"(max|min|num|total|has|is|use|no|ask|skip|without|persist|unexpected) \w+"),
    (Certainty.NONE, r"(topology|public|pub|partition|routing|cache|label|idempotency|sort) keys?"),
    (Certainty.NONE, r"(pull|mountable|tls|existing) secrets?|(proxy|fastcgi|uwsgi|grpc) pass"),
    (Certainty.NONE, r"(input|output|prompt|completion) tokens|(page|continuation) token"),
    (Certainty.DOUBTFUL, r"(allow|require|enable|disable|show|hide|missing|invalid|with) \w+"),
    (
        Certainty.DOUBTFUL,
        r"(foreign|restore|host|object|row|hash|unique|lookup|group|project) keys?",
    ),
    (Certainty.DOUBTFUL, r"(issue|translation|dedup|state|websocket|ws|recv) keys?"),
    (
        Certainty.FAINT,
        r"(next|prev|previous|last|first|start|end|cancel(lation)?|stop|open) tokens?",
    ),
    (Certainty.FAINT, r"([be]os|pad|unk|sep|cls|mask|special|close|lookahead|expected) tokens?"),
    (Certainty.FAINT, r"(first|second|render|compiler|tests|all|one) pass"),
    (Certainty.LIKELY, r"(self|this|current) token|(api|access|secret|private|signing) keys"),
    (
        Certainty.CERTAIN,
        r"\w+ (token|pass|pw)|(api|app|application|access|account|secret|private) key",
    ),
    (
        Certainty.CERTAIN,
        r"(priv|signing|(en|de)cryption|master|licen[sc]e|auth|client|consumer) key",
    ),
    (Certainty.CERTAIN, r"(deploy|ssh|gpg|hmac|aes|jwt|shared|subscription|admin|pass) key"),
)
# A name that ends so locates or configures a secret, or is an error, as `KeyError` is.
_DESCRIPTION = re.compile(
    r"\b(names?|namespace|ref|file|path|dir|type|mode|enabled|ttl|timeout|seconds|expiry|count"
    r"|expiration|length|size|version|algorithm|class|source|time|prefix|issuer|audience|endpoint"
    r"|host|port|policy|state|status|provider|arn|error|exception|warning"
    r"|(token|vault) (url|uri|id))$"
)
_DOUBTFUL_SUFFIX = re.compile(
    r"(file|filename|path|dir|directory|folder|name|ref|kind|url|uri|id|minute|hour|day|age|lifetime"
    r"|expire|at|date|len|limit|alg|suffix|field|label|param|hint|prompt|message|msg|pattern|regex"
    r"|re|format|method|scheme|scope|helper|hasher|backend|env|var|stdin|command|cmd|username|email"
    r"|domain|region|location|manager|store|rate|usage|index|template|title|description|placeholder"
    r"|fingerprint|strategy|encoder|validator|handler|spec|identity)s?|disabled|required|used"
    r"|changed|py|js|ts|tsx|go|rb|rs|java|php|c|h|cc|cpp|ya?ml|txt|html|md|sh"
)
_NEUTRAL_SUFFIX = re.compile(
    r"prod|production|live|stag(e|ing)|dev|development|test|qa|uat|ci|local|default|base|b|v|value"
    r"|plain|plaintext|raw|text|str|string|hex|json|data|old|new|current|confirm(ation)?|hash"
    r"|primary|secondary|admin|root|ro|rw|header"
)
# With any other suffix, these words are only a topic: AUTH_SERVICE, sessionAffinity.
_TOPICS = ("auth", "authorization", "cookie", "cookies", "session", "sid", "sig", "signature")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SPACED_PREFIX = re.compile(r"\b(?:api|access|secret|private|license|encryption|master) $")
_NAME_CHARACTERS = ascii_lowercase + digits + "_.-"
# What is no part of a name, though it ends in a letter or digit: an escape or a colour.
_ESCAPE = re.compile(r"(?<=\\)[nrt]|(?<=%)[0-9A-F]{2}|(?<=[\[;])\d{1,3}m|(?<=\x1b\[)m")


def words_of(name: str) -> list[str]:
    """Splits snake, kebab, camel and dotted names, and drops their digits."""
    return [word.lower() for word in _WORD.findall(name.removeprefix("-D"))]


@lru_cache(maxsize=4096)
def certainty_of(name: str) -> Certainty:
    """Rates a name by its last secret word, and the words on either side of that."""
    words = words_of(name)
    if is_description(words) or (words[:1] in (["has"], ["is"], ["use"], ["max"])):
        return Certainty.NONE
    if words[-2:] == ["session", "id"] or words[-3:] == ["vault", "secret", "id"]:
        return Certainty.LIKELY
    for index, word in reversed(list(enumerate(words))):
        for certainty, pattern in _SECRET_WORDS.items():
            if pattern.fullmatch(word):
                pair = " ".join(words[max(0, index - 1) : index + 1])
                meanings = (meant for meant, both in _WITH_A_PREFIX if re.fullmatch(both, pair))
                return _with_suffixes(next(meanings, certainty), word, words[index + 1 :])
    return Certainty.NONE


def is_description(words: list[str]) -> bool:
    return bool(_DESCRIPTION.search(" ".join(words)))


def _with_suffixes(certainty: Certainty, word: str, suffixes: list[str]) -> Certainty:
    others = [suffix for suffix in suffixes if not _NEUTRAL_SUFFIX.fullmatch(suffix)]
    if not others or certainty <= Certainty.DOUBTFUL:
        return certainty
    if word in _TOPICS:
        return Certainty.NONE
    if len(others) > 3 or any(map(_DOUBTFUL_SUFFIX.fullmatch, others)):
        return Certainty.DOUBTFUL
    return Certainty(certainty - 1)


def secret_names(text: str) -> Iterator[SecretName]:
    """Each name that may stand for a secret, in order."""
    # Searching lowered text is several times faster than ignoring case. Offsets stay the same.
    lowered = text.encode("ascii", "replace").lower().decode()
    found = {match.end(): match.start() for stem in _STEMS for match in stem.finditer(lowered)}
    for end, stem in sorted(found.items()):
        before = lowered[max(0, stem - _LONGEST_PREFIX) : stem]
        start = stem - len(before) + len(before.rstrip(_NAME_CHARACTERS))
        if escape := _ESCAPE.match(text, start, stem):
            start = escape.end()
        if lowered[start:end] == "key" and (spaced := _SPACED_PREFIX.search(before)):
            start -= len(spaced[0])
        if certainty_of(name := text[start:end]) >= Certainty.FAINT:
            yield SecretName(start, end, name)
