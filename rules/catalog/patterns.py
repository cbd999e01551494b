"""Every pattern runs on RE2, whose time is linear in the text whatever the pattern."""

from functools import lru_cache
from typing import Any

import re2

# A compiled pattern grows as it is used, up to this size, and repositories supply patterns too.
_PATTERN_BYTES = 512 * 1024
_PATTERNS_KEPT = 1024


def options() -> Any:
    chosen = re2.Options()
    chosen.never_nl = True
    chosen.log_errors = False
    return chosen


def by_line(pattern: str) -> bytes:
    """The pattern, with `^` and `$` meaning the ends of a line."""
    return f"(?m){pattern}".encode()


@lru_cache(maxsize=_PATTERNS_KEPT)
def compiled(pattern: str) -> Any:
    limited = options()
    limited.max_mem = _PATTERN_BYTES
    return re2.compile(by_line(pattern), limited)


@lru_cache(maxsize=_PATTERNS_KEPT)
def fields_of(pattern: str) -> frozenset[str]:
    return frozenset(name.decode() for name in compiled(pattern).groupindex)
