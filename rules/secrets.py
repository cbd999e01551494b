"""The redactor, through which everything for a model, GitHub, Slack or a log passes."""

import html
import json
import re
from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from threading import Lock
from typing import Any
from urllib.parse import quote, quote_plus

from rules.redaction.detection import Span, secrets_by_context

MARK = "[REDACTED:autofix]"
"""Replaces a secret. It is unlike anything that ordinary code holds."""

_MIN_SECRET_CHARS = 6
# A mark can change how the text beside it reads. Only crafted text needs more passes.
_MAX_PASSES = 5

# What may stand right before a key, though it ends in a letter or digit: an escape or a colour.
_SEPARATORS = (r"\\[nrt]", r"%[0-9A-Fa-f]{2}", r"\[m", r"[\[;]\dm", r"[\[;]\d\dm")


def _word_starting(prefix: str, letters: str = "A-Za-z0-9") -> str:
    """A pattern for a word with this prefix. It looks behind only afterwards, for speed."""
    after_separator = "|".join(f"(?<={separator}{prefix})" for separator in _SEPARATORS)
    return f"{prefix}(?:(?<![{letters}]{prefix})|{after_separator})"


def _compiled(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.ASCII) for pattern in patterns]


# Each shape opens with a literal, which is what lets the search run at memory speed.
_VENDOR_KEYS = _compiled(
    # GitHub and GitLab
    r"ghs_[\w.-]{35,}\w",
    r"gh[pousr]_[A-Za-z0-9]{16,}",
    r"github_pat_\w{22,}",
    r"glpat-[\w-]{20,}",
    # Anthropic, OpenAI and Hugging Face
    _word_starting("sk-", "A-Za-z0-9-")
    + r"(?:(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|[A-Za-z0-9]{32,})",
    r"hf_[A-Za-z0-9]{34,}",
    # Slack
    r"xox[abeprs]-[A-Za-z0-9-]{10,}",
    r"xapp-\d-[A-Za-z0-9-]{10,}",
    r"hooks\.slack\.com/(?:services|workflows|triggers)/(?P<secret>[\w/]{20,})",
    # AWS and Google
    _word_starting("A[KS]IA") + r"[A-Z0-9]{16}(?![A-Za-z0-9])",
    _word_starting("AIza") + r"[\w-]{35}(?![\w-])",
    # npm, PyPI and Docker Hub
    r"npm_[A-Za-z0-9]{36}",
    r"pypi-AgE[\w-]{50,}",
    r"dckr_pat_[\w-]{20,}",
    # Stripe, Vault and SendGrid
    r"sk_live_[A-Za-z0-9]{16,}",
    r"rk_live_[A-Za-z0-9]{16,}",
    r"hv[sb]\.[\w-]{24,}",
    r"SG\.[\w-]{22}\.[\w-]{43}",
)
_LIKELY = _compiled(
    # A JSON web token
    _word_starting("eyJ", r"\w-") + r"[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}",
    # In an address: a password that is no placeholder or port, or a token in place of a user
    r"://[^\s/:@'\"]{0,200}+:(?P<secret>(?![$%{<*]|\d{1,5}[?#])[^\s/'\"]{1,600})@(?=[\w\[])",
    r"://(?P<secret>[A-Za-z0-9_-]{24,600}+)@",
    r"jdbc:oracle:\w{1,8}:\w{1,60}/(?P<secret>(?![$%{<*])[^\s@]{1,200})@",
    # In a header whose name is cut off
    r"Bearer (?P<secret>(?=[A-Za-z._-]{0,40}\d)[\w.~+/=-]{20,})",
)
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?P<body>(?>(?:[^-`]|-(?!----)){0,16000}))(?P<end>-----END)?"
)


class Redactor:
    """Hides known secrets, in any usual encoding, and whatever looks like one."""

    def __init__(self, known_secrets: Iterable[str] = ()) -> None:
        self._lock = Lock()
        self._forms: dict[str, set[str]] = {}
        self._holders: Counter[str] = Counter()
        for secret in known_secrets:
            self.add(secret)

    def add(self, secret: str) -> None:
        with self._lock:
            self._forms[secret] = _encodings_of(secret.strip())
            self._holders[secret] += 1

    def discard(self, secret: str) -> None:
        """Undoes one `add`. Two runs may hold the same secret."""
        with self._lock:
            self._holders[secret] -= 1
            if self._holders[secret] <= 0:
                del self._holders[secret]
                self._forms.pop(secret, None)

    def redact(self, text: str) -> str:
        """The text with a mark for each secret, and every line break and backtick in its place.

        Marks that are there already are left alone, so a second redaction changes nothing.
        """
        for _ in range(_MAX_PASSES):
            if (redacted := hide_spans(text, self._secrets)) == text:
                break
            text = redacted
        return text

    def redact_nested(self, value: object, *, verbatim: Collection[str] = ()) -> Any:
        """JSON-like data with each string redacted, but for those under a `verbatim` key.

        Name there what a mark would corrupt, such as a patch. Keys stay as they are.
        """
        match value:
            case str():
                return self.redact(value)
            case Mapping():
                return {
                    key: item if key in verbatim else self.redact_nested(item, verbatim=verbatim)
                    for key, item in value.items()
                }
            case list() | tuple() | set() | frozenset():
                return [self.redact_nested(item, verbatim=verbatim) for item in value]
        return value

    def holds_secret(self, text: str) -> bool:
        """Whether the text has a known secret, a vendor's key or a private key. No guesses."""
        return next(self._certain(text), None) is not None

    @staticmethod
    def holds_mark(text: str) -> bool:
        return MARK in text

    def _secrets(self, text: str) -> Iterator[Span]:
        yield from self._certain(text)
        yield from _matches(_LIKELY, text)
        yield from secrets_by_context(text)

    def _certain(self, text: str) -> Iterator[Span]:
        with self._lock:
            forms = set().union(*self._forms.values())
        for form in forms:
            start = text.find(form)
            while start >= 0:
                yield start, start + len(form)
                start = text.find(form, start + len(form))
        yield from _matches(_VENDOR_KEYS, text)
        yield from _private_keys(text)


def hide_spans(text: str, find: Callable[[str], Iterable[Span]]) -> str:
    """Puts a mark in each span that is found between the marks which are there already."""
    return MARK.join(_marked(piece, find(piece)) for piece in text.split(MARK))


def _marked(text: str, spans: Iterable[Span]) -> str:
    pieces, position = [], 0
    for start, end in _merged(spans):
        # Markdown is redacted too, and without a backtick its code could turn into mentions.
        pieces += [text[position:start], re.sub(r"[^\n`]+", MARK, text[start:end])]
        position = end
    return "".join([*pieces, text[position:]])


def _encodings_of(secret: str) -> set[str]:
    if len(secret) < _MIN_SECRET_CHARS:
        return set()
    raw = secret.encode(errors="surrogateescape")
    forms = {secret, html.escape(secret), quote_plus(raw)}
    forms.update(quote(raw, safe) for safe in ("", "/", "!'()*"))  # The last is JavaScript's way.
    quoted = repr(secret), json.dumps(secret), json.dumps(secret, ensure_ascii=False)
    forms.update(literal[1:-1] for literal in quoted)
    forms.update(line for line in secret.splitlines() if len(line) >= 16 and "-----" not in line)
    forms.add(b64encode(raw).decode())
    # Inside longer base64, as in a Basic header, the secret may start at any of three offsets.
    for offset in range(3):
        inner = raw[offset:]
        encoded = b64encode(inner[: len(inner) // 3 * 3]).decode()
        if len(encoded) >= 8:
            forms.update((encoded, encoded.replace("+", "-").replace("/", "_")))
    return forms


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _matches(patterns: Iterable[re.Pattern[str]], text: str) -> Iterator[Span]:
    for pattern in patterns:
        for match in pattern.finditer(text):
            yield match.span(match.lastgroup or 0)


def _private_keys(text: str) -> Iterator[Span]:
    for block in re.finditer(_PRIVATE_KEY, text):
        start, end = block.span("body")
        runs = [run.span() for run in re.compile(r"[A-Za-z0-9+/=]{20,}").finditer(text, start, end)]
        # Code that only names the header is followed by no key.
        if not runs or runs[0][0] - start > 200:
            continue
        if block["end"]:
            yield runs[0][0], start + len(block["body"].rstrip())
        else:
            yield from (run for run in runs if run[1] - run[0] >= 40)
