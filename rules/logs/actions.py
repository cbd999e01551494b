"""Reads the steps of a GitHub Actions job from its log."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from rules.evidence import ExcerptLine
from rules.logs.lines import Log
from rules.logs.reader import read_log

_OPENING = "##[group]Run "
_CLOSING = "##[endgroup]"
_ERROR = "##[error]"
_CLEAN_UP = ("Post job cleanup.", "Cleaning up orphan processes")
_LONGEST_HEADER = 2000
_STOPPED = re.compile(
    r"exit code|exited with|was cancell?ed|has timed out|shutdown signal|custom container"
)
_SETTING = re.compile(r"  ([\w.-]+):(?: (.*))?")


@dataclass(frozen=True, slots=True)
class LoggedStep:
    title: str
    """What follows "Run ": a script's first line, or an action such as actions/checkout@v4."""
    script: str | None
    """The script with its expressions filled in; None for a step that uses an action."""
    shell: str | None
    """As the runner prints it: /usr/bin/bash -e {0}."""
    inputs: Mapping[str, str]
    """The `with:` block."""
    env: Mapping[str, str]
    failed: bool
    output: tuple[ExcerptLine, ...]
    """Cleaned, and without blank lines."""


@dataclass(frozen=True, slots=True)
class StepSection:
    """A step's line indexes in a log. The runner's own set-up and clean-up have no header."""

    header: range
    output: range
    errors: list[int]


def actions_steps(log: bytes) -> list[LoggedStep]:
    """The steps that ran, in order. Nothing here is redacted. Raises UnreadableLog."""
    lines = read_log(log)
    return [_step(lines, section) for section in sections(lines) if section.header]


def sections(log: Log) -> list[StepSection]:
    marks = log.starting_with(_OPENING, *_CLEAN_UP)
    headers = [range(0)]
    for start, following in pairwise([*marks, len(log.lines)]):
        if log.lines[start].startswith(_CLEAN_UP):
            headers.append(range(start, start))
        elif header := _header(log, start, following):
            headers.append(header)
    stops = [*(header.start for header in headers[1:]), len(log.lines)]
    outputs = [range(header.stop, stop) for header, stop in zip(headers, stops, strict=True)]
    return [
        StepSection(header, output, log.starting_with(_ERROR, within=output))
        for header, output in zip(headers, outputs, strict=True)
    ]


def has_failed(log: Log, section: StepSection) -> bool:
    """Whether a step failed. A script may print errors and pass, so the runner must say so."""
    if not section.errors:
        return False
    return script(log, section) is None or _was_stopped(log, section)


def until_stopped(log: Log, section: StepSection) -> range:
    """A failed step's output. An action's own error, unlike the runner's, may run on."""
    stop = section.errors[-1] + 1 if _was_stopped(log, section) else section.output.stop
    return range(section.output.start, stop)


def script(log: Log, section: StepSection) -> str | None:
    shell = _shell_line(log, section.header)
    return None if shell is None else log.text(range(section.header.start + 1, shell))


def _was_stopped(log: Log, section: StepSection) -> bool:
    return _STOPPED.search(log.lines[section.errors[-1]]) is not None


def _header(log: Log, start: int, following: int) -> range | None:
    """The runner's echo of a step; None where a program opened a group named "Run ..."."""
    try:
        closing = log.lines.index(_CLOSING, start, min(following, start + _LONGEST_HEADER))
    except ValueError:
        return None
    header = range(start, closing + 1)
    openers = ("with:", "env:", _CLOSING, log.lines[start].removeprefix(_OPENING))
    is_step = log.lines[start + 1].strip() in openers or _shell_line(log, header) is not None
    return header if is_step else None


def _shell_line(log: Log, header: range) -> int | None:
    shells = log.starting_with("shell: ", within=header)
    return next((index for index in shells if "{0}" in log.lines[index]), None)


def _step(log: Log, section: StepSection) -> LoggedStep:
    header = section.header
    shell = _shell_line(log, header)
    blocks = _blocks(log.text(range((shell or header.start) + 1, header.stop - 1)))
    return LoggedStep(
        title=log.lines[header.start].removeprefix(_OPENING),
        script=script(log, section),
        shell=None if shell is None else log.lines[shell].removeprefix("shell: "),
        inputs=blocks["with:"],
        env=blocks["env:"],
        failed=has_failed(log, section),
        output=tuple(ExcerptLine(log.numbers[index], log.lines[index]) for index in section.output),
    )


def _blocks(text: str) -> dict[str, dict[str, str]]:
    blocks: dict[str, dict[str, str]] = {"with:": {}, "env:": {}}
    block: dict[str, str] = {}
    for line in text.split("\n"):
        if line in blocks:
            block = blocks[line]
        elif setting := _SETTING.fullmatch(line):
            block[setting[1]] = setting[2] or ""
        elif block:
            block[next(reversed(block))] += f"\n{line}"
    return {name: {key: value.rstrip() for key, value in blocks[name].items()} for name in blocks}
