"""Decides which of a service's log entries are the same thing happening again."""

import json
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from rules.logs.entries import EXCEPTION, MAX_ENTRY_LINES
from rules.logs.shapes import LEVELS, Level, line_shape
from rules.logs.terminal import printable

MOST_FRAMES = 5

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


class Identity(NamedTuple):
    key: str
    level: Level
    summary: str
    """The line that says the most: an exception's own, or the message of a JSON line."""


def identify(entry: list[str]) -> Identity:
    first = entry[0]
    if first.startswith("{"):
        with suppress(ValueError, RecursionError):  # Then it is only text.
            return _of_json(first)
    if len(entry) > 1 and (trace := _of_trace(entry)):
        return trace
    key, level = _typed_shape(first)
    if level is Level.ERROR:
        key = "\n".join([key, *(_typed_shape(line)[0] for line in entry[1:3])])
    return Identity(key, level, first)


def _typed_shape(line: str) -> tuple[str, Level]:
    """A shape masks words with digits, but S3Error is not EC2Error."""
    shape, level = line_shape(line)
    if "Error" in line or "Exception" in line:
        kinds = EXCEPTION.findall(line[:500])
        shape = " ".join([*kinds, shape])
        if kinds and line.startswith(kinds[0]):
            level = Level.ERROR
    return shape, level


def _of_trace(lines: list[str]) -> Identity | None:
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
    said = [f"{_TYPE.split(heading)[0]} {line_shape(heading)[0]}" for heading in headings]
    said = said or [line_shape(lines[0])[0]]
    key = "\n".join([*said, *list(dict.fromkeys(own))[:MOST_FRAMES]])
    return Identity(key, Level.ERROR, (headings or lines)[-1 if python else 0])


def _heading(line: str, *, after_python_frames: bool) -> str | None:
    """The exception that a line names, without the time, thread or request in front of it."""
    if line.startswith((" ", "\t")):
        return None
    if after_python_frames:
        return line if re.match(r"[\w.]+(:|$)", line) else None
    if named := EXCEPTION.search(line[:500]) or _PANIC.search(line):
        return line[named.start() :]
    return line.removeprefix("Caused by: ") if line.startswith("Caused by: ") else None


def _of_json(line: str) -> Identity:
    key, level, summary = identity = _of_record(json.loads(line), line)
    # JSON can spell a control character, or half of an emoji.
    return Identity(printable(key), level, printable(summary)) if "\\u" in line else identity


def _of_record(record: dict[str, Any], line: str) -> Identity:
    message_key, level_key, error_keys = _layout(tuple(record))
    message = str(record.get(message_key, line))
    details = [part for key in error_keys if record[key] for part in _parts(record[key])]
    if details or "\n" in message:
        key, guessed, summary = _of_text("\n".join([message, *details]))
    else:
        (key, guessed), summary = line_shape(message), message
    level = _level(record.get(level_key), Level.ERROR if details else guessed)
    status = _status(record)
    return Identity(f"{int(level)}{status} {key}", level, summary + status)


@lru_cache(maxsize=256)
def _layout(keys: tuple[str, ...]) -> tuple[str, str, list[str]]:
    """Under which keys a logger puts the message, the level and any error."""
    message, level = (
        next((key for key in usual if key in keys), "") for usual in (_MESSAGE_KEYS, _LEVEL_KEYS)
    )
    return message, level, [key for key in _ERROR_KEYS if key in keys]


def _of_text(text: str) -> Identity:
    lines = text.split("\n")
    del lines[MAX_ENTRY_LINES // 2 : -MAX_ENTRY_LINES // 2]
    summary = " ".join(dict.fromkeys(lines))
    return _of_trace(lines) or Identity(*_typed_shape(summary), summary)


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
