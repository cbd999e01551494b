"""Cuts a running service's log into entries, and gives each line a shape and a level.

An entry is a line, or a stack trace with the line above it. Unlike a CI failure's shape, this one
masks small numbers too: in a service's log they are ids.
"""

import re
from enum import Enum, IntEnum, auto
from functools import lru_cache


class Level(IntEnum):
    INFO = 0
    WARNING = 1
    ERROR = 2


MAX_READ_CHARS = 2000
MAX_SHAPE_CHARS = 600

_WITH_DIGIT = re.compile(r"\b[A-Za-z_]*+\d[\w-]*+(?>(?:[.,:]\d[\w-]*+)*)", re.ASCII)
# What else varies: names of days and months, addresses, and ids that happen to have no digit.
_VARYING = re.compile(
    r"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|[AP]M"
    r"|[a-f]{6,}+|[A-F]{6,}+|[a-z]{2,8}+_[a-z]*+[A-Z][A-Za-z]{6,}+"
    r"|(?=[a-z]*+[A-Z]++[a-z]{1,2}+[A-Z]++[a-z]{1,2}+[A-Z])[A-Za-z]{8,}+)\b",
    re.ASCII,
)
_NAMED_ID = re.compile(r"((?:id|Id|ID|user|session|token)(?:[\"']?[=:] ?[\"']?))[\w#.@-]+")
_EMAIL = re.compile(r"(?<![\w#.+-])[\w#.+-]++@[\w#.-]+")
_MASKED_WORD = re.compile(r"(?<![\w#-])[\w-]*+#[\w#-]*+(?: ?(?:[mµnu]?s|[kKMG]i?B)\b)?")
_AROUND_CODE = re.compile(
    r"(http/#\"? |\b(?:http|error) |\bcode[\"=:]{1,2} ?"
    r"|(?:status|errno|sqlstate|(?:exit|status|error|response)[ _]?code)[^\w#]{1,3}"
    r"|(?:returned|responded) (?=#(?: for | after | from |$|[^ ])))#"
    r"|#( (?:client error|server error|bad |unauthorized|forbidden|service un|internal s))"
)
_LEVEL_NAMES = {
    Level.ERROR: "error err fatal critical crit panic severe emerg alert ftl",
    Level.WARNING: "warning warn wrn",
    Level.INFO: "info inf information debug dbg trace notice verbose",
}
LEVELS = {name: level for level, names in _LEVEL_NAMES.items() for name in names.split()}
_STATED_LEVEL = re.compile(
    rf"\b({'|'.join(LEVELS).upper()})\b|(?:level=\"?|\[|^|\t)({'|'.join(LEVELS)})[\]\"\s:]"
)
_FAILURE = re.compile(
    r"(?<![/=])(?<!no )(?<!without )(?:error|exception)\b(?!=|s)|\bfatal\b|\bpanic\b"
    r"|(?<!# )\bfailed\b(?![=:] ?#)|refused|timed out|denied|out of memory|segmentation fault"
)
_KLOG_LEVELS = {"I": Level.INFO, "W": Level.WARNING, "E": Level.ERROR, "F": Level.ERROR}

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


class EntrySplitter:
    """Joins lines into entries. One is complete once the next begins, or on `flush`."""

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


def line_shape(line: str) -> tuple[str, Level]:
    """Masks ids, times and amounts, but not status codes, and reads the line's level."""
    line = line[:MAX_READ_CHARS]
    shape, level, stated, finders = _refine(_WITH_DIGIT.sub("#", line)[:MAX_SHAPE_CHARS])
    for finder in finders:
        for code in finder.findall(line.lower()):
            shape = f"{shape} {code}"
            if not stated and len(code) == 3 and code[0] == "5":
                level = Level.ERROR
    if line[:1] in _KLOG_LEVELS and line[1:5].isdigit() and line[5:6] == " ":
        return line[0] + shape, _KLOG_LEVELS[line[0]]
    return shape, level


@lru_cache(maxsize=4096)
def _refine(masked: str) -> tuple[str, Level, bool, list[re.Pattern[str]]]:
    """The slow part, done once for all lines that are equal but for their digits."""
    lowered = masked.lower()
    if stated := _STATED_LEVEL.search(masked, 0, 160):
        level = LEVELS[(stated[1] or stated[2]).lower()]
    else:
        level = Level.ERROR if _FAILURE.search(lowered) else Level.INFO
    shape = _NAMED_ID.sub(r"\1#", _VARYING.sub("#", masked))
    if "@" in shape:
        shape = _EMAIL.sub("#", shape)
    shape = " ".join(_MASKED_WORD.sub("#", shape).split())
    places = dict.fromkeys(_AROUND_CODE.findall(lowered))
    return shape, level, bool(stated), [_code_finder(*place) for place in places]


def _code_finder(before: str, after: str) -> re.Pattern[str]:
    """Finds a status or error code again in the unmasked line, by the very text beside it."""
    if after:
        return re.compile(rf"\b([45]\d\d){after}")
    before = re.escape(before).replace(r"\#", r"[\d.]+")
    return re.compile(rf"{before}(\d{{1,5}})\b(?![.:/-]\d)")


def _stands_alone(line: str) -> bool:
    """Whether an indented line is its own entry: some loggers pad a level or a time."""
    return line.lstrip(" ").startswith(("INFO", "WARN", "ERROR", "DEBUG", "20"))
