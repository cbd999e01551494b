"""A step's lines as one buffer, so that a pattern reads many lines in a single call."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import accumulate
from typing import NamedTuple

from rules.patterns import compiled

MAX_LINE_CHARS = 1000

# What CI and task runners put before a tool's own line: annotations, then Turborepo's,
# pnpm's and Ant's labels. Without them a line reads the same in CI and in a terminal.
_ANNOTATION = rb"(?:##\[error\]|::error(?: [^\n]*?)?::)"
_TASK = (
    rb"(?:[@\w/.-]{1,60}+:|[\w.-]{1,30}+/[\w/.-]{1,60}+ )"
    rb"(?:build|test|lint|check|type-?check|format)[\w:-]{0,30}+(?<=:)(?: |(?=\n))"
    rb"| *+\[javac\] "
)
_LABEL = rb"\n(?:%s(?:%s)?|%s)" % (_ANNOTATION, _TASK, _TASK)


class LineMatch(NamedTuple):
    """A pattern's match: the line's row in the step, and the named groups that took part."""

    row: int
    fields: dict[str, str]


class StepText:
    def __init__(self, lines: Sequence[str], command: str) -> None:
        self.lines = lines
        self._command = command.encode(errors="replace")
        joined = "\n".join([line[:MAX_LINE_CHARS] for line in lines])
        self._labelled = f"\n{joined}\n".encode(errors="replace")
        self._buffer = re.sub(_LABEL, b"\n", self._labelled)[1:]
        self._starts = array("q", accumulate(map(len, BytesIO(self._buffer)), initial=0))
        self._unmatched: dict[str, range] = {}
        self._all_matches: dict[str, list[LineMatch]] = {}

    def __len__(self) -> int:
        return len(self.lines)

    def rows(self, start: int, stop: int) -> bytes:
        return self._buffer[self._starts[start] : self._starts[min(stop, len(self))] - 1]

    def row(self, row: int) -> str:
        return self.rows(row, row + 1).decode()

    def with_blank_rows(self, rows: set[int]) -> "StepText":
        lines = ["" if row in rows else line for row, line in enumerate(self.lines)]
        return StepText(lines, self._command.decode())

    def tail(self, size: int) -> range:
        """The last rows, as many as fit in that many bytes."""
        return range(bisect_left(self._starts, len(self._buffer) - size), len(self))

    def search(self, pattern: str, start: int, stop: int) -> Iterator[LineMatch]:
        """The first match on each of the rows from `start` up to `stop`."""
        while found := self.first(pattern, start, stop):
            yield found
            start = found.row + 1

    def first(self, pattern: str, start: int, stop: int) -> LineMatch | None:
        stop = min(stop, len(self))
        # Many matches may look for one distant line: the rows between are read only once.
        unmatched = self._unmatched.get(pattern, range(0))
        origin, start = (unmatched.start, unmatched.stop) if start in unmatched else (start, start)
        if start >= stop:
            return None
        found = compiled(pattern).search(self._buffer, self._starts[start], self._starts[stop] - 1)
        row = bisect_right(self._starts, found.start()) - 1 if found else stop
        self._unmatched[pattern] = range(origin, row)
        if found is None:
            return None
        groups = found.groupdict().items()
        return LineMatch(
            row, {k.decode(): v.decode(errors="replace").strip() for k, v in groups if v}
        )

    def contains(self, pattern: str) -> bool:
        """Whether any line matches, with its label or without: a label may name the tool."""
        return any(compiled(pattern).search(each) for each in (self._buffer, self._labelled))

    def command_contains(self, pattern: str) -> bool:
        return compiled(pattern).search(self._command) is not None

    def find_all(self, pattern: str) -> list[LineMatch]:
        if pattern not in self._all_matches:
            self._all_matches[pattern] = list(self.search(pattern, 0, len(self)))
        return self._all_matches[pattern]
