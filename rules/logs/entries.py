"""Cuts a running service's log into entries: a line, or a stack trace with the line above it."""

import re
from enum import Enum, auto

from rules.logs.shapes import Level, line_shape

MAX_ENTRY_LINES = 200
MAX_LINE_CHARS = 32_000

EXCEPTION = re.compile(
    r"(?<![\w.$/])((?>(?:[\w$]+\.)*)(?:[A-Z][\w$]*)?(?:Error|Exception|Throwable))"
    r"(?: \[\w+\])?(?=:|$)"
)
_TRACEBACK = "Traceback (most recent call last)"
_CHAINED = ("During handling of the above exception", "The above exception was the direct cause")
_CONTINUATIONS = (" ", "\t", "Caused by:", "caused by:", "[signal ", *_CHAINED)
_GOROUTINE = re.compile(r"goroutine \d+ .*\]:$")
_GO_FRAME = re.compile(r"(?=.*\)$)[^\s(]\S*\(|created by |exit status \d")
# What `kubectl logs --prefix --timestamps` puts before every line, those of a trace included.
_TIME = r"\d{4}-\d\d-\d\dT[\d:]{8}\.\d{9}(?:Z|[+-][\d:]+)(?: |$)"
_RUNTIME_PREFIX = re.compile(rf"\[pod/\S+\] ?(?:{_TIME})?|{_TIME}")


class _Inside(Enum):
    TEXT = auto()
    PYTHON_FRAMES = auto()
    GO_FRAMES = auto()


class Entries:
    """An entry is complete only once the next one begins, or on `flush`."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._inside = _Inside.TEXT

    def push(self, line: str) -> list[str] | None:
        """Returns the entry that this line has ended, if any."""
        line = line[:MAX_LINE_CHARS].rstrip()
        if prefix := _RUNTIME_PREFIX.match(line):
            line = line[prefix.end() :]
        if not line:
            return None
        ended = None if self._lines and self._continues(line) else self.flush()
        if line.startswith(_TRACEBACK):
            self._inside = _Inside.PYTHON_FRAMES
        elif line.startswith("goroutine ") and _GOROUTINE.match(line):
            self._inside = _Inside.GO_FRAMES
        elif self._inside is _Inside.PYTHON_FRAMES and not line.startswith((" ", "\t")):
            self._inside = _Inside.TEXT
        if len(self._lines) == MAX_ENTRY_LINES:
            del self._lines[MAX_ENTRY_LINES // 2]  # causes stand at either end
        self._lines.append(line)
        return ended

    def flush(self) -> list[str] | None:
        lines, self._lines, self._inside = self._lines, [], _Inside.TEXT
        return lines or None

    def _continues(self, line: str) -> bool:
        if line[0] in "{0123456789":  # most lines: JSON, or a time or an address first
            return False
        if line.startswith(_CONTINUATIONS):
            return not _stands_alone(line)
        if line.startswith(_TRACEBACK):
            return self._lines[-1].startswith(_CHAINED) or self._awaits_trace()
        if self._inside is _Inside.PYTHON_FRAMES:
            return True
        if line.startswith("goroutine "):
            return bool(_GOROUTINE.match(line))
        if self._inside is _Inside.GO_FRAMES:
            return bool(_GO_FRAME.match(line))
        if line in ("}", "]"):
            return len(self._lines) > 1
        return line[0].isalpha() and bool(EXCEPTION.match(line)) and self._awaits_trace()

    def _awaits_trace(self) -> bool:
        """Whether the entry so far is the line with which a logger announces an exception."""
        first = self._lines[0]
        return (
            len(self._lines) == 1
            and not first.startswith("{")
            and not EXCEPTION.match(first)
            and line_shape(first)[1] is Level.ERROR
        )


def _stands_alone(line: str) -> bool:
    """Some loggers pad a level or a time on the left."""
    return line.lstrip(" ").startswith(("INFO", "WARN", "ERROR", "DEBUG", "20"))
