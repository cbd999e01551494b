"""Groups the entries of a running service's log that are the same thing happening again."""

import json
import re
from collections import OrderedDict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from rules.fingerprint import fingerprint
from rules.logs.entries import EXCEPTION, LEVELS, MAX_ENTRY_LINES, EntrySplitter, Level, line_shape
from rules.logs.terminal import printable

MAX_GROUPS = 4000
MAX_SAMPLE_CHARS = 8000
MAX_SUMMARY_CHARS = 1000

_MAX_FRAMES = 5

_PYTHON_FRAME = re.compile(r'File "(.+)", line \d+, in (.+)')
_AT_FRAME = re.compile(r"at (?:async )?(.*(?:[:(]\w.*|\)))")
_GO_FRAME = re.compile(r"(\S+)\([^()]*\)$")
_POSITION = re.compile(r"(?::line |:)\d+| ~?\[.*\]$|(?<=[( ])\S*/|^(?:file:)?/\S*/")
_LIBRARY = re.compile(
    r"site-packages|dist-packages|/lib/python|node_modules|node:|\$\$|\$Proxy|Generated\w+Accessor"
    r"|^at (?:java|javax|jakarta|jdk|sun|kotlin|scala|org\.springframework|org\.apache)[./]"
    r"|^(?:runtime|net/http|reflect)[./]|^panic\("
)
_TYPE = re.compile(r"[:\s]")
_PANIC = re.compile(r"\b(?:panic|fatal error)\b.*")
_LEVEL_KEYS = ("level", "severity", "levelname", "log.level", "lvl", "@l", "LogLevel")
_MESSAGE_KEYS = ("msg", "message", "event", "@m", "@mt", "Message", "log")
_ERROR_KEYS = (
    *("err", "error", "exception", "exc_info", "stack", "stack_trace", "stacktrace", "traceback"),
    *("error.type", "error.message", "error.stack_trace", "@x", "Exception"),
)
_ERROR_PARTS = ("type", "name", "kind", "class", "message", "stack", "stack_trace", "stacktrace")


@dataclass(slots=True)
class LogGroup:
    key: str
    level: Level
    summary: str
    sample: str
    """The first entry, with its stack trace."""
    latest: str
    """The summary of the last entry."""
    count: int
    first: int
    last: int
    """Positions in the log, counted in entries."""

    @property
    def is_error(self) -> bool:
        return self.level is Level.ERROR

    @property
    def fingerprint(self) -> str:
        """The same in any process, and after line numbers have shifted."""
        return fingerprint(self.key)


class LogGroups:
    """Groups redacted lines one at a time, in bounded memory.

    There is a tier for each mix of error or not and recurred or not, and a full one forgets its
    least recent group. So ordinary lines never push out an error, nor one-off errors one that has
    recurred.
    """

    def __init__(self, most: int = MAX_GROUPS) -> None:
        self.entries = 0
        self.forgotten = 0
        """How many entries were in groups that had to make room."""
        self._reader = EntrySplitter()
        self._tier_size = max(1, most // 4)
        self._tiers: dict[tuple[bool, bool], OrderedDict[str, LogGroup]] = {
            (error, recurred): OrderedDict()
            for error in (True, False)
            for recurred in (True, False)
        }

    def add(self, line: str) -> LogGroup | None:
        """Returns the group of the entry that this line has ended, if it ended one."""
        entry = self._reader.push(line)
        return self._count(entry) if entry else None

    def flush(self) -> LogGroup | None:
        """Ends the last entry. Call it when the log ends or falls silent."""
        entry = self._reader.flush()
        return self._count(entry) if entry else None

    def groups(self) -> list[LogGroup]:
        """The groups, in order of first appearance."""
        groups = (group for tier in self._tiers.values() for group in tier.values())
        return sorted(groups, key=lambda group: group.first)

    def _count(self, entry: list[str]) -> LogGroup:
        key, level, summary = _identify(entry)
        summary, error = summary[:MAX_SUMMARY_CHARS], level is Level.ERROR
        self.entries += 1
        once, tier = self._tiers[error, False], self._tiers[error, True]
        if group := tier.pop(key, None) or once.pop(key, None):
            group.count += 1
            group.last, group.latest = self.entries, summary
        else:
            tier = once
            group = LogGroup(key, level, summary, _sample(entry), summary, 1, *[self.entries] * 2)
        tier[key] = group
        if len(tier) > self._tier_size:
            self.forgotten += tier.popitem(last=False)[1].count
        return group


def group_lines(lines: Iterable[str]) -> LogGroups:
    groups = LogGroups()
    for line in lines:
        groups.add(line)
    groups.flush()
    return groups


def _sample(entry: list[str]) -> str:
    text, half = "\n".join(entry), MAX_SAMPLE_CHARS // 2
    return text if len(text) <= MAX_SAMPLE_CHARS else f"{text[:half]}\n[…]\n{text[-half:]}"


class _Identity(NamedTuple):
    key: str
    level: Level
    summary: str
    """The line that says the most: an exception's own, or the message of a JSON line."""


def _identify(entry: list[str]) -> _Identity:
    first = entry[0]
    if first.startswith("{"):
        with suppress(ValueError, RecursionError):  # Then it is only text.
            return _of_json(first)
    if len(entry) > 1 and (trace := _of_trace(entry)):
        return trace
    key, level = _typed_shape(first)
    if level is Level.ERROR:
        key = "\n".join([key, *(_typed_shape(line)[0] for line in entry[1:3])])
    return _Identity(key, level, first)


def _typed_shape(line: str) -> tuple[str, Level]:
    """A line's shape with its exception types, which it would mask: S3Error is not EC2Error."""
    shape, level = line_shape(line)
    if "Error" in line or "Exception" in line:
        kinds = EXCEPTION.findall(line[:500])
        shape = " ".join([*kinds, shape])
        if kinds and line.startswith(kinds[0]):
            level = Level.ERROR
    return shape, level


def _of_trace(lines: list[str]) -> _Identity | None:
    """The exceptions' types and messages, and the innermost frames of the service's own code.

    Line numbers are left out, so that an error keeps its identity across deployments.
    """
    frames, headings, python = [], [], False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        text = line.strip()
        if frame := _AT_FRAME.match(text):
            name = _POSITION.sub("", frame[1][:300])
        elif frame := _PYTHON_FRAME.match(text):
            source = following.strip() if following.startswith("    ") else ""
            name = f"{frame[1].rpartition('/')[2]} {frame[2]} {source}"
            python = True
        elif following.startswith("\t/") and (frame := _GO_FRAME.match(text)):
            name = frame[1]
        else:
            if heading := _heading(line, after_python_frames=python):
                headings.append(heading)
            continue
        frames.append((bool(_LIBRARY.search(text)), name))
    if not frames:
        return None
    if python:
        frames.reverse()
    own = [name for library, name in frames if not library] or [frames[0][1]]
    shapes = [f"{_TYPE.split(heading)[0]} {line_shape(heading)[0]}" for heading in headings]
    shapes = shapes or [line_shape(lines[0])[0]]
    key = "\n".join([*shapes, *list(dict.fromkeys(own))[:_MAX_FRAMES]])
    return _Identity(key, Level.ERROR, (headings or lines)[-1 if python else 0])


def _heading(line: str, *, after_python_frames: bool) -> str | None:
    """The exception that a line names, without the time, thread or request in front of it."""
    if line.startswith((" ", "\t")):
        return None
    if after_python_frames:
        return line if re.match(r"[\w.]+(:|$)", line) else None
    if named := EXCEPTION.search(line[:500]) or _PANIC.search(line):
        return line[named.start() :]
    return line.removeprefix("Caused by: ") if line.startswith("Caused by: ") else None


def _of_json(line: str) -> _Identity:
    key, level, summary = identity = _of_record(json.loads(line), line)
    # JSON can spell a control character, or half of an emoji.
    return _Identity(printable(key), level, printable(summary)) if "\\u" in line else identity


def _of_record(record: dict[str, Any], line: str) -> _Identity:
    message_key, level_key, error_keys = _layout(tuple(record))
    message = str(record.get(message_key, line))
    details = [part for key in error_keys if record[key] for part in _parts(record[key])]
    if details or "\n" in message:
        key, guessed, summary = _of_text("\n".join([message, *details]))
    else:
        (key, guessed), summary = line_shape(message), message
    level = _level(record.get(level_key), Level.ERROR if details else guessed)
    status = _status(record)
    return _Identity(f"{int(level)}{status} {key}", level, summary + status)


@lru_cache(maxsize=256)
def _layout(keys: tuple[str, ...]) -> tuple[str, str, list[str]]:
    """Under which keys a logger puts the message, the level and any error."""
    message, level = (
        next((key for key in usual if key in keys), "") for usual in (_MESSAGE_KEYS, _LEVEL_KEYS)
    )
    return message, level, [key for key in _ERROR_KEYS if key in keys]


def _of_text(text: str) -> _Identity:
    lines = text.split("\n")
    del lines[MAX_ENTRY_LINES // 2 : -MAX_ENTRY_LINES // 2]
    summary = " ".join(dict.fromkeys(lines))
    return _of_trace(lines) or _Identity(*_typed_shape(summary), summary)


def _parts(error: object) -> list[str]:
    if not isinstance(error, dict):
        return [str(error)]
    return [str(error[key]) for key in _ERROR_PARTS if key in error] or [json.dumps(error)]


def _level(stated: object, otherwise: Level) -> Level:
    if isinstance(stated, int):  # pino's and bunyan's
        return Level.ERROR if stated >= 50 else Level.WARNING if stated >= 40 else Level.INFO
    return LEVELS.get(str(stated).lower(), otherwise)


def _status(record: dict[str, Any]) -> str:
    response = record.get("res")
    fields = response if isinstance(response, dict) else record
    status = fields.get("statusCode") or fields.get("status_code") or fields.get("status")
    return f" status={status!s:.20}" if status else ""
