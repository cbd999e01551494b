"""Line-by-line patterns on RE2, whose time is linear in the text whatever the pattern.

Rules use `compiled`, which reads UTF-8 and captures groups. The other functions only find lines,
for patterns of our own, and read bytes.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

import re2

# A compiled pattern grows as it is used, up to this size, and repositories supply patterns too.
_RULE_BYTES = 512 * 1024
_RULES_KEPT = 1024


def options() -> Any:
    chosen = re2.Options()
    chosen.never_nl = True
    chosen.log_errors = False
    return chosen


def by_line(pattern: str) -> bytes:
    """The pattern, with `^` and `$` meaning the ends of a line."""
    return f"(?m){pattern}".encode()


@lru_cache(maxsize=_RULES_KEPT)
def compiled(pattern: str) -> Any:
    limited = options()
    limited.max_mem = _RULE_BYTES
    return re2.compile(by_line(pattern), limited)


@lru_cache(maxsize=_RULES_KEPT)
def fields_of(pattern: str) -> frozenset[str]:
    return frozenset(name.decode() for name in compiled(pattern).groupindex)


def any_of(*patterns: str) -> str:
    return "|".join(patterns)


def first_matching(patterns: tuple[str, ...], line: str) -> int | None:
    """The index of the first of the patterns that is found in the line."""
    return min(_byte_set(patterns).Match(line.encode()) or (), default=None)


def position_of(pattern: str, line: str) -> int:
    """Where the pattern is first found in the line, or 0."""
    data = line.encode()
    match = _byte_regex(pattern).search(data)
    return len(data[: match.start()].decode(errors="ignore")) if match else 0


def matching_lines(pattern: str, text: str) -> Iterator[tuple[int, str]]:
    """The index and text of each line in which the pattern is found."""
    regex, data = _byte_regex(pattern), text.encode()
    index = position = 0
    while position <= len(data) and (match := regex.search(data, position)):
        found = match.end()
        start, end = data.rfind(b"\n", 0, found) + 1, data.find(b"\n", found)
        end = len(data) if end < 0 else end
        index += data.count(b"\n", position, start)
        yield index, data[start:end].decode()
        index, position = index + 1, end + 1


@cache
def _byte_regex(pattern: str) -> Any:
    return re2.compile(by_line(pattern), _byte_options())


@cache
def _byte_set(patterns: Sequence[str]) -> Any:
    regexes = re2.Set.SearchSet(_byte_options())
    for pattern in patterns:
        regexes.Add(pattern.encode())
    regexes.Compile()
    return regexes


def _byte_options() -> Any:
    chosen = options()
    # Reading UTF-8 byte by byte keeps the automata small. A class cannot hold "é"; a group can.
    chosen.encoding = re2.Options.Encoding.LATIN1
    chosen.never_capture = True
    chosen.max_mem = 48 << 20
    return chosen
